// The after-action review.

import { Chart } from "sortie/common/chart.js";
import { button, clock, data, h, header, select, tabs } from "sortie/common/dom.js";
import { shotsAt } from "sortie/common/events.js";
import { measureLayer, planMeasures } from "sortie/common/measures.js";
import { flies } from "sortie/common/symbols.js";
import { Traffic } from "sortie/common/traffic.js";
import { EXPORTS } from "sortie/review/exports.js";
import { outcome, plans } from "sortie/review/outcome.js";
import { plots } from "sortie/review/plots.js";
import { timeline } from "sortie/review/timeline.js";
import { marksAt, unpack } from "sortie/review/tracks.js";

const stored = data();
/** @type {import("sortie/review/exports.js").Review} */
const review = {
  ...stored,
  tracks: stored.tracks.map((/** @type {any} */ it) => unpack(it, stored.run.platforms)),
};
const { run, tracks, events } = review;
const aircraft = tracks.filter((track) => track.unit !== null && flies(track.platform));
const shots = events.filter((it) => it.event === "fired");

let now = 0;
/** @type {string | undefined} */
let selected;
/** The next frame, while it plays. */
let frame = 0;

const chart = new Chart(run.bounds);
const [showMeasures, traffic] = [measureLayer(chart), new Traffic(chart)];
const [list, graphs] = [timeline(events, seek), plots(review, seek)];
/** @type {HTMLInputElement} */
const slider = h("input", {
  type: "range",
  max: Math.ceil(run.duration_s),
  "aria-label": "Time",
  input: () => seek(slider.valueAsNumber),
});
const time = h("output", { class: "clock", "aria-live": "off" });
const speed = select(
  [1, 5, 20, 60, 300].map((it) => [String(it), `${it}×`]),
  { "aria-label": "Speed" },
);
const play = button("Play", () => (frame ? stop() : start()), { class: "primary play" });
const planned = h("input", { type: "checkbox", checked: true, change: () => seek(now) });
const plotted = select(
  [
    ...[...new Set(aircraft.map((it) => it.unit))].map((unit) => [`unit ${unit}`, `All of ${unit}`]),
    ...aircraft.slice(0, 500).map((it) => [it.id, it.name]),
  ],
  { "aria-label": "Aircraft to plot", change: () => choose(plotted.value) },
);

/** @param {number} seconds */
function seek(seconds) {
  now = Math.max(0, Math.min(run.duration_s, seconds));
  slider.valueAsNumber = now;
  time.value = slider.ariaValueText = `${clock(now)} of ${clock(run.duration_s)}`;
  const marks = marksAt(tracks, now, selected);
  traffic.show({ marks, selected, shots: shotsAt(shots, marks, now) });
  const inForce = run.measures.filter((it) => (it.from_s ?? 0) <= now && now < (it.until_s ?? Infinity));
  showMeasures([...inForce, ...(planned.checked ? run.plans.flatMap(planMeasures) : [])]);
  graphs.show(now);
  list.show(now);
}

/** @param {string} choice An entity's id, or a unit. */
function choose(choice) {
  selected = choice;
  const chosen = aircraft.filter((it) => it.id === choice || `unit ${it.unit}` === choice);
  if (chosen.length) {
    plotted.value = choice;
    graphs.plot(chosen);
  }
  seek(now);
}

function start() {
  let before = performance.now();
  if (now >= run.duration_s) now = 0;
  play.textContent = "Pause";
  frame = requestAnimationFrame(function advance() {
    seek(now + ((performance.now() - before) / 1000) * Number(speed.value));
    before = performance.now();
    if (now < run.duration_s) frame = requestAnimationFrame(advance);
    else stop();
  });
}

function stop() {
  cancelAnimationFrame(frame);
  [frame, play.textContent] = [0, "Play"];
}

const downloads = EXPORTS.map(([title, ending, write]) =>
  button(title, () => {
    const href = URL.createObjectURL(new Blob([write(review)]));
    h("a", { href, download: run.name.replace(/[^\p{L}\d]+/gu, "-") + ending }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }),
);

document.title = `${run.name} · Sortie review`;
document.body.append(
  header(
    "Review",
    h("h1", {}, run.name),
    h("span", { class: "quiet grow" }, `${run.start.slice(0, 16).replace("T", " ")} UTC · seed ${run.seed}`),
    h("span", { class: "quiet" }, "Export"),
    ...downloads,
  ),
  h(
    "main",
    {},
    h(
      "div",
      { class: "stage" },
      chart.element,
      h(
        "footer",
        {},
        h(
          "div",
          { class: "row" },
          play,
          speed,
          time,
          h("span", { class: "grow" }),
          h("label", {}, planned, "Planned routes"),
          aircraft.length > 0 && plotted,
        ),
        slider,
        graphs.element,
      ),
    ),
    h(
      "aside",
      {},
      tabs({ Outcome: outcome(review, seek), Timeline: list.element, Plan: plans(review, seek) }).element,
    ),
  ),
);
speed.value = "20";
chart.fit();
chart.showRelief(run.relief);
chart.map.on("click", ({ pixel }) => choose(traffic.markAt(pixel)?.id ?? ""));
choose(plotted.value);
