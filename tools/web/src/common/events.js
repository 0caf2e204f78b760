// Events in words.

import { clock, h, spoken } from "sortie/common/dom.js";

/** @type {Record<string, (event: Happening) => string>} */
const WORDS = {
  started: () => "The exercise starts",
  ended: () => "The exercise ends",
  "unit-arrived": (it) => `${it.unit} arrives, ${it.members} strong`,
  "order-received": (it) => `${it.order} is received for ${it.unit}`,
  "order-issued": (it) => `${it.order} goes to ${it.unit}`,
  "order-ended": (it) => `${it.order} is ${it.outcome}: ${it.reason}`,
  "task-ended": (it) => `${it.task} is ${it.outcome}: ${it.reason}`,
  bid: (it) => `Claims ${it.target}: ${it.why}`,
  frozen: () => "The exercise is paused",
  backbrief: (it) => `Gives the backbrief for ${it.order}`,
  "backbrief-approved": (it) => `The backbrief for ${it.order} is approved`,
  "situation-report": (it) => `Reports: ${it.text}`,
  "plan-repaired": (it) => `Changes the plan: ${it.why}`,
  frago: (it) => `Frago ${it.frago} changes ${it.order}`,
  "cease-fire": (it) => `${it.unit} ${it.lifted ? "may fire again" : "ceases fire"}`,
  "team-operator-started": (it) => `Begins: ${it.operator}`,
  "team-operator-ended": (it) => `${spoken(it.outcome)}: ${it.operator}`,
  "operator-started": (it) => `${spoken(it.operator)}: ${it.why}`,
  fired: (it) => `Fires ${it.weapon} at ${it.target}, from ${it.range_m} m`,
  burst: (it) => `${it.weapon} ${it.impact === "entity" ? "hits" : "misses"} ${it.target}`,
  destroyed: (it) => `Destroyed (${it.cause})`,
  sighted: (it) => `Sights a ${it.platform}`,
  radio: (it) =>
    `Radio: ${it.subject}${it.missed ? `, missed by ${it.missed}` : ""}${it.garbled ? ", garbled" : ""}`,
};

/** An event that has no words of its own is its name and its fields. @param {Happening} event */
export function inWords(event) {
  const fields = Object.entries(event).filter(
    ([name]) => !["time", "event", "entity", "lat", "lon"].includes(name),
  );
  const values = fields.map(([, value]) => (typeof value === "object" ? JSON.stringify(value) : value));
  return WORDS[event.event]?.(event) ?? [spoken(event.event), values.join(", ")].filter(Boolean).join(": ");
}

/** @type {Record<string, RegExp>} */
const SORTS = {
  Radio: /^(radio|situation-report)$/,
  Shots: /^(fired|burst)$/,
  Losses: /^(destroyed|damaged|revived)$/,
  Crews: /^(operator-.*|waited|reflex|sighted|bid|gave-way|took-off|landed|serviced|boarded|dismounted)$/,
};

/** @param {Happening} event */
export const sortOf = (event) =>
  Object.keys(SORTS).find((sort) => SORTS[sort].test(event.event)) ?? "Decisions";

/** @param {Happening} event */
export const eventCells = (event) => [
  h("time", {}, clock(event.time)),
  h("span", { class: sortOf(event) }, event.entity && h("b", {}, event.entity), " ", inWords(event)),
];

/** How long a shot stays on the map. */
const SHOT_S = 6;

/**
 * From shooter to target, for each shot just before `time`.
 * @param {Happening[]} events @param {Mark[]} marks @param {number} time
 */
export function shotsAt(events, marks, time, lasting = SHOT_S) {
  const fresh = events.filter((it) => it.event === "fired" && it.time <= time && time - it.time < lasting);
  const places = new Map(
    fresh.length
      ? marks.flatMap((it) => [
          [it.name, it.at],
          [it.id, it.at],
        ])
      : [],
  );
  const ends = fresh.map((shot) =>
    [shot.entity, shot.target].flatMap((name) =>
      places.has(name) ? [/** @type {Place} */ (places.get(name))] : [],
    ),
  );
  return ends.filter((shot) => shot.length === 2);
}
