// Form fields that each edit one attribute.

import { unproject, written } from "sortie/common/chart.js";
import { button, h, labelled, select } from "sortie/common/dom.js";
import { get, key, set } from "sortie/served/xml.js";

/**
 * @typedef {object} Field
 * @property {string} name The attribute.
 * @property {string} label
 * @property {string} [hint] What it means to leave it empty, or an example.
 * @property {string[]} [choices] All that it can be.
 * @property {string} [names] What is offered: `unit`, `platform`, `route`, `place` or an area's element.
 *
 * @typedef {object} Context
 * @property {(sort: string) => string[]} names
 * @property {(change: () => void, reshapes?: boolean) => void} edit A change that reshapes the form builds it again.
 * @property {import("sortie/common/chart.js").Chart} chart
 * @property {(element: Element) => Node | null} problems Where an element's mistakes are shown.
 */

let lists = 0;

/**
 * @param {Field} field @param {Element | undefined} element @param {Context} context
 * @param {(value: string) => void} write For an element that does not exist yet, or a change that is more than one attribute.
 */
export function field(
  { name, label, hint, choices, names },
  element,
  context,
  write = (value) => element && set(element, name, value),
) {
  const value = get(element, name);
  const change = () => context.edit(() => write(control.value));
  const chosen = choices?.find((it) => key(it) === key(value)) ?? value;
  const offered = names
    ? h(
        "datalist",
        { id: `names-${++lists}` },
        context.names(names).map((value) => h("option", { value })),
      )
    : null;
  const control = choices
    ? select([["", hint ?? ""], ...new Set([...choices, chosen].filter(Boolean))], { change })
    : h("input", { placeholder: hint, list: offered?.id, spellcheck: "false", autocomplete: "off", change });
  control.value = chosen;
  const isPlace = names && !["unit", "platform", "route"].includes(names);
  return h(
    "div",
    { class: "picked" },
    labelled(label, control),
    offered,
    isPlace && picker(label, control, context.chart),
  );
}

/** A button that fills `control` with the next place that is clicked. @param {string} label @param {HTMLInputElement | HTMLSelectElement} control @param {Context["chart"]} chart */
export function picker(label, control, chart) {
  const pick = () => {
    chart.element.classList.add("picking");
    chart.map.once("singleclick", ({ coordinate }) => {
      chart.element.classList.remove("picking");
      control.value = written(unproject(coordinate));
      control.dispatchEvent(new Event("change"));
    });
  };
  return button("◎", pick, { "aria-label": `Pick on the map: ${label}`, title: "Pick on the map" });
}
