// The events around the moment that is shown.

import { h, refresh } from "sortie/common/dom.js";
import { eventCells, sortOf } from "sortie/common/events.js";
import { countUntil } from "sortie/review/tracks.js";

/** Rows are built a page at a time, around the present. */
const PAGE = 150;

/** @param {Happening[]} events @param {(time: number) => void} seek */
export function timeline(events, seek) {
  const sorts = new Set(["Decisions", "Losses"]);
  let [chosen, now, words] = [events, 0, ""];
  const list = h("div", { class: "events" });

  /** @param {number} time */
  function show(time) {
    now = time;
    const past = countUntil(chosen, time);
    const first = Math.max(0, Math.floor(past / PAGE) - 1) * PAGE;
    refresh(list, [first, [...sorts], words], () =>
      chosen
        .slice(first, first + 3 * PAGE)
        .map((it) => h("button", { click: () => seek(it.time) }, eventCells(it))),
    );
    [...list.children].forEach((row, at) => row.classList.toggle("future", first + at >= past));
    list.children[past - first - 1]?.scrollIntoView({ block: "nearest" });
  }

  function choose() {
    const mentions = (/** @type {Happening} */ it) =>
      Object.values(it).join(" ").toLowerCase().includes(words);
    chosen = events.filter((it) => sorts.has(sortOf(it)) && mentions(it));
    show(now);
  }

  const boxes = ["Decisions", "Losses", "Shots", "Radio", "Crews"].map((sort) => {
    const change = () => {
      if (!sorts.delete(sort)) sorts.add(sort);
      choose();
    };
    return h("label", {}, h("input", { type: "checkbox", checked: sorts.has(sort), change }), sort);
  });
  const search = h("input", { type: "search", placeholder: "Find a name or a word", "aria-label": "Find" });
  search.addEventListener("input", () => {
    words = search.value.trim().toLowerCase();
    choose();
  });
  choose();
  return { element: h("div", {}, h("div", { class: "filters" }, boxes, search), list), show };
}
