// What the selected entity is doing, why, what it waits for, and what it believes.

import { written } from "sortie/common/chart.js";
import { badge, clock, h, spoken, table } from "sortie/common/dom.js";
import { sideOf } from "sortie/common/symbols.js";

const knots = (/** @type {number} */ mps) => `${Math.round(mps * 1.944)} kt`;

/** @param {Crew} crew @param {number} now */
export function ownCrew(crew, now) {
  const { waiting, enemy } = crew;
  const believed = [...new Set(enemy.map((it) => it.platform))].map((platform) => {
    const all = enemy.filter((it) => it.platform === platform);
    const dead = all.filter((it) => it.destroyed).length;
    return [
      platform,
      String(all.length - dead),
      String(dead),
      `${clock(Math.min(...all.map((it) => it.age_s)))} ago`,
    ];
  });
  const stores = [
    crew.fuel !== null && `Fuel ${Math.round(100 * crew.fuel)}%`,
    crew.troops > 0 && `${crew.troops} troops`,
    ...crew.rounds.map((it) => `${it.weapon} × ${it.left}`),
  ];
  return [
    h(
      "h3",
      {},
      `${crew.name} · ${crew.platform}`,
      crew.damage === "none" ? crew.leads && badge("plain", "leads") : badge("bad", crew.damage),
    ),
    h(
      "p",
      { class: "quiet" },
      `${written(crew.at)} · ${Math.round(crew.height_agl_m)} m AGL · ${knots(crew.speed_mps)}`,
    ),
    h("p", {}, stores.flatMap((it) => (it ? it.replaceAll(" ", "\u00a0") : [])).join(" · ")),
    h("h2", {}, "Doing, and why"),
    crew.alive && crew.doing.length
      ? h(
          "ol",
          {},
          crew.doing.map((it) => h("li", {}, spoken(it.what), h("div", { class: "quiet" }, it.why))),
        )
      : h("p", {}, "Nothing."),
    h("h2", {}, "Waiting for"),
    h(
      "p",
      {},
      crew.alive && waiting
        ? `${spoken(waiting.what)}, for ${clock(Math.max(0, now - waiting.since_s))} so far.`
        : "Nothing.",
    ),
    h("h2", {}, "Believes"),
    believed.length
      ? table(["Enemy (○ on the map)", "Alive", "Dead", "Latest"], believed)
      : h("p", {}, "It knows of no enemy."),
  ];
}

/** @param {Mark} mark @param {EntityRow} row */
export const remoteEntity = (mark, [, , , , , , height, course, speed]) => [
  h("h3", {}, `${mark.name} · like ${mark.platform.name}`, badge("plain", sideOf(mark.force))),
  h("p", { class: "quiet" }, `${written(mark.at)} · ${height} m MSL · ${course}° · ${knots(speed)}`),
  h("p", {}, `Another simulator controls it, as ${mark.id}.`),
];
