import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { Desk, HOSTILE, mapPoint, press, until } from "./desk.js";

async function edit(desk) {
  const editor = await desk.serve("edit scenario.xml --no-capture");
  const page = await desk.open(editor.url);
  const save = async () => {
    await press(page, "Save");
    await page.getByText("• Saved").waitFor();
  };
  const enter = async (label, text) => {
    await page.getByLabel(label, { exact: true }).first().fill(text);
    await page.keyboard.press("Enter");
  };
  return { editor, page, save, enter };
}

/** Places something from the keyboard, and waits for its name in the list. */
async function type(page, tool, where, name) {
  await page.getByRole("button", { name: tool, exact: true }).press("Enter");
  await page.keyboard.type(`${where}\n`);
  await page.getByRole("button", { name }).waitFor();
}

async function flyToTheEnd(page, editor) {
  await press(page, "Run");
  await page.waitForURL(/console/);
  await page.getByLabel("Speed", { exact: true }).selectOption("max");
  await until(async () => (await editor.get("orders")).orders[0].stage === "over");
  await page.getByText("✓ achieved").first().waitFor();
  await press(page, "End run");
  await page.getByText("✕ Ended").waitFor();
  // A request that comes only after the end is answered too.
  assert.equal((await editor.call("orders", { signal: AbortSignal.timeout(60_000) })).status, 410);
}

test("from a blank map to an achieved attack in 25 clicks and entries", async (t) => {
  const desk = new Desk(t);
  const { editor, page, save } = await edit(desk);
  let clicks = 0;
  await page.exposeFunction("count", () => clicks++);
  await page.evaluate(() => addEventListener("pointerdown", () => window.count(), true));
  const place = async (tool, name, ...points) => {
    await press(page, tool);
    for (const point of points) await page.mouse.click(...(await mapPoint(page, ...point)));
    await page.getByRole("button", { name }).waitFor();
  };
  await place("Attack helicopters", /^A CO/, [0.2, 0.2]);
  await place("Enemy tanks", /^TANK CO/, [0.75, 0.5]);
  await place("Engagement area", /^HORNET/, [0.75, 0.5]);
  await place("Route", /^RED/, [0.25, 0.22], [0.4, 0.25], [0.55, 0.33], [0.55, 0.33]);
  await press(page, "Attack");
  await press(page, "Preview");
  await page.getByText(/fly RED/).waitFor();
  await save();
  assert.equal((await desk.sortie("check", "scenario.xml")).status, 0);
  await flyToTheEnd(page, editor);
  assert.equal(JSON.parse(desk.read("runs/scenario-1/summary.json")).orders[0].outcome, "achieved");
  // The console is another page, where choosing the speed is one more.
  t.diagnostic(`${clicks + 1} clicks`);
  assert.ok(clicks + 1 <= 25);
});

test("a lift is built from the keyboard alone, and flown", async (t) => {
  const desk = new Desk(t);
  const { editor, page } = await edit(desk);
  await type(page, "Transports", "36.7033,-84.3708", /^HMM/);
  await type(page, "Troops", `36°39'39"N 84°21'42"W`, /^K CO/);
  await page.getByLabel("Type").focus();
  await page.keyboard.press("Tab");
  await page.keyboard.type("24\t");
  await type(page, "Attack helicopters", "36.7058,-84.4050", /^A CO/);
  await type(page, "Landing zone", "36.6142,-84.1658", /^HAWK/);
  await page.getByRole("button", { name: "Lift", exact: true }).press("Enter");
  await flyToTheEnd(page, editor);
  const { units } = JSON.parse(desk.read("runs/scenario-1/summary.json"));
  assert.equal(units.find((it) => it.name === "HMM").troops_delivered, 24);
});

test("a survey takes each point on the map for a target", async (t) => {
  const desk = new Desk(t);
  const { editor, page } = await edit(desk);
  await type(page, "UAVs", "36.69,-84.37", /^UAV friendly/);
  await type(page, "Point", "36.66,-84.33", /^ALPHA/);
  await type(page, "Point", "36.68,-84.31", /^DELTA/);
  await press(page, "Survey");
  await flyToTheEnd(page, editor);
  assert.match(desk.read("runs/scenario-1/events.jsonl"), /They serve 2 of the 2 targets/);
});

test("mistakes show where they are, and dragging, renaming and undoing reach the file", async (t) => {
  const desk = new Desk(t);
  desk.write("scenario.xml", await desk.demo("deep-attack"));
  const { page, save, enter } = await edit(desk);
  await page.getByRole("button", { name: /^BN-1/ }).click();
  await enter("Into", "HORNETT");
  await page
    .getByRole("group", { name: "2. Attack by fire" })
    .getByRole("alert")
    .getByText(/HORNETT/)
    .waitFor();
  await press(page, "Undo");
  await page.getByText("✓ No mistakes").waitFor();

  await page.getByRole("button", { name: /^HORNET/ }).click();
  await enter("Name", HOSTILE);
  await page.getByRole("button", { name: HOSTILE }).waitFor();
  await press(page, "MGRS");
  await press(page, "Closed area");
  await page.mouse.click(...(await mapPoint(page, 0.2, 0.8)));
  await page.getByRole("button", { name: /^TOWN/ }).waitFor();
  const at = () => page.getByLabel("At", { exact: true }).inputValue();
  const before = await at();
  assert.match(before, /^16S [A-Z]{2} \d{5} \d{5}$/);
  await save();
  await page.mouse.move(...(await mapPoint(page, 0.21, 0.81)));
  await page.mouse.down();
  await page.mouse.move(...(await mapPoint(page, 0.3, 0.81)), { steps: 4 });
  await page.mouse.up();
  await until(async () => (await at()) !== before);
  await save();
  assert.ok(desk.read("scenario.xml").includes(`at="${await at()}" radius="1200 m"`));
  const { status, out } = await desk.sortie("check", "scenario.xml");
  assert.deepEqual([status, out.includes(HOSTILE), out.includes("HORNET into")], [0, true, false]);
});

test("saving keeps what is not understood, a reload loses nothing, and a change on disk is noticed", async (t) => {
  const desk = new Desk(t);
  const original = (await desk.demo("deep-attack")).replace(
    "<signal",
    '<later-addition a="1"><!-- why --></later-addition>\n    <signal',
  );
  desk.write("scenario.xml", original);
  const { page, save, enter } = await edit(desk);
  await enter("Name", "Renamed");
  await page.reload();
  await page.getByText("• Not saved").waitFor();
  await save();
  assert.equal(desk.read("scenario.xml"), original.replace("Deep attack", "Renamed"));
  assert.deepEqual(readdirSync(desk.folder), ["scenario.xml"]);

  desk.write("scenario.xml", original);
  await enter("Name", "Mine");
  await press(page, "Save");
  await page.getByText("✕ Not done").waitFor();
  assert.equal(desk.read("scenario.xml"), original);
  await press(page, "Save mine over it");
  await until(() => desk.read("scenario.xml").includes('name="Mine"'));
});
