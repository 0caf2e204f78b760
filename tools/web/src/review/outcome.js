// What came of the run, and each plan beside what happened.

import { backbrief, badge, button, clock, h, outcomeBadge, table } from "sortie/common/dom.js";

/** @typedef {import("sortie/review/exports.js").Review} Review */

const MOST_ROWS = 300;

/** @param {Review} review @param {(time: number) => void} seek */
export function outcome({ run, tracks, events }, seek) {
  const figure = (/** @type {string | number} */ value, /** @type {string} */ words) =>
    h("div", {}, h("b", {}, String(value)), words);
  const shots = events.filter((it) => it.event === "fired");
  const hits = events.filter((it) => it.event === "burst" && it.impact === "entity");
  const losses = events.filter((it) => it.event === "destroyed");
  const weapons = [...new Set(shots.map((it) => it.weapon))].map((weapon) => {
    const [fired, hit] = [shots, hits].map((all) => all.filter((it) => it.weapon === weapon));
    const meanM = fired.reduce((sum, it) => sum + it.range_m, 0) / fired.length;
    return [weapon, String(fired.length), String(hit.length), `${Math.round(meanM)} m`];
  });
  const exposed = run.units.flatMap(({ name }) => {
    const seconds = tracks.filter((it) => it.unit === name).flatMap((it) => it.exposed_s ?? []);
    return seconds.length
      ? [[name, clock(Math.max(...seconds)), clock(seconds.reduce((a, b) => a + b))]]
      : [];
  });
  const { entities, events: dropped } = run.left_out;
  const section = (
    /** @type {string} */ title,
    /** @type {string[]} */ heads,
    /** @type {(Node | string)[][]} */ rows,
  ) => (rows.length ? [h("h2", {}, title), table(heads, rows.slice(0, MOST_ROWS))] : []);
  return h(
    "div",
    {},
    run.orders.map((order) =>
      h(
        "div",
        { class: "card" },
        h("h3", {}, `${order.id} to ${order.unit}`, outcomeBadge(order.outcome)),
        h("p", {}, order.reason),
      ),
    ),
    h(
      "div",
      { class: "figures" },
      figure(clock(run.duration_s), "long"),
      figure(run.shots, "shots"),
      figure(
        run.units.reduce((sum, unit) => sum + unit.lost, 0),
        "losses",
      ),
      figure(run.radio_messages, "messages"),
    ),
    entities + dropped > 0 &&
      h(
        "p",
        { class: "card" },
        badge("warn", "Thinned"),
        ` To stay small, this review leaves out ${dropped} events and ${entities} entities. events.jsonl and traffic.pcap are whole.`,
      ),
    section(
      "Units",
      ["Unit", "Began", "Lost", "Crashed", "Troops landed"],
      run.units.map((it) => [it.name, it.started, it.lost, it.crashed, it.troops_delivered].map(String)),
    ),
    section("Shots", ["Weapon", "Fired", "Hit", "Mean range"], weapons),
    section("In the enemy's sight", ["Unit", "Worst aircraft", "All aircraft"], exposed),
    section(
      "Losses",
      ["Time", "Entity", "Cause"],
      losses.map((it) => [timeLink(it.time, seek), it.entity ?? "", it.cause]),
    ),
  );
}

/** @param {number} time @param {(time: number) => void} seek */
const timeLink = (time, seek) => button(clock(time), () => seek(time), { class: "link" });

/** @param {Review} review @param {(time: number) => void} seek */
export function plans({ run, events }, seek) {
  const cards = run.plans.map((plan) => {
    const since = plan.set_out_s ?? Infinity;
    const own = events.filter((it) => it.time >= since - 1 && it.entity?.startsWith(`${plan.unit}/`));
    const begun = own.filter((it) => it.event === "team-operator-started");
    const steps = [...plan.text.matchAll(/^ +(\d+) {2}(.*)$/gm)].filter(([, , words]) => words !== "done");
    const rows = steps.map(([, minutes, words]) => {
      const at = begun.findIndex((it) => words.startsWith(it.operator));
      const [step] = at < 0 ? [] : begun.splice(at, 1);
      return [
        step?.operator ?? words.split(/:|,| \(/)[0],
        `≈ ${clock(since + 60 * Number(minutes))}`,
        step ? timeLink(step.time, seek) : "never",
      ];
    });
    const changes = own.filter((it) => it.event === "plan-repaired" && it.order === plan.order);
    return h(
      "div",
      { class: "card" },
      h("h3", {}, `${plan.order} to ${plan.unit}`),
      since < Infinity
        ? rows.length > 0 && table(["Step", "Planned", "Begun"], rows)
        : h("p", {}, "The unit never set out."),
      changes.map((it) =>
        h(
          "p",
          {},
          timeLink(it.time, seek),
          ` Changed: ${it.why}. `,
          it.added.length > 0 && `Added: ${it.added.join("; ")}. `,
          it.retracted.length > 0 && `Dropped: ${it.retracted.join("; ")}.`,
        ),
      ),
      h("details", { open: !rows.length }, h("summary", {}, "The backbrief"), backbrief(plan.text)),
    );
  });
  return h(
    "div",
    {},
    h(
      "p",
      { class: "quiet" },
      cards.length ? "Planned routes are dashed on the map." : "No unit made a plan.",
    ),
    cards,
  );
}
