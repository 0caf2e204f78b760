// The umpire's form.

import { h, labelled, select, spoken } from "sortie/common/dom.js";
import { picker } from "sortie/served/fields.js";

const ON_ENTITIES =
  "kill revive remove invulnerable disarm resupply mute split-net rejoin-net silence-controller restore-controller";

/** The fields of each action. @type {Record<string, string[]>} */
const ACTIONS = {
  ...Object.fromEntries(ON_ENTITIES.split(" ").map((action) => [action, ["target"]])),
  move: ["target", "to"],
  add: ["name", "side", "type", "count", "at"],
  "radio-loss": ["rate"],
};

/** @param {Platform[]} platforms @param {import("sortie/common/chart.js").Chart} chart @param {(command: object) => void} give */
export function umpireForm(platforms, chart, give) {
  /** @type {Record<string, HTMLInputElement | HTMLSelectElement>} */
  const controls = {
    target: h("input", { placeholder: "An entity or a unit" }),
    to: h("input"),
    name: h("input"),
    side: select(["opposing", "friendly", "neutral"]),
    type: select(platforms.map((platform) => platform.name)),
    count: h("input", { type: "number", min: 1, max: 250, value: 4 }),
    at: h("input"),
    rate: h("input", { placeholder: "Such as 20%" }),
  };
  const rows = Object.entries(controls).map(([name, control]) =>
    h(
      "div",
      { class: "picked", "data-name": name },
      labelled(spoken(name), control),
      ["to", "at"].includes(name) && picker(name, control, chart),
    ),
  );
  const reveal = () =>
    rows.forEach((row) => (row.hidden = !ACTIONS[action.value].includes(row.dataset.name ?? "")));
  const action = select(
    Object.keys(ACTIONS).map((it) => [it, spoken(it)]),
    { change: reveal },
  );
  const submit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const values = ACTIONS[action.value].map((name) => [
      name,
      (name === "count" ? Number : String)(controls[name].value),
    ]);
    give({ command: action.value, ...Object.fromEntries(values) });
  };
  reveal();
  const element = h(
    "form",
    { submit },
    h("p", { class: "quiet" }, "It takes effect at once, and nobody is told."),
    labelled("Action", action),
    rows,
    h("div", { class: "row" }, h("button", { class: "primary" }, "Apply")),
  );
  return { element, target: controls.target };
}
