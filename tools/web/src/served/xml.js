// Small changes to an XML tree, which leave the rest of it as it was written.

/** Keywords are the same in any letter case, and without their hyphens. @param {string} word */
export const key = (word) => word.toLowerCase().replace(/[-_\s]/g, "");

/** Names are the same in any letter case and spacing. @param {string} one @param {string} other */
export const isSameName = (one, other) => {
  const [a, b] = [one, other].map((name) => name.trim().toLowerCase().replace(/\s+/g, " "));
  return a === b;
};

/** @param {Element} element @param {...string} names */
export const is = (element, ...names) => names.some((name) => key(name) === key(element.localName));

/** @param {Element | undefined} parent @param {...string} names */
export const children = (parent, ...names) => [...(parent?.children ?? [])].filter((it) => is(it, ...names));

/** @param {Element | undefined} element @param {string} name */
const attribute = (element, name) =>
  [...(element?.attributes ?? [])].find((it) => key(it.name) === key(name));

/** The name `#text` means the element's own text. @param {Element | undefined} element @param {string} name */
export const get = (element, name) =>
  (name === "#text"
    ? texts(element)
        .map((it) => it.data)
        .join("")
    : (attribute(element, name)?.value ?? "")
  ).trim();

/** @param {Element | undefined} element */
const texts = (element) => [...(element?.childNodes ?? [])].filter((node) => node instanceof Text);

/** An empty value takes the attribute away. @param {Element} element @param {string} name @param {string} value */
export function set(element, name, value) {
  // XML cannot hold these at all.
  const text = value.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, " ").trim();
  const spelling = attribute(element, name)?.name ?? name;
  if (name === "#text") {
    texts(element).forEach((node) => node.remove());
    element.prepend(text);
  } else if (text) element.setAttribute(spelling, text);
  else element.removeAttribute(spelling);
}

/** @param {string} list */
export const items = (list) =>
  list
    .split(";")
    .map((item) => item.trim())
    .filter(Boolean);

/** @param {Element} element @returns {string} */
const indentOf = (element) => (element.parentElement ? `${indentOf(element.parentElement)}  ` : "\n");

/** @param {Node | null} node */
const isBlank = (node) => node instanceof Text && !node.data.trim();

/**
 * On a line of its own, at the end or else before a sibling.
 * @param {Element} parent @param {string} name @param {Record<string, string>} values @param {Element} [before]
 */
export function add(parent, name, values = {}, before) {
  const element = parent.ownerDocument.createElementNS(parent.namespaceURI, name);
  Object.entries(values).forEach(([name, value]) => set(element, name, value));
  const indent = `${indentOf(parent)}  `;
  if (before) before.before(element, indent);
  else {
    if (isBlank(parent.lastChild)) parent.lastChild?.remove();
    parent.append(indent, element, indentOf(parent));
  }
  return element;
}

/** The child of this name, which is made if need be. @param {Element} parent @param {string} name @param {Element} [before] */
export const ensure = (parent, name, before) => children(parent, name)[0] ?? add(parent, name, {}, before);

/** With its line. @param {Element} element */
export function remove(element) {
  if (isBlank(element.previousSibling)) element.previousSibling?.remove();
  element.remove();
}

/** The text is UTF-8 from here on, whatever it declared. @param {string} text */
export const parse = (text) =>
  new DOMParser().parseFromString(
    text.replace(/^(<\?xml[^>]*encoding\s*=\s*["'])[^"']*/, "$1UTF-8"),
    "application/xml",
  );

/** @param {XMLDocument} tree */
export function serialise(tree) {
  const writer = new XMLSerializer();
  const declaration = writer.serializeToString(tree).match(/^<\?xml .*?\?>/) ?? [];
  return [...declaration, ...[...tree.childNodes].map((node) => writer.serializeToString(node)), ""].join(
    "\n",
  );
}
