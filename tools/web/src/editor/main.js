// The exercise editor.

import { Chart, unproject } from "sortie/common/chart.js";
import { backbrief, badge, button, fill, h, header, spoken, tabs } from "sortie/common/dom.js";
import { measureLayer, planMeasures } from "sortie/common/measures.js";
import { flies } from "sortie/common/symbols.js";
import { Board } from "sortie/editor/board.js";
import { Draft } from "sortie/editor/draft.js";
import { form } from "sortie/editor/forms.js";
import { faultWords, outline } from "sortie/editor/outline.js";
import { MEASURES, Scenario, UNITS, nameOf } from "sortie/editor/scenario.js";
import { sight } from "sortie/editor/sight.js";
import { Refusal, answers, ask, attempt, pageAt } from "sortie/served/api.js";
import { add, is, isSameName, items, parse, serialise } from "sortie/served/xml.js";

/** The heights from which a helicopter that has unmasked, and a vehicle, look. */
const [UNMASKED_M, TURRET_M] = [50, 3];

const file = await ask("edit/file");
const draft = new Draft(file);
/** @type {Verdict} */
let verdict = {
  problems: [],
  notes: [],
  places: {},
  metres: {},
  measures: [],
  platforms: null,
  version: file.version,
};
/** @type {import("sortie/editor/outline.js").Fault[]} */
let faults = [];
/** @type {Plan[]} */
let plans = [];
let selected = /** @type {Element} */ (draft.root);
/** The unit or the measure that is being placed. */
let tool = "";
/** Where the form shows each element's mistakes. @type {Map<Element, HTMLElement>} */
const slots = new Map();

const scenario = () => new Scenario(draft.root, verdict, verdict.platforms ?? file.platforms);
const chart = new Chart(
  file.bounds ?? [
    [0, 0],
    [0.3, 0.3],
  ],
);
const [look, showOthers] = [sight(chart), measureLayer(chart)];
const board = new Board(chart, {
  edit: (change) => edit(change, true),
  choose: (element) => choose(element ?? draft.root),
});
const [list, details, mistakes, backbriefs, guide, clash, status] = ["list", "", "", "", "", "", "row"].map(
  (name) => h("div", { class: name }),
);
const panels = tabs({ Details: details, Mistakes: mistakes, Backbrief: backbriefs });
const showsSight = h("input", { type: "checkbox", change: () => draw() });
const byCorners = h("input", { type: "checkbox" });
const undo = button("Undo", () => travel(draft.past, draft.future));
const redo = button("Redo", () => travel(draft.future, draft.past));

/** @param {() => void} change @param {boolean} [reshapes] */
function edit(change, reshapes) {
  draft.edit(change);
  plans = [];
  fill(
    backbriefs,
    h("p", { class: "quiet" }, "Preview shows each commander's plan here, and its route on the map."),
  );
  if (reshapes) drawForm();
  draw();
  return check();
}

/** @param {string[]} from @param {string[]} to */
function travel(from, to) {
  const name = nameOf(selected);
  draft.travel(from, to);
  selected =
    draft.elements.find((it) => it.localName === selected.localName && nameOf(it) === name) ?? draft.root;
  edit(() => {}, true);
}

/** @param {Element} element */
function choose(element) {
  selected = element;
  panels.show("Details");
  scenario()
    .points(element)
    .slice(0, 1)
    .forEach((place) => chart.reveal(place));
  drawForm();
  draw();
}

/** Makes something, and selects it. @param {(scenario: Scenario) => Element} make */
function create(make) {
  edit(() => (selected = make(scenario())));
  choose(selected);
}

async function check() {
  const [body, elements] = [draft.text, draft.elements];
  const answer = await ask("edit/check", { body }).catch((/** @type {Refusal} */ { message }) => ({
    ...verdict,
    problems: [{ element: null, cause: message, cure: "" }],
  }));
  if (body !== draft.text) return;
  verdict = answer;
  faults = [...verdict.problems, ...verdict.notes].map((it, at) => ({
    ...it,
    element: elements[it.element ?? 0],
    isNote: at >= verdict.problems.length,
  }));
  draw();
}

function drawForm() {
  if (!draft.root.contains(selected)) selected = draft.root;
  const controls = () => [...details.querySelectorAll("input, select, button")];
  const focused = controls().findIndex((it) => it === document.activeElement);
  slots.clear();
  const problems = (/** @type {Element} */ element) =>
    slots.set(element, h("div", { role: "alert" })).get(element) ?? null;
  const discard = () => edit(() => scenario().remove(selected), true);
  fill(
    details,
    form(selected, { scenario, chart, edit, problems, names: (sort) => scenario().names(sort) }),
    selected !== draft.root && h("p", {}, button("Delete", discard, { class: "bad" })),
  );
  /** @type {HTMLElement | undefined} */ (controls()[focused])?.focus();
}

