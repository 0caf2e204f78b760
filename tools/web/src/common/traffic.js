// Entities, trails and shots. They are drawn straight on a canvas, which keeps thousands of them quick.

import { Layer } from "sortie/vendor.js";
import { project } from "sortie/common/chart.js";
import { h } from "sortie/common/dom.js";
import { DESTROYED, FIRING, IN_RANGE, REMOTE, SIDE_COLOURS, sideOf, symbol } from "sortie/common/symbols.js";

const MOST_LABELS = 80;
const MOST_TRAILS = 300;

/** @typedef {{marks: Mark[], shots: Place[][], selected?: string}} Scene */

export class Traffic {
  /** @type {Scene} */
  #scene = { marks: [], shots: [] };
  /** @type {{mark: Mark, x: number, y: number}[]} */
  #inView = [];
  #canvas = h("canvas", { class: "traffic" });
  #layer = new Layer({ zIndex: 10, render: (frame) => this.#draw(frame) });

  /** @param {import("sortie/common/chart.js").Chart} chart */
  constructor(chart) {
    chart.map.addLayer(this.#layer);
  }

  /** @param {Scene} scene */
  show(scene) {
    this.#scene = scene;
    this.#layer.changed();
  }

  /** @param {number[]} pixel */
  markAt([x, y]) {
    const away = (/** @type {{x: number, y: number}} */ it) => Math.hypot(it.x - x, it.y - y);
    return this.#inView.filter((it) => away(it) < 16).sort((a, b) => away(a) - away(b))[0]?.mark;
  }

  /** @param {import("ol/Map.js").FrameState} frame */
  #draw({ size: [width, height], pixelRatio, coordinateToPixelTransform: matrix, viewState }) {
    const { marks, shots, selected } = this.#scene;
    Object.assign(this.#canvas, { width: width * pixelRatio, height: height * pixelRatio });
    const pen = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
    pen.scale(pixelRatio, pixelRatio);
    /** @param {Place} place */
    const pixel = (place) => {
      const [east, north] = project(place);
      return { x: matrix[0] * east + matrix[4], y: matrix[3] * north + matrix[5] };
    };
    /** @param {Place[]} places @param {string} strokeStyle @param {number} lineWidth */
    const line = (places, strokeStyle, lineWidth) => {
      Object.assign(pen, { strokeStyle, lineWidth, lineJoin: "round" }).beginPath();
      places.map(pixel).forEach(({ x, y }) => pen.lineTo(x, y));
      pen.stroke();
    };
    /** @param {number} x @param {number} y @param {number} radius @param {string} strokeStyle @param {number[]} dashes */
    const ring = (x, y, radius, strokeStyle, dashes = [], lineWidth = 3) => {
      Object.assign(pen, { strokeStyle, lineWidth }).beginPath();
      pen.setLineDash(dashes);
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.stroke();
      pen.setLineDash([]);
    };

    const placed = marks.map((mark) => ({ mark, ...pixel(mark.at) }));
    this.#inView = placed.filter(({ x, y }) => x > -20 && y > -20 && x < width + 20 && y < height + 20);
    for (const { trail = [], force } of marks.filter((mark) => mark.trail).slice(0, MOST_TRAILS)) {
      line(trail, `${SIDE_COLOURS[sideOf(force)]}90`, 1.5);
    }
    const size = this.#inView.length > 1000 ? 9 : viewState.resolution > 12 ? 15 : 20;
    // Of symbols that would lie on each other, one is enough. Ours come first, and so go on top.
    const taken = new Set();
    for (const { mark, x, y } of this.#inView.toReversed()) {
      const cell =
        (((x >> 2) * 4096 + (y >> 2)) * 3 + (mark.force % 3)) * 32 + (mark.state & (DESTROYED | REMOTE));
      if (mark.state & FIRING) ring(x, y, size * 0.9, "#f97316", [2, 4], 7);
      if (mark.state & IN_RANGE) ring(x, y, size * 1.1, "#b91c1c", [6, 3], 2);
      if (taken.has(cell)) continue;
      taken.add(cell);
      const picture = symbol(mark.platform, mark.force, size, Boolean(mark.state & DESTROYED));
      pen.drawImage(picture.canvas, x - picture.x, y - picture.y, picture.width, picture.height);
    }
    for (const shot of shots) {
      line(shot, "#fff", 4);
      line(shot, "#ea580c", 2);
      ring(pixel(shot[1]).x, pixel(shot[1]).y, 5, "#ea580c");
    }
    const chosen = this.#inView.filter(({ mark }) => mark.id === selected);
    for (const { x, y } of chosen) {
      ring(x, y, size * 1.3, "#111", [], 5);
      ring(x, y, size * 1.3, "#ffd84d");
    }
    label(pen, [...chosen, ...this.#inView], size);
    return this.#canvas;
  }
}

/**
 * As many as have room, the first first. Another simulator's are in italics.
 * @param {CanvasRenderingContext2D} pen @param {{mark: Mark, x: number, y: number}[]} marks @param {number} size
 */
function label(pen, marks, size) {
  /** @type {{x: number, y: number}[]} */
  const written = [];
  Object.assign(pen, {
    fillStyle: "#111827",
    strokeStyle: "#ffffffe0",
    lineWidth: 3,
    textBaseline: "middle",
  });
  for (const { mark, x, y } of marks) {
    if (written.length >= (marks.length > 1000 ? 1 : MOST_LABELS)) break;
    if (written.some((other) => Math.abs(other.x - x) < 90 && Math.abs(other.y - y) < 3 * size)) continue;
    written.push({ x, y });
    pen.font = `${mark.state & REMOTE ? "italic " : ""}600 12px system-ui, sans-serif`;
    pen.strokeText(mark.name, x + size + 6, y);
    pen.fillText(mark.name, x + size + 6, y);
  }
}
