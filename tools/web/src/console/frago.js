// Writing a frago, and sending a file of orders.

import { button, fill, h, labelled } from "sortie/common/dom.js";
import { ask, attempt } from "sortie/served/api.js";
import { taskList } from "sortie/served/tasks.js";
import { add, parse, serialise, set } from "sortie/served/xml.js";

/** @param {string} name @param {string | File} body */
async function send(name, body) {
  const { repeated, why, notes } = await ask("orders", { query: { name }, body });
  return [repeated ? why : `${name} is sent`, ...notes].join("\n");
}

export function fileSender() {
  const input = h("input", { type: "file" });
  input.addEventListener("change", async () => {
    for (const file of input.files ?? []) await attempt(() => send(file.name, file));
    input.value = "";
  });
  return labelled("Send a file", input);
}

/**
 * @param {string} order @param {Pick<import("sortie/served/fields.js").Context, "names" | "chart">} surroundings
 * @param {() => void} close
 */
export function fragoForm(order, surroundings, close) {
  const tree = parse("<frago/>");
  const [frago, tasks] = [tree.documentElement, h("div")];
  set(frago, "order", order);
  add(frago, "attack-by-fire");
  add(frago, "return");
  /** @type {import("sortie/served/fields.js").Context} */
  const context = {
    ...surroundings,
    problems: () => null,
    edit(change, reshapes) {
      change();
      if (reshapes) fill(tasks, taskList(frago, context));
    },
  };
  fill(tasks, taskList(frago, context));
  const submit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const id = `F-${Date.now().toString(36).slice(-6).toUpperCase()}`;
    set(frago, "id", id);
    return attempt(() => send(id, serialise(tree)).then((words) => (close(), words)));
  };
  return h(
    "form",
    { submit },
    h("h3", {}, `Frago to ${order}`),
    h("p", { class: "quiet" }, "These tasks replace the ones that remain."),
    tasks,
    h("div", { class: "row" }, h("button", { class: "primary" }, "Send frago"), button("Cancel", close)),
  );
}