function draw() {
  const now = scenario();
  board.show(now, selected);
  const isDrawn = (/** @type {Measure} */ measure) =>
    now.measures.some((it) => isSameName(nameOf(it), measure.name));
  showOthers([
    ...(verdict.problems.length ? [] : verdict.measures.filter((it) => !isDrawn(it))),
    ...plans.flatMap(planMeasures),
  ]);
  const focused = [...list.children].findIndex((it) => it === document.activeElement);
  fill(list, outline(now, selected, faults, choose));
  /** @type {HTMLElement | undefined} */ (list.children[focused])?.focus();
  drawFaults([...now.units, ...now.measures, ...now.orders]);
  drawStatus();
  const at = now.place(nameOf(selected)) ?? now.points(selected)[0];
  const isAloft =
    is(selected, "battle-position", "holding-area") || [now.platform(selected)].some((it) => it && flies(it));
  look(showsSight.checked && at ? { at, heightM: isAloft ? UNMASKED_M : TURRET_M } : undefined);
}

/** Each beside the nearest thing that has a form. @param {Element[]} things */
function drawFaults(things) {
  const tone = (/** @type {{isNote: boolean}} */ it) => `problem ${it.isNote ? "warn" : "bad"}`;
  const ownerOf = (/** @type {Element} */ element) =>
    things.findLast((it) => it === element) ?? things.find((it) => it.contains(element)) ?? draft.root;
  const slotOf = (/** @type {Element} */ element) => [...slots.keys()].findLast((it) => it.contains(element));
  for (const [element, slot] of slots) {
    const own = faults.filter((it) => ownerOf(it.element) === selected && slotOf(it.element) === element);
    fill(
      slot,
      own.map((it) => h("div", { class: tone(it) }, faultWords(it))),
    );
  }
  const rows = faults.map((it) =>
    h("button", { class: tone(it), click: () => choose(ownerOf(it.element)) }, faultWords(it)),
  );
  fill(mistakes, rows.length ? rows : h("p", { class: "quiet" }, "There are none."));
}

function drawStatus() {
  const count = verdict.problems.length;
  fill(
    status,
    badge("plain", draft.isChanged || !draft.version ? "Not saved" : "Saved"),
    count ? badge("bad", count === 1 ? "1 mistake" : `${count} mistakes`) : badge("good", "No mistakes"),
  );
  [undo.disabled, redo.disabled] = [!draft.past.length, !draft.future.length];
  const reopen = () => attempt(() => draft.reopen().then(() => edit(() => {}, true)));
  const choices = [
    button("Take the file's", reopen),
    button("Save mine over it", () => save(verdict.version)),
  ];
  fill(
    clash,
    verdict.version !== draft.version &&
      h("div", { class: "notice" }, badge("warn", "Attend"), "The file has changed on disk.", choices),
  );
}

/** @param {string} [version] */
const save = (version) => attempt(() => draft.save(version).finally(check));

/** @param {string} chosen A unit's preset, a measure's kind, or nothing. */
function take(chosen) {
  tool = chosen === tool ? "" : chosen;
  palette.forEach((it) => it.setAttribute("aria-pressed", String(it.value === tool)));
  const [kind, isUnit] = [tool, tool in UNITS];
  const hasCorners = byCorners.checked && !isUnit && MEASURES[kind]?.[2];
  const shape = ["route", "line"].includes(kind) ? "LineString" : hasCorners ? "Polygon" : "Point";
  const place = (/** @type {Place[]} */ points) => {
    take("");
    create((scenario) => (isUnit ? scenario.addUnit(kind, points[0]) : scenario.addMeasure(kind, points)));
  };
  board.draw(kind ? shape : undefined, place);
  const typed = h("input", {
    "aria-label": "Place",
    placeholder: shape === "Point" ? "or type a place" : "or type places, with ;",
    size: 24,
  });
  const submit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    attempt(() => readPlaces(typed.value).then(place));
  };
  const words = shape === "Point" ? "click the map" : "click each point, and the last again";
  fill(
    guide,
    kind &&
      h(
        "form",
        { class: "notice", submit },
        `${spoken(kind)}: ${words}`,
        typed,
        button("Cancel", () => take("")),
      ),
  );
  typed.focus();
}

