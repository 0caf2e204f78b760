// The map that every page has: relief, a scale, and the place under the pointer.

import {
  ImageCanvas,
  ImageLayer,
  OlMap,
  ScaleLine,
  View,
  fromLonLat,
  toLonLat,
  toMgrs,
} from "sortie/vendor.js";
import { button, h } from "sortie/common/dom.js";
import { Relief } from "sortie/common/relief.js";

/** Places are drawn on the side of the date line that is nearer to this. */
let middleLon = 0;
let inMgrs = false;

/** @param {Place} place */
export const project = ([lat, lon]) => fromLonLat([lon - 360 * Math.round((lon - middleLon) / 360), lat]);

/** @param {number[]} coordinate @returns {Place} */
export function unproject(coordinate) {
  const [lon, lat] = toLonLat(coordinate);
  return [lat, lon];
}

/** The map's units in a metre on the ground. @param {Place} place */
export const stretch = ([lat]) => 1 / Math.cos((lat * Math.PI) / 180);

/** @param {Place} one @param {Place} other */
export function distanceM(one, other) {
  const [a, b] = [project(one), project(other)];
  return Math.hypot(a[0] - b[0], a[1] - b[1]) / stretch(one);
}

/** As the user has chosen to see places, and as Sortie reads them. @param {Place} place */
export function written([lat, lon]) {
  if (!inMgrs || lat > 84 || lat < -80) return `${lat.toFixed(5)},${lon.toFixed(5)}`;
  return toMgrs([lon, lat], 5).replace(/(..)(\d{5})(\d{5})$/, " $1 $2 $3");
}

export class Chart {
  /** @type {Relief | undefined} */
  #relief;
  #ground = new ImageCanvas({ ratio: 1, canvasFunction: (extent, _, __, size) => this.#paint(extent, size) });

  /** @param {Place[]} bounds Two corners. */
  constructor(bounds) {
    middleLon = bounds[0][1];
    const view = new View({ center: project(bounds[0]), zoom: 11, maxZoom: 19, enableRotation: false });
    const canvas = h("div", { class: "canvas", tabindex: 0, role: "application", "aria-label": "Map" });
    const layers = [new ImageLayer({ source: this.#ground })];
    this.map = new OlMap({ target: canvas, view, layers, controls: [new ScaleLine()] });
    this.bounds = bounds;

    const readout = h("output", { "aria-live": "off" });
    /** @param {number[]} coordinate */
    const read = (coordinate) => {
      const [place, relief] = [unproject(coordinate), this.#relief];
      const height = relief?.at(relief.column(place[1]), relief.row(place[0])) ?? NaN;
      readout.value = written(place) + (Number.isNaN(height) ? "" : ` · ${Math.round(height)} m`);
    };
    this.map.on("pointermove", (event) => read(event.coordinate));
    this.map.on("moveend", () => read(view.getCenter() ?? [0, 0]));
    const notation = button("MGRS", () => {
      inMgrs = !inMgrs;
      notation.setAttribute("aria-pressed", String(inMgrs));
      read(view.getCenter() ?? [0, 0]);
    });
    notation.setAttribute("aria-pressed", "false");
    const zoom = (/** @type {number} */ by) =>
      view.animate({ zoom: (view.getZoom() ?? 0) + by, duration: 150 });
    this.element = h(
      "div",
      { class: "chart" },
      canvas,
      h(
        "div",
        { class: "zoom" },
        button("+", () => zoom(1), { "aria-label": "Zoom in" }),
        button("−", () => zoom(-1), { "aria-label": "Zoom out" }),
        button("⌂", () => this.fit(), { "aria-label": "Show everything", title: "Show everything" }),
      ),
      h("div", { class: "readout" }, readout, notation),
    );
  }

  /** Call it once the map is in the page. @param {number} margin In pixels. */
  fit(margin = 70) {
    this.map.updateSize();
    this.map.getView().fit(this.bounds.flatMap(project), { padding: Array(4).fill(margin), maxZoom: 14 });
  }

  /** @param {Place} place */
  reveal(place) {
    const [view, [x, y]] = [this.map.getView(), project(place)];
    const [west, south, east, north] = view.calculateExtent();
    if (x < west || x > east || y < south || y > north) view.animate({ center: [x, y], duration: 250 });
  }

  /** @param {Grid} grid */
  showRelief(grid) {
    this.#relief = new Relief(grid);
    this.#ground.changed();
  }

  /** Asks for the ground in view, whenever the view comes to rest. @param {(box: Box) => Promise<Grid>} ask */
  followRelief(ask) {
    let latest = 0;
    this.map.on("moveend", async () => {
      const [turn, extent] = [++latest, this.map.getView().calculateExtent()];
      const [[south, west], [north]] = [unproject(extent.slice(0, 2)), unproject(extent.slice(2))];
      const east = west + (extent[2] - extent[0]) / fromLonLat([1, 0])[0];
      // Without it the last relief stays, and whatever else the page asks will say what is wrong.
      const grid = await ask({ south, west, north, east }).catch(() => null);
      if (grid && turn === latest) this.showRelief(grid);
    });
  }

  /** @param {number[]} extent @param {number[]} size */
  #paint(extent, size) {
    const canvas = h("canvas", { width: Math.round(size[0]), height: Math.round(size[1]) });
    const coarse = size.map((side) => side / Math.max(1, size[0] / 1600));
    if (this.#relief) {
      canvas
        .getContext("2d")
        ?.drawImage(this.#relief.shaded(extent, coarse), 0, 0, canvas.width, canvas.height);
    }
    return canvas;
  }
}
