// What can be seen from a place, and where there is cover from it.

import { ImageCanvas, ImageLayer } from "sortie/vendor.js";
import { h } from "sortie/common/dom.js";
import { Surface } from "sortie/common/relief.js";
import { ask } from "sortie/served/api.js";

const RADIUS_M = 8000;
/** A helicopter at a hover is hidden where the cover is higher than this. */
const HOVER_M = 15;

/** @param {import("sortie/common/chart.js").Chart} chart */
export function sight(chart) {
  /** @type {Surface | undefined} */
  let cover;
  /** @type {{at: Place, heightM: number} | undefined} */
  let wanted;
  let isAsking = false;
  const legend = h("div", { class: "legend", hidden: true });
  const source = new ImageCanvas({
    ratio: 1,
    canvasFunction: (extent, _, __, size) =>
      cover?.picture(extent, size, (pixels, at, column, row, x, y) => {
        const heightM = cover?.at(column, row) ?? NaN;
        if (heightM <= 2) pixels.set([230, 90, 10, 130], at);
        else if (heightM <= HOVER_M && (x + y) % 6 < 2) pixels.set([230, 90, 10, 150], at);
      }) ?? h("canvas"),
  });
  chart.map.addLayer(new ImageLayer({ source }));
  chart.element.append(legend);

  /** One question at a time, and only the latest, so that it can follow the pointer. @param {typeof wanted} eye */
  return async function look(eye) {
    if (JSON.stringify(eye) === JSON.stringify(wanted)) return;
    wanted = eye;
    for (let asked; !isAsking && asked !== (wanted ?? null); isAsking = false) {
      [asked, isAsking] = [wanted ?? null, true];
      const query = asked && {
        lat: asked.at[0],
        lon: asked.at[1],
        height_agl_m: asked.heightM,
        radius_m: RADIUS_M,
      };
      // Off the terrain there is nothing to show.
      cover = query
        ? await ask("edit/sight", { query }).then(
            (grid) => new Surface(grid),
            () => undefined,
          )
        : undefined;
      legend.hidden = !cover;
      legend.textContent = `Seen from ${asked?.heightM} m up. Solid: the ground. Striped: a hover at ${HOVER_M} m. Clear: cover.`;
      source.changed();
    }
  };
}
