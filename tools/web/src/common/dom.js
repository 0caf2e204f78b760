// Building the page. Text goes in only as text.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * An attribute whose value is a function is a listener, and one that is false is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} attributes
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  fill(element, ...children);
  return element;
}

/** @param {Element} element @param {...(Child | Child[])} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().flatMap((child) => child || []));
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Builds it again only when `facts` have changed, so that the focus and the pointer keep their place.
 * @param {Element} element @param {unknown} facts @param {() => Child[]} build
 */
export function refresh(element, facts, build) {
  const key = JSON.stringify(facts);
  if (shown.get(element) !== key) fill(element, build());
  shown.set(element, key);
}

/** @param {string} words @param {() => unknown} click @param {Parameters<typeof h>[1]} more */
export const button = (words, click, more = {}) => h("button", { type: "button", click, ...more }, words);

/** @param {string} words @param {HTMLElement} control */
export const labelled = (words, control) => h("label", { class: "field" }, h("span", {}, words), control);

/** @param {(string | string[])[]} choices Each is a value, or a value and its words. @param {Parameters<typeof h>[1]} more */
export const select = (choices, more = {}) =>
  h(
    "select",
    more,
    choices.map((it) => [it].flat()).map(([value, words]) => h("option", { value }, words ?? value)),
  );

/** @param {string[]} heads @param {Child[][]} rows */
export const table = (heads, rows) =>
  h(
    "table",
    {},
    h(
      "tr",
      {},
      heads.map((head) => h("th", { scope: "col" }, head)),
    ),
    rows.map((row) =>
      h(
        "tr",
        {},
        row.map((cell) => h("td", {}, cell)),
      ),
    ),
  );

/** A commander's words, with each step's minute in a column of its own. @param {string} text */
export const backbrief = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => {
      const [, minute, step] = line.match(/^ +(\d+) {2}(.*)/) ?? [];
      return step ? h("div", { class: "step" }, h("b", {}, minute), step) : h("p", {}, line);
    });

const SIGNS = { good: "✓", bad: "✕", warn: "!", plain: "•" };

/** It has a sign as well as a colour. @param {keyof SIGNS} tone @param {string} words */
export const badge = (tone, words) => h("span", { class: `badge ${tone}` }, `${SIGNS[tone]} ${words}`);

/** @param {string} outcome */
export const outcomeBadge = (outcome) =>
  badge(outcome === "achieved" ? "good" : outcome === "unachievable" ? "bad" : "plain", outcome);

/** @param {Record<string, HTMLElement>} panels By their titles. */
export function tabs(panels) {
  const titles = Object.keys(panels);
  /** @param {string} chosen */
  const show = (chosen) =>
    titles.forEach((title, at) => {
      panels[title].hidden = title !== chosen;
      buttons[at].setAttribute("aria-selected", String(title === chosen));
    });
  const buttons = titles.map((title) => button(title, () => show(title), { role: "tab" }));
  const bodies = titles.map(
    (title) => (panels[title] = h("div", { role: "tabpanel", class: "scroll" }, panels[title])),
  );
  show(titles[0]);
  return { element: h("div", { class: "tabs" }, h("div", { role: "tablist" }, buttons), bodies), show };
}

/** @param {string} mode @param {...Child} rest */
export const header = (mode, ...rest) =>
  h("header", {}, h("span", { class: "brand" }, "SORTIE", h("small", {}, mode)), rest);

/** As 1:02:03, or 02:03. @param {number} seconds */
export function clock(seconds) {
  const [hours, ...rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  return [...(hours ? [hours] : []), ...rest.map((part) => String(part).padStart(2, "0"))].join(":");
}

/** @param {string} keyword */
export const spoken = (keyword) => keyword[0].toUpperCase() + keyword.slice(1).replaceAll("-", " ");

/** What the binary put in the page. */
export const data = () => JSON.parse(document.getElementById("data")?.textContent ?? "null");
