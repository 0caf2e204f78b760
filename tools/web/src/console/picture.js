// The entities as last heard of, with the trails that they have left since the page was opened.

import { flies } from "sortie/common/symbols.js";

const TRAIL_POINTS = 60;
const TRAIL_STEP_S = 2.5;

export class Picture {
  /** @type {Mark[]} */
  marks = [];
  /** @type {Map<string, EntityRow>} */
  rows = new Map();
  /** @type {Map<string, Place[]>} */
  #trails = new Map();
  #trailed = -Infinity;

  /** @param {Platform[]} platforms */
  constructor(platforms) {
    this.platforms = platforms;
  }

  /** @param {State} state */
  update({ time, entities }) {
    const isDue = time - this.#trailed >= TRAIL_STEP_S;
    if (isDue) this.#trailed = time;
    const trails = new Map();
    this.rows = new Map(entities.map((row) => [row[0], row]));
    this.marks = entities.map(([id, name, force, type, lat, lon, , , speed, state]) => {
      const [platform, at] = [this.platforms[type], /** @type {Place} */ ([lat, lon])];
      let past = this.#trails.get(id);
      if (isDue && (past || (speed && flies(platform)))) past = [...(past ?? []).slice(-TRAIL_POINTS), at];
      if (past) trails.set(id, past);
      return { id, name: name || id, force, platform, at, state, trail: past && [...past, at] };
    });
    this.#trails = trails;
  }
}
