// The live console. It asks for the next state only when it has drawn the last, so it never falls behind.

import { Chart } from "sortie/common/chart.js";
import { badge, button, clock, data, fill, h, header, refresh, select, tabs } from "sortie/common/dom.js";
import { eventCells, shotsAt, sortOf } from "sortie/common/events.js";
import { measureLayer, planMeasures, plannedRoute } from "sortie/common/measures.js";
import { REMOTE, sideOf } from "sortie/common/symbols.js";
import { Traffic } from "sortie/common/traffic.js";
import { ownCrew, remoteEntity } from "sortie/console/crew.js";
import { fileSender, fragoForm } from "sortie/console/frago.js";
import { flags, linkHealth, orderCards } from "sortie/console/orders.js";
import { Picture } from "sortie/console/picture.js";
import { umpireForm } from "sortie/console/umpire.js";
import { Refusal, answers, ask, attempt, pageAt } from "sortie/served/api.js";

const REST_MS = 150;
/** A link that has heard nothing for longer than two heartbeats is flagged. */
const SILENCE_MS = 12_000;
const [MOST_UNITS, MOST_EVENTS] = [300, 100];

const hasEditor = data().has_editor;
/** @type {{name: string, folder: string, platforms: Platform[], bounds: Place[] | null}} */
const scenario = await ask("scenario").catch((error) =>
  hasEditor ? new Promise(() => location.assign(pageAt("/"))) : Promise.reject(error),
);
const chart = new Chart(
  scenario.bounds ?? [
    [0, 0],
    [0, 0],
  ],
);
const [showMeasures, showThoughts, traffic] = [measureLayer(chart), measureLayer(chart), new Traffic(chart)];
const picture = new Picture(scenario.platforms);

/** @type {State} */
let state;
/** @type {{orders: OrderState[], measures: Measure[]}} */
let book = { orders: [], measures: [] };
/** @type {Record<string, Happening[]>} */
const heard = { log: [], shots: [] };
let lastEvent = 0;
/** @type {string | undefined} */
let selected;
/** For each link, its count and when that last rose. @type {[number, number][]} */
const hearing = [];
/** @type {Set<string>} */
const dismissed = new Set();

const give = (/** @type {object} */ body) => attempt(async () => (await ask("command", { body })).done);
const command = (/** @type {string} */ command, /** @type {string} */ target) => give({ command, target });

const [units, orders, frago, crew, flagged, log, links] = ["list", "", "", "", "", "events", "row"].map(
  (name) => h("div", { class: name }),
);
const time = h("output", { class: "clock", "aria-live": "off", "aria-label": "Time" });
const pause = button("Pause", () => give({ command: state.paused ? "play" : "pause" }), {
  class: "primary play",
});
const speed = select([], {
  "aria-label": "Speed",
  change: () => give({ command: "speed", factor: speed.value }),
});
const end = button(
  "End run",
  () => confirm("End the exercise? Its entities leave, and it cannot go on.") && give({ command: "stop" }),
);
const review = h("a", { class: "button", href: pageAt("/review"), target: "_blank" }, "Review");
const umpire = umpireForm(scenario.platforms, chart, give);
const overview = h("div", {}, orders, h("h2", {}, "More orders"), fileSender());
const panels = tabs({ Orders: h("div", {}, frago, overview), Selected: crew, Umpire: umpire.element });

/** @param {string} order */
function amend(order) {
  const names = (/** @type {string} */ sort) =>
    sort === "unit"
      ? state.units.map((unit) => unit.name)
      : book.measures.filter((it) => (it.shape === "line") === (sort === "route")).map((it) => it.name);
  const show = (/** @type {HTMLElement | null} */ form) => {
    fill(frago, form);
    overview.hidden = Boolean(form);
    form?.querySelector("input")?.focus();
  };
  show(fragoForm(order, { names, chart }, () => show(null)));
}

/** @param {Mark | undefined} mark */
function choose(mark) {
  selected = mark?.id;
  if (!mark) return;
  chart.reveal(mark.at);
  umpire.target.value = mark.name;
  if (!umpire.element.checkVisibility()) panels.show("Selected");
}

function drawFlags() {
  const facts = [
    book.orders,
    state.units.map((it) => it.ceased_fire),
    state.notices,
    state.slipped_s > 0,
    dismissed.size,
  ];
  refresh(flagged, facts, () => flags(book.orders, state, command, dismissed, drawFlags));
}

function drawHeader() {
  time.value = clock(state.time);
  time.title = state.exercise_time;
  refresh(pause, state.paused, () => [state.paused ? "Play" : "Pause"]);
  const factor = String(state.speed ?? "max");
  refresh(speed, factor, () =>
    [...new Set(["1", "2", "5", "10", "30", "100", "max", factor])].map((value) =>
      h("option", { value, selected: value === factor }, value === "max" ? "Flat out" : `${value}×`),
    ),
  );
  const health = state.links.map((link, at) => {
    if (link.heard > (hearing[at]?.[0] ?? 0)) hearing[at] = [link.heard, Date.now()];
    return linkHealth(link, Date.now() - hearing[at]?.[1] < SILENCE_MS);
  });
  fill(links, state.paused && badge("warn", "Paused"), health.length ? health : badge("plain", "No link"));
}

