// The form for whatever is selected.

import { button, h, spoken } from "sortie/common/dom.js";
import { sideOf } from "sortie/common/symbols.js";
import { forceOf, kindOf } from "sortie/editor/scenario.js";
import { field } from "sortie/served/fields.js";
import { taskList } from "sortie/served/tasks.js";
import { add, children, ensure, get, is, remove, set } from "sortie/served/xml.js";

/**
 * @typedef {import("sortie/served/fields.js").Field} Field
 * @typedef {import("sortie/served/fields.js").Context & {scenario: () => import("sortie/editor/scenario.js").Scenario}} Context
 */

const PLATFORM = [
  { name: "type", label: "Type", names: "platform" },
  { name: "count", label: "Count", hint: "1" },
];
const LIMITS = [
  { name: "floor", label: "Floor", hint: "None" },
  { name: "ceiling", label: "Ceiling", hint: "None" },
  { name: "active-from", label: "Active from", hint: "The start" },
  { name: "active-until", label: "Active until", hint: "The end" },
];
const AT = { name: "at", label: "At", names: "place" };

/** @param {Element} element @param {Context} context */
export function form(element, context) {
  const build = is(element, "unit")
    ? unitForm
    : is(element, "opord")
      ? orderForm
      : kindOf(element)
        ? measureForm
        : scenarioForm;
  return h("div", {}, context.problems(element), build(element, context).flat());
}

/** @param {Element} element @param {Context} context */
const nameField = (element, context, name = "name") =>
  field({ name, label: "Name" }, element, context, (value) => context.scenario().rename(element, value));

/** Fields of a child that is made when it is first needed. @param {Element} parent @param {string} child @param {Field[]} fields @param {Context} context */
const paragraph = (parent, child, fields, context) =>
  fields.map((it) =>
    field(it, children(parent, child)[0], context, (value) => set(ensure(parent, child), it.name, value)),
  );

/** @param {Element[]} elements @param {Field[]} fields @param {Context} context */
const cards = (elements, fields, context) =>
  elements.map((element) =>
    h(
      "div",
      { class: "card" },
      context.problems(element),
      fields.map((it) => field(it, element, context)),
      button("Remove", () => context.edit(() => remove(element), true), { class: "link" }),
    ),
  );

/** @param {Element} root @param {Context} context */
const scenarioForm = (root, context) => [
  h("h2", {}, "Exercise"),
  field({ name: "name", label: "Name" }, root, context),
  field({ name: "start", label: "Start", hint: "Such as 2030-05-14T06:30Z" }, root, context),
  h("h2", {}, "Weather"),
  paragraph(
    root,
    "environment",
    [
      { name: "visibility", label: "Visibility", hint: "40 km" },
      { name: "light", label: "Light", hint: "day", choices: ["twilight", "night"] },
      { name: "wind", label: "Wind", hint: "0 kt" },
      { name: "wind-from", label: "Wind from", hint: "north" },
    ],
    context,
  ),
  h("h2", {}, "To begin"),
  h(
    "ol",
    { class: "quiet" },
    [
      "Place your helicopters, and the enemy.",
      "Put an engagement area over the enemy.",
      "Give an attack order.",
      "Run.",
    ].map((it) => h("li", {}, it)),
  ),
];

/** @param {Element} unit @param {Context} context */
function unitForm(unit, context) {
  const changeSide = (/** @type {string} */ side) => {
    const slot = add(context.scenario().force(side || "friendly"), "unit");
    context.scenario().remove(unit);
    slot.replaceWith(unit);
    set(unit, "side", "");
  };
  const side = field(
    { name: "side", label: "Side", choices: ["friendly", "opposing", "neutral"] },
    unit,
    context,
    changeSide,
  );
  side
    .querySelectorAll("option")
    .forEach((it) => (it.value ? (it.selected = it.value === sideOf(forceOf(unit))) : it.remove()));
  const fields = [
    AT,
    { name: "radius", label: "Spread", hint: "By its size" },
    { name: "aboard", label: "Or aboard", names: "unit", hint: "A ship, or transports" },
  ];
  return [
    h("h2", {}, "Unit"),
    nameField(unit, context),
    side,
    fields.map((it) => field(it, unit, context)),
    h("h2", {}, "Platforms"),
    cards(children(unit, "platform"), PLATFORM, context),
    button("Add platforms", () => context.edit(() => add(unit, "platform"), true)),
  ];
}

/** @param {Element} measure @param {Context} context */
function measureForm(measure, context) {
  const isPoint = is(measure, "point");
  const where =
    get(measure, "#text") || is(measure, "route", "line")
      ? [{ name: "#text", label: "Points" }]
      : [AT, ...(isPoint ? [] : [{ name: "radius", label: "Radius" }])];
  return [
    h("h2", {}, spoken(kindOf(measure) ?? "area")),
    nameField(measure, context),
    [...where, ...(is(measure, "point", "line") ? [] : LIMITS)].map((it) => field(it, measure, context)),
    h("p", { class: "quiet" }, isPoint ? "Drag it to move it." : "Drag its outline to reshape it."),
  ];
}

/** @param {Element} order @param {Context} context */
function orderForm(order, context) {
  const [execution, reports] = [
    children(order, "execution")[0],
    children(children(order, "situation")[0], "enemy"),
  ];
  const timing = [
    { name: "start", label: "Start", hint: "now, on-order, or 10 min" },
    { name: "approval", label: "Approval", hint: "automatic", choices: ["required"] },
  ];
  return [
    h("h2", {}, "Order"),
    nameField(order, context, "id"),
    field({ name: "to", label: "To unit", names: "unit" }, order, context),
    paragraph(order, "execution", timing, context),
    h("h2", {}, "Execution"),
    execution
      ? taskList(execution, context)
      : button("Add tasks", () => context.edit(() => add(order, "execution"), true)),
    h("h2", {}, "Reported enemy"),
    cards(reports, [...PLATFORM, AT], context),
    button("Add report", () =>
      context.edit(() => add(ensure(order, "situation", order.children[0]), "enemy"), true),
    ),
    h("h2", {}, "Mission, sustainment and signal"),
    paragraph(order, "mission", [{ name: "#text", label: "Mission", hint: "In words, for people" }], context),
    paragraph(order, "sustainment", [{ name: "bingo-fuel", label: "Bingo fuel", hint: "20%" }], context),
    paragraph(
      order,
      "signal",
      [{ name: "talk", label: "Radio talk", hint: "selective", choices: ["everything", "silence"] }],
      context,
    ),
  ];
}