/** In any spelling that Sortie reads. @param {string} text */
async function readPlaces(text) {
  const tree = parse("<scenario/>");
  add(tree.documentElement, "point", { at: text });
  const known = new Scenario(draft.root, await ask("edit/check", { body: serialise(tree) }), []);
  const places = items(text).map((item) => known.place(item));
  if (!places.length || places.includes(undefined))
    throw new Refusal("Write a place as 36.6,-84.2, in MGRS, or by its name.", 400);
  return /** @type {Place[]} */ (places);
}

/** @param {(body: string) => Promise<void>} work */
const whenSound = (work) =>
  attempt(async () => {
    await check();
    return verdict.problems.length ? panels.show("Mistakes") : work(draft.text);
  });

/** @param {string} body */
async function preview(body) {
  /** @type {{text: string, plans: Plan[]}[]} */
  const answer = await ask("edit/plan", { body });
  plans = answer.flatMap((it) => it.plans);
  fill(
    backbriefs,
    answer.length
      ? answer.map(({ text }) => h("div", { class: "card" }, backbrief(text)))
      : h("p", {}, "There are no orders yet."),
  );
  panels.show("Backbrief");
  draw();
}

const run = (/** @type {string} */ body) =>
  ask("edit/run", { body }).then(() => location.assign(pageAt("/console")));

const tools = (/** @type {string[]} */ names) =>
  names.map((value) => button(spoken(value), () => take(value), { value, "aria-pressed": "false" }));
const [unitTools, measureTools] = [tools(Object.keys(UNITS)), tools(Object.keys(MEASURES).slice(0, -1))];
const palette = [...unitTools, ...measureTools];
const missions = /** @type {const} */ (["Attack", "Lift", "Survey"]).map((it) =>
  button(it, () => create((scenario) => scenario.addOrder(it)), { class: "grow" }),
);
const running = h("a", { class: "button", href: pageAt("/console"), hidden: true }, "Console");

const name = file.path.split("/").at(-1);
document.title = `${name} · Sortie editor`;
document.body.append(
  header(
    "Editor",
    h("h1", { title: file.path }, name),
    status,
    h("span", { class: "grow" }),
    undo,
    redo,
    button("Save", () => save()),
    running,
    button("Preview", () => whenSound(preview)),
    button("Run", () => whenSound(run), { class: "primary play" }),
  ),
  h(
    "main",
    {},
    h(
      "aside",
      { "aria-label": "Tools and contents" },
      h(
        "div",
        { class: "scroll" },
        h("h2", {}, "1. Place units"),
        h("div", { class: "palette" }, unitTools),
        h("h2", {}, "2. Draw"),
        h("div", { class: "palette" }, measureTools),
        h(
          "p",
          { class: "row" },
          h("label", {}, byCorners, "By corners"),
          h("label", {}, showsSight, "Sight and cover"),
        ),
        h("h2", {}, "3. Give an order"),
        h("div", { class: "row" }, missions),
        list,
      ),
    ),
    h("div", { class: "stage" }, h("div", { class: "notices" }, guide, clash, answers), chart.element),
    h("aside", {}, panels.element),
  ),
);
chart.map.on(
  "pointermove",
  ({ coordinate }) => tool === "battle-position" && look({ at: unproject(coordinate), heightM: UNMASKED_M }),
);
/** What is being typed counts, though its field has not been left. */
const takeTyping = () => details.querySelector("input:focus")?.dispatchEvent(new Event("change"));
addEventListener("keydown", (event) => {
  const [isCommand, letter] = [event.ctrlKey || event.metaKey, event.key.toLowerCase()];
  if (event.key === "Escape") take("");
  if (!isCommand) return;
  if (letter === "s") {
    event.preventDefault();
    takeTyping();
    save();
  } else if ("zy".includes(letter) && !(event.target instanceof HTMLInputElement))
    (letter === "y" || event.shiftKey ? redo : undo).click();
});
addEventListener("focus", check);
addEventListener("beforeunload", (event) => {
  takeTyping();
  if (draft.isAtRisk) event.preventDefault();
});
ask("scenario").then(
  () => (running.hidden = false),
  () => {},
);

await edit(() => {}, true);
const first = scenario();
const places = [...first.units, ...first.measures].flatMap((it) => first.points(it));
if (places.length > 1)
  chart.bounds = [Math.min, Math.max].map(
    (end) =>
      /** @type {Place} */ (
        [0, 1].map((axis) => places.reduce((most, it) => end(most, it[axis]), places[0][axis]))
      ),
  );
chart.followRelief((query) => ask("edit/relief", { query }));
chart.fit(places.length > 1 ? 90 : 10);