function drawUnits() {
  const name = picture.rows.get(selected ?? "")?.[1];
  const remote = picture.marks.filter((mark) => mark.state & REMOTE).length;
  const row = (/** @type {State["units"][number]} */ unit) =>
    h(
      "button",
      {
        "aria-current": String(name?.startsWith(`${unit.name}/`)),
        click: () => choose(picture.marks.find((it) => it.name === unit.leader)),
      },
      h("span", {}, unit.name),
      h("span", { class: unit.alive < unit.started ? "bad" : "quiet" }, `${unit.alive} of ${unit.started}`),
    );
  refresh(units, [state.units, name, remote], () => [
    ...["friendly", "opposing", "neutral"].flatMap((side) => {
      const own = state.units.filter((unit) => sideOf(unit.force) === side).slice(0, MOST_UNITS);
      return own.length ? [h("h2", {}, side), ...own.map(row)] : [];
    }),
    remote > 0 && h("h2", {}, "Other simulators"),
    remote > 0 && h("p", {}, `${remote} entities, named in italics.`),
  ]);
}

/** @param {Mark | undefined} mark @param {Crew | undefined} thoughts */
function drawSelected(mark, thoughts) {
  const row = picture.rows.get(mark?.id ?? "");
  const nothing = [h("p", { class: "quiet" }, "Select a unit in the list, or an entity on the map.")];
  fill(crew, thoughts ? ownCrew(thoughts, state.time) : mark && row ? remoteEntity(mark, row) : nothing);
  const believed = (thoughts?.enemy ?? []).filter((it) => !it.destroyed);
  showThoughts([
    ...(thoughts?.routes ?? []).map(plannedRoute),
    ...believed.map(({ at }) => ({
      ...plannedRoute([at]),
      shape: /** @type {const} */ ("circle"),
      radius_m: 120,
    })),
  ]);
}

async function update() {
  const mark = picture.marks.find((it) => it.id === selected);
  const [now, standing, news, thoughts] = await Promise.all([
    ask("state"),
    ask("orders"),
    ask("events", { query: { after: lastEvent } }),
    mark && !(mark.state & REMOTE) ? ask("entity", { query: { name: mark.name } }) : undefined,
  ]);
  [state, book, lastEvent] = [now, standing, news.last];
  const events = /** @type {Happening[]} */ (news.events);
  heard.shots = [...heard.shots, ...events.filter((it) => it.event === "fired")].slice(-MOST_EVENTS);
  heard.log = [...heard.log, ...events.filter((it) => /Decisions|Losses/.test(sortOf(it)))].slice(
    -MOST_EVENTS,
  );
  picture.update(state);
  traffic.show({ marks: picture.marks, selected, shots: shotsAt(heard.shots, picture.marks, state.time) });
  showMeasures([...book.measures, ...book.orders.flatMap((it) => (it.plan ? planMeasures(it.plan) : []))]);
  drawHeader();
  drawUnits();
  drawFlags();
  drawSelected(mark, thoughts);
  refresh(orders, [book.orders, state.units.map((it) => it.ceased_fire)], () =>
    orderCards(book.orders, state, command, amend),
  );
  refresh(log, heard.log.at(-1), () => heard.log.toReversed().map((it) => h("div", {}, eventCells(it))));
}

/** It goes on trying, in case only the network has failed. @param {Refusal} refusal */
function drawSilence({ status, message }) {
  const hasEnded = status === 410;
  if (hasEnded && hasEditor) review.href = pageAt("/last-review");
  refresh(flagged, message, () => [
    h(
      "div",
      { class: "notice" },
      badge("bad", hasEnded ? "Ended" : "Cut off"),
      `${hasEnded ? "" : `${message}. `}The run is in ${scenario.folder}`,
    ),
  ]);
}

document.title = `${scenario.name} · Sortie console`;
document.body.append(
  header(
    "Console",
    h("h1", {}, scenario.name),
    links,
    h("span", { class: "grow" }),
    time,
    pause,
    speed,
    review,
    hasEditor && h("a", { class: "button", href: pageAt("/") }, "Editor"),
    end,
  ),
  h(
    "main",
    {},
    h("aside", { "aria-label": "Units" }, h("div", { class: "scroll" }, units)),
    h(
      "div",
      { class: "stage" },
      h("div", { class: "notices" }, flagged, answers),
      chart.element,
      h("footer", { class: "log", tabindex: 0, "aria-label": "Events" }, log),
    ),
    h("aside", {}, panels.element),
  ),
);
chart.followRelief((query) => ask("relief", { query }));
chart.fit();
chart.map.on("click", ({ pixel }) => chart.element.matches(".picking") || choose(traffic.markAt(pixel)));

(async function follow() {
  let restMs = REST_MS;
  try {
    if (!document.hidden) await update();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    drawSilence(error);
    restMs = 1000;
  } finally {
    setTimeout(follow, restMs);
  }
})();
