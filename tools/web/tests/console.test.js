import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { test } from "node:test";
import { Desk, HOSTILE, mapPoint, press, until } from "./desk.js";

async function fly(desk, speed, change = (text) => text) {
  desk.write("scenario.xml", change(await desk.demo("deep-attack")));
  const run = await desk.serve(`run scenario.xml --out run --no-capture --speed ${speed}`);
  const time = async () => (await run.get("state")).time;
  const after = async (seconds) => {
    const due = (await time()) + seconds;
    await until(async () => (await time()) >= due);
  };
  const send = (...words) => desk.sortie("send", ...words, "--to", run.url);
  return { ...run, after, send, leader: () => run.get("entity?name=A CO/1") };
}

test("the operator approves, releases and retasks a company in flight, and acts as umpire", async (t) => {
  const desk = new Desk(t);
  const run = await fly(desk, 10, (text) =>
    text
      .replace('start="now"', 'start="on-order" approval="required"')
      .replace("<overlay>", '<overlay><point name="ELSEWHERE" at="36.70,-84.33"/>'),
  );
  const page = await desk.open(run.url);
  await page.getByText("A CO, BN-1: awaits approval").waitFor();
  await press(page, "Approve");
  await press(page, "Release");
  await until(async () => (await run.leader()).speed_mps > 20);
  await press(page, "Pause");
  await page.getByText("! Paused").waitFor();
  await page.getByRole("button", { name: /^A CO/ }).click();
  await page.getByText("it is part of the plan for BN-1").waitFor();

  await page.getByRole("tab", { name: "Orders" }).click();
  await press(page, "Frago");
  await press(page.getByRole("group", { name: "1. Attack by fire" }), "Remove");
  await press(page, "Add task");
  await page.getByRole("combobox", { name: "To", exact: true }).fill("NOWHERE");
  await press(page, "Send frago");
  await page
    .getByRole("status")
    .getByText(/NOWHERE/)
    .waitFor();
  await page.getByRole("combobox", { name: "To", exact: true }).fill("ELSEWHERE");
  await press(page, "Send frago");
  await press(page, "Play");
  assert.match((await run.event((it) => it.event === "plan-repaired")).text, /ELSEWHERE/);

  await page.getByRole("tab", { name: "Umpire" }).click();
  await page.getByLabel("Action").selectOption("add");
  await page.getByLabel("Name").fill(HOSTILE);
  await page.getByLabel("Side").selectOption("neutral");
  await page.getByLabel("Type").selectOption("infantry");
  await press(page, "Pick on the map: at");
  await page.mouse.click(...(await mapPoint(page, 0.5, 0.6)));
  await until(() => page.getByLabel("At", { exact: true }).inputValue());
  await press(page, "Apply");
  await page.getByRole("button", { name: HOSTILE }).click();
  await page.getByLabel("Action").selectOption("kill");
  await press(page, "Apply");
  await page.getByRole("button", { name: `${HOSTILE} 3 of 4` }).waitFor();
  assert.equal(await page.locator("img").count(), 0);

  await page.getByLabel("Speed", { exact: true }).selectOption("max");
  await run.event((it) => it.event === "order-ended");
  await press(page, "End run");
  assert.deepEqual(await run.ended, [0, null]);
  assert.equal(JSON.parse(desk.read("run/summary.json")).orders[0].outcome, "achieved");
  assert.doesNotMatch(desk.read("run/events.jsonl"), /"fired"/);
});

test("a company holds, continues, ceases fire and is recalled", async (t) => {
  const desk = new Desk(t);
  const run = await fly(desk, 100);
  const tell = async (...words) => assert.equal((await run.send(...words)).status, 0);
  await until(async () => (await run.leader()).speed_mps > 20);
  await run.command("speed", { factor: "5" });
  await tell("--hold", "a co");
  await run.command("speed", { factor: "100" });
  await run.after(90);
  const held = await run.leader();
  await run.after(120);
  const later = await run.leader();
  assert.ok(
    Math.hypot(later.at[0] - held.at[0], later.at[1] - held.at[1]) < 0.002,
    JSON.stringify([held, later]),
  );
  await tell("--continue", "BN-1");
  assert.equal((await run.send("--continue", "BN-1")).status, 1);

  await run.event((it) => it.event === "team-operator-started" && /CAIRO/.test(it.operator));
  await run.command("speed", { factor: "20" });
  await run.event((it) => it.event === "fired" && it.entity.startsWith("A CO"));
  await run.command("cease-fire", { target: "BN-1" });
  await run.command("speed", { factor: "100" });
  await run.after(120);
  await tell("--recall", "BN-1");
  await run.command("speed", { factor: "max" });
  await until(async () => (await run.get("orders")).orders[0].stage === "over");
  await run.command("stop");
  await run.ended;
  const events = desk.read("run/events.jsonl").trim().split("\n").map(JSON.parse);
  const since = events.slice(events.findIndex((it) => it.event === "cease-fire"));
  assert.ok(!since.some((it) => it.event === "fired" && it.entity.startsWith("A CO")));
  const landings = since.filter(
    (it) => it.event === "landed" && Math.hypot(it.lat - 36.69, it.lon + 84.37) < 0.01,
  );
  assert.equal(landings.length, 8 - JSON.parse(desk.read("run/summary.json")).units[0].lost);
});

test("send prints the answer, ignores a repeated id, and fails on a refusal", async (t) => {
  const desk = new Desk(t);
  const run = await fly(desk, 10, (text) =>
    text.replace(/<opord[^]*<\/opord>/, "").replace('"HORNET"', '"36.598,-84.160"'),
  );
  const send = (id, task) => {
    desk.write("order.xml", `<opord id="${id}" to="A CO"><execution>${task}</execution></opord>`);
    return run.send("order.xml");
  };
  const mistaken = await send("BN-1", '<move route="REDD"/>');
  assert.deepEqual([mistaken.status, /order.xml:1: .*REDD/.test(mistaken.log)], [2, true]);
  const refused = await send("BN-1", '<unsupported name="breach"/>');
  assert.deepEqual([refused.status, /A CO cannot do BN-1: refused/.test(refused.log)], [1, true]);
  assert.match((await send("BN-2", '<move to="36.66,-84.30"/>')).out, /^A CO on BN-2:\nWho: /);
  assert.match((await send("bn-2", '<move to="36.60,-84.30"/>')).out, /is ignored/);
  assert.equal((await run.get("orders")).orders.length, 2);
  assert.equal((await run.send("--recall", "B CO")).status, 2);
});

test("browsers that never read do not hold up the exercise", async (t) => {
  const desk = new Desk(t);
  const run = await fly(desk, 50);
  const { port, host } = new URL(run.url);
  for (const request of [
    ...Array(20).fill(`GET / HTTP/1.1\r\nhost: ${host}\r\n\r\n`.repeat(10)),
    "GET /api/sta",
  ]) {
    const socket = connect(port, "127.0.0.1").on("error", () => {});
    await once(socket, "connect");
    socket.pause().write(request);
    desk.endings.push(() => socket.destroy());
  }
  await run.after(60);
  await run.command("stop");
  assert.deepEqual(await run.ended, [0, null]);
});
