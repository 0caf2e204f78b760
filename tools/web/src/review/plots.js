// Height and exposure through the run, under the time slider.

import { clock, h } from "sortie/common/dom.js";
import { EXPOSED, GONE, IN_RANGE } from "sortie/common/symbols.js";
import { spells } from "sortie/review/tracks.js";

const [LEFT, RIGHT] = [84, 8];
const MOST_LINES = 24;

/** @param {import("sortie/review/exports.js").Review} review @param {(time: number) => void} seek */
export function plots({ run, events }, seek) {
  const canvas = h("canvas", {
    role: "img",
    "aria-label": "Height above the ground, exposure, shots and losses, by time",
  });
  const cursor = h("div", { class: "cursor" });
  const element = h("div", { class: "plots" }, canvas, cursor);
  const duration = Math.max(1, run.duration_s);
  const across = () => element.clientWidth - LEFT - RIGHT;
  const drag = (/** @type {PointerEvent} */ event) =>
    event.buttons && seek(((event.offsetX - LEFT) / across()) * duration);
  canvas.addEventListener("pointerdown", drag);
  canvas.addEventListener("pointermove", drag);
  /** @type {Track[]} */
  let tracks = [];

  function draw() {
    const { clientWidth: width, clientHeight: height } = element;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "11px system-ui, sans-serif", textBaseline: "middle" });
    const x = (/** @type {number} */ time) => LEFT + (time / duration) * across();
    /** @param {string} words @param {number} left @param {number} top @param {CanvasTextAlign} textAlign */
    const write = (words, left, top, textAlign, fillStyle = "#9fb0c3") =>
      Object.assign(pen, { textAlign, fillStyle }).fillText(words, left, top);
    /** @param {string} fillStyle @param {[number, number, number, number]} box */
    const bar = (fillStyle, ...box) => Object.assign(pen, { fillStyle }).fillRect(...box);

    const [floor, shotRow, lossRow] = [height - 78, height - 36, height - 23];
    const exposures = [
      { words: "In sight", bit: EXPOSED, row: height - 62, colour: "#ffd166" },
      { words: "In range", bit: IN_RANGE, row: height - 49, colour: "#ff7a70" },
    ];
    const highest = tracks.flatMap((it) => it.fixes).reduce((most, fix) => Math.max(most, fix.agl), 20);
    const top = [50, 100, 200, 300, 500, 1000, 2000, 5000].find((it) => it >= highest) ?? highest;
    const y = (/** @type {number} */ agl) => floor - (agl / top) * (floor - 8);
    for (const agl of [0, top / 2, top]) {
      bar("#2b394a", LEFT, y(agl), across(), 1);
      write(`${agl} m${agl === top ? " AGL" : ""}`, LEFT - 8, y(agl), "right");
    }
    const tick =
      [10, 30, 60, 120, 300, 600, 1800, 3600, 10800, 86400].find((it) => duration / it < across() / 70) ??
      duration;
    for (let time = 0; x(time) < width - 20; time += tick) write(clock(time), x(time), height - 7, "center");
    for (const { words, row } of [
      ...exposures,
      { words: "Shots", row: shotRow },
      { words: "Losses", row: lossRow },
    ]) {
      write(words, LEFT - 8, row, "right");
      bar("#1a2431", LEFT, row - 5, across(), 10);
    }
    for (const track of tracks) {
      Object.assign(pen, {
        strokeStyle: tracks.length > 1 ? "#6cb8ff90" : "#6cb8ff",
        lineWidth: 1.2,
      }).beginPath();
      track.fixes.forEach((fix) => pen[fix.state & GONE ? "moveTo" : "lineTo"](x(fix.time), y(fix.agl)));
      pen.stroke();
      for (const { bit, row, colour } of exposures) {
        for (const [from, until] of spells(track, bit))
          bar(colour, x(from), row - 5, Math.max(1, x(until) - x(from)), 10);
      }
    }
    for (const { event, time } of events) if (event === "fired") bar("#ffb454", x(time), shotRow - 5, 1, 10);
    for (const { event, time } of events)
      if (event === "destroyed") write("✕", x(time), lossRow, "center", "#fff");
  }

  new ResizeObserver(draw).observe(element);
  return {
    element,
    /** @param {Track[]} chosen */
    plot(chosen) {
      tracks = chosen.slice(0, MOST_LINES);
      draw();
    },
    /** @param {number} time */
    show(time) {
      cursor.style.left = `calc(${LEFT}px + (100% - ${LEFT + RIGHT}px) * ${time / duration})`;
    },
  };
}
