// The forms for an order's tasks, which a frago has too.

import { button, h, select, spoken } from "sortie/common/dom.js";
import { field } from "sortie/served/fields.js";
import { add, children, is, remove } from "sortie/served/xml.js";

/** @typedef {import("sortie/served/fields.js").Field} Field */

const FREE = "Unit's choice";
const ROUTE = { name: "route", label: "Route", names: "route", hint: FREE };
const PACE = [
  { name: "speed", label: "Speed", hint: "Such as 100 kt" },
  { name: "mode", label: "Flight", hint: FREE, choices: ["low-level", "contour", "nap-of-the-earth"] },
];
const CONTACT = { name: "on-contact", label: "On contact", hint: "bypass", choices: ["destroy"] };
const TARGET = [{ name: "at", label: "At", names: "place" }];

/** @type {Record<string, Field[]>} */
const TASKS = {
  move: [ROUTE, { name: "to", label: "To", names: "place" }, ...PACE, CONTACT],
  "attack-by-fire": [
    { name: "into", label: "Into", names: "engagement-area" },
    { name: "from", label: "From", names: "battle-position", hint: FREE },
    { name: "until", label: "Until", hint: "70% destroyed" },
  ],
  lift: [
    { name: "troops", label: "Troops", names: "unit" },
    { name: "into", label: "Landing zone", names: "landing-zone" },
    { name: "alternate", label: "Alternate", names: "landing-zone", hint: "None" },
    { name: "from", label: "Pickup zone", names: "landing-zone", hint: "Where they are" },
    { name: "escort", label: "Escort", names: "unit", hint: "None" },
    { name: "link-up", label: "Link-up", names: "place", hint: FREE },
    ROUTE,
    ...PACE,
  ],
  survey: [
    { name: "height", label: "Height", hint: FREE },
    { name: "within", label: "Within", hint: "While fuel lasts" },
  ],
  reconnoitre: [{ name: "route", label: "Route", names: "route" }, ...PACE],
  return: [ROUTE],
};

/** @type {Record<string, Field[]>} */
const TARGETS = { "hard-target": TARGET, "soft-target": TARGET, "dead-target": TARGET };

/**
 * A card for each child of `parent`, and a way to add one. What has no form here is listed, and kept.
 * @param {Element} parent @param {import("sortie/served/fields.js").Context} context @returns {HTMLElement}
 */
export function taskList(parent, context, forms = TASKS) {
  const what = forms === TASKS ? "task" : "target";
  const cards = [...parent.children].map((task, at, all) => {
    const name = Object.keys(forms).find((name) => is(task, name));
    const title = `${at + 1}. ${spoken(name ?? task.localName)}`;
    const raise = () => {
      const mark = new Text();
      task.replaceWith(mark);
      all[at - 1].replaceWith(task);
      mark.replaceWith(all[at - 1]);
    };
    return h(
      "div",
      { class: "card", role: "group", "aria-label": title },
      h(
        "h3",
        {},
        h("span", { class: "grow" }, title),
        at > 0 && button("Earlier", () => context.edit(raise, true), { class: "link" }),
        button("Remove", () => context.edit(() => remove(task), true), { class: "link" }),
      ),
      context.problems(task),
      name
        ? forms[name].map((it) => field(it, task, context))
        : h("p", { class: "quiet" }, "It is kept as it was written."),
      name === "survey" && taskList(task, context, TARGETS),
    );
  });
  const kind = select(
    Object.keys(forms).map((name) => [name, spoken(name)]),
    { "aria-label": `Kind of ${what}`, class: "grow" },
  );
  // Going home stays last.
  const append = () =>
    add(
      parent,
      kind.value,
      {},
      children(parent, "return").find((it) => !it.nextElementSibling),
    );
  return h(
    "div",
    {},
    cards,
    h(
      "div",
      { class: "row" },
      kind,
      button(`Add ${what}`, () => context.edit(append, true)),
    ),
  );
}
