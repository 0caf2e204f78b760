// The scenario as it is being edited: its history, and a copy in the browser that outlives a reload.

import { ask } from "sortie/served/api.js";
import { parse, serialise } from "sortie/served/xml.js";

const MOST_UNDONE = 200;

export class Draft {
  /** @type {string[]} */
  past = [];
  /** @type {string[]} */
  future = [];
  /** The browser had no room for the copy. */
  isAtRisk = false;

  /** @param {{path: string, text: string, version: string}} file */
  constructor(file) {
    this.key = `sortie draft 1 ${file.path}`;
    this.saved = serialise(parse(file.text));
    const kept = JSON.parse(localStorage.getItem(this.key) ?? "null") ?? file;
    /** Of the file that this was made from. @type {string} */
    this.version = kept.version;
    this.tree = parse(kept.text);
    this.text = serialise(this.tree);
    if (this.isChanged) this.past.push(this.saved);
  }

  get root() {
    return this.tree.documentElement;
  }

  /** In the order by which the server names them. */
  get elements() {
    return [...this.tree.getElementsByTagName("*")];
  }

  get isChanged() {
    return this.text !== this.saved;
  }

  /** @param {() => void} change */
  edit(change) {
    change();
    const text = serialise(this.tree);
    if (text === this.text) return;
    [this.past, this.future, this.text] = [[...this.past.slice(-MOST_UNDONE), this.text], [], text];
    this.#keep();
  }

  /** Undoes, from `past` to `future`, or redoes. @param {string[]} from @param {string[]} to */
  travel(from, to) {
    const text = from.pop();
    if (text === undefined) return;
    to.push(this.text);
    [this.text, this.tree] = [text, parse(text)];
    this.#keep();
  }

  /** The server refuses, unless the file on disk is still this version. */
  async save(version = this.version) {
    const body = this.text;
    this.version = (await ask("edit/file", { method: "PUT", query: { version }, body })).version;
    this.saved = body;
    this.#keep();
  }

  /** Takes what is on disk. It can be undone. */
  async reopen() {
    const file = await ask("edit/file");
    const tree = parse(file.text);
    [this.version, this.saved] = [file.version, serialise(tree)];
    this.edit(() => (this.tree = tree));
    this.#keep();
  }

  #keep() {
    try {
      if (this.isChanged)
        localStorage.setItem(this.key, JSON.stringify({ text: this.text, version: this.version }));
      else localStorage.removeItem(this.key);
      this.isAtRisk = false;
    } catch {
      this.isAtRisk = true;
    }
  }
}
