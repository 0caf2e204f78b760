// Each order, what can be done with it now, and whatever needs the operator.

import { backbrief, badge, button, clock, h, outcomeBadge } from "sortie/common/dom.js";

/** @typedef {(command: string, target: string) => void} Command */

const MOST_CARDS = 100;
const MOST_FLAGS = 4;

/** @param {OrderState} order @param {State} state */
const hasCeased = (order, state) => state.units.some((unit) => unit.name === order.unit && unit.ceased_fire);

/** How it stands, whether that waits for the operator, and the commands that suit. @param {OrderState} order @param {State} state @returns {[string, boolean, string[]]} */
function standing(order, state) {
  if (hasCeased(order, state))
    return ["ceased fire", true, order.stage === "under-way" ? ["Continue", "Recall"] : ["Continue"]];
  if (order.stage === "awaits-approval") return ["awaits approval", true, ["Approve", "Reject"]];
  if (order.stage === "awaits-release") return ["awaits release", true, ["Release"]];
  if (order.stage !== "under-way") return [order.stage, false, []];
  if (order.held_until)
    return [`holds until ${clock(order.held_until)}`, true, ["Continue", "Cease fire", "Recall"]];
  return ["under way", false, ["Hold", "Cease fire", "Recall"]];
}

/** @param {string[]} titles @param {OrderState} order @param {Command} command */
const buttons = (titles, order, command) =>
  titles.map((title) => button(title, () => command(title.toLowerCase().replace(" ", "-"), order.source)));

/** @param {OrderState[]} orders @param {State} state @param {Command} command @param {(order: string) => void} amend */
export function orderCards(orders, state, command, amend) {
  const openFirst = orders.toSorted((a, b) => Number(a.stage === "over") - Number(b.stage === "over"));
  const cards = openFirst.slice(0, MOST_CARDS).map((order) => {
    const [words, isWaiting, commands] = standing(order, state);
    const isConcluded = order.outcome && order.outcome !== "unfinished";
    return h(
      "div",
      { class: "card", role: "group", "aria-label": order.id },
      h(
        "h3",
        {},
        `${order.id} to ${order.unit}`,
        words !== "over" && badge(isWaiting ? "warn" : "plain", words),
      ),
      isConcluded && h("p", {}, outcomeBadge(order.outcome), ` ${order.reason}`),
      order.plan &&
        order.stage !== "under-way" &&
        h("details", {}, h("summary", {}, "The backbrief"), backbrief(order.plan.text)),
      h(
        "div",
        { class: "row" },
        buttons(commands, order, command),
        button("Frago", () => amend(order.source)),
      ),
    );
  });
  return cards.length ? cards : [h("p", { class: "quiet" }, "There are no orders yet.")];
}

/** @param {OrderState[]} orders @param {State} state @param {Command} command @param {Set<string>} dismissed @param {() => void} dismiss */
export function flags(orders, state, command, dismissed, dismiss) {
  const flag = (/** @type {string} */ words, /** @type {Node[]} */ actions) =>
    h("div", { class: "notice" }, badge("warn", "Attend"), words, actions);
  const waiting = orders.flatMap((order) => {
    const [words, isWaiting, commands] = standing(order, state);
    return isWaiting ? flag(`${order.unit}, ${order.id}: ${words}`, buttons(commands, order, command)) : [];
  });
  const troubles = [
    ...orders
      .filter((it) => it.outcome === "unachievable")
      .map((it) => `${it.unit} cannot achieve ${it.id}: ${it.reason}`),
    ...state.notices,
    ...(state.slipped_s > 0 ? ["This machine has not kept up with the speed that was asked for"] : []),
  ];
  const told = troubles
    .filter((words) => !dismissed.has(words))
    .map((words) => flag(words, [button("Dismiss", () => dismissed.add(words) && dismiss())]));
  return [...waiting, ...told].slice(0, MOST_FLAGS);
}

/** @param {State["links"][number]} link @param {boolean} isHearing */
export function linkHealth(link, isHearing) {
  const faults = ["unsent", "dropped", "faulty", "clashing"]
    .filter((it) => link[it])
    .map((it) => `, ${link[it]} ${it}`);
  const hearing = isHearing ? `${link.entities} entities` : "hears nothing";
  return badge(faults.length || !isHearing ? "warn" : "good", `${link.kind}: ${hearing}${faults.join("")}`);
}
