// The list of what the scenario holds, and its mistakes.

import { badge, h, spoken } from "sortie/common/dom.js";
import { sideOf } from "sortie/common/symbols.js";
import { forceOf, kindOf, nameOf } from "sortie/editor/scenario.js";
import { get, is } from "sortie/served/xml.js";

/** @typedef {{element: Element, cause: string, cure: string, isNote: boolean}} Fault */

const MOST_ROWS = 500;

/** Its cause, and then its cure. @param {Fault} fault */
export const faultWords = ({ cause, cure, isNote }) => [
  `${isNote ? "!" : "✕"} ${cause}`,
  h("small", {}, cure),
];

/**
 * @param {import("sortie/editor/scenario.js").Scenario} scenario @param {Element} selected @param {Fault[]} faults
 * @param {(element: Element) => void} choose
 */
export function outline(scenario, selected, faults, choose) {
  /** @param {Element} element @param {string} about */
  const row = (element, about) => {
    const isFaulty =
      element !== scenario.root && faults.some((it) => !it.isNote && element.contains(it.element));
    const mark = isFaulty ? badge("bad", "mistake") : h("span", { class: "quiet" }, about);
    return h(
      "button",
      { "aria-current": String(element === selected), click: () => choose(element) },
      h("span", {}, nameOf(element) || "Unnamed"),
      mark,
    );
  };
  /** @param {string} title @param {Element[]} elements @param {(element: Element) => string} about */
  const section = (title, elements, about) =>
    elements.length
      ? [h("h2", {}, title), ...elements.slice(0, MOST_ROWS).map((it) => row(it, about(it)))]
      : [];
  const others = [...scenario.root.children].filter(
    (it) => !is(it, "terrain", "environment", "force", "overlay", "opord"),
  );
  return [
    ...section("Exercise", [scenario.root], () => "settings"),
    ...section(
      "Units",
      scenario.units,
      (it) => `${sideOf(forceOf(it))} ${scenario.platform(it)?.name ?? ""}`,
    ),
    ...section("Control measures", scenario.measures, (it) => spoken(kindOf(it) ?? "area").toLowerCase()),
    ...section("Orders", scenario.orders, (it) => `to ${get(it, "to")}`),
    others.length > 0 && h("h2", {}, "Kept as written"),
    others.length > 0 &&
      h("p", { class: "quiet" }, [...new Set(others.map((it) => it.localName))].join(", ")),
  ];
}
