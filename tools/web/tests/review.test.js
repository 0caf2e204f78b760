import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import { Desk, HOSTILE, freeAddress, press, quoted, until } from "./desk.js";

async function review(desk, scenario, ...options) {
  desk.write("scenario.xml", scenario);
  const { status, log } = await desk.sortie(
    "run",
    "scenario.xml",
    "--out",
    "run",
    "--no-capture",
    ...options,
  );
  assert.equal(status, 0, log);
  assert.ok(statSync(desk.path("run/report.html")).size < 5e6);
  return desk.open(`file://${desk.path("run/report.html")}`, { offline: true });
}

async function exported(page, title) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, title)]);
  return readFileSync(await download.path(), "utf8");
}

test("a review opened from disk, with the network off, is scrubbed to a loss", async (t) => {
  const desk = new Desk(t);
  const page = await review(desk, await desk.demo("deep-attack"));
  const events = desk.read("run/events.jsonl").trim().split("\n").map(JSON.parse);
  const loss = events.find((it) => it.event === "destroyed");
  await page.getByText("✓ achieved").waitFor();
  await page.getByRole("tab", { name: "Timeline" }).click();
  const row = page.getByRole("button", { name: `${loss.entity} Destroyed` });
  const drawn = () =>
    page
      .locator("canvas.traffic")
      .evaluate((it) => new Promise((done) => requestAnimationFrame(() => done(it.toDataURL()))));
  const atStart = await drawn();
  await page.getByRole("slider").fill(String(Math.ceil(loss.time) - 1));
  assert.equal(await row.getAttribute("class"), "future");
  await page.getByRole("slider").press("ArrowRight");
  assert.equal(await row.getAttribute("class"), "");
  assert.notEqual(await drawn(), atStart);

  await page.getByRole("tab", { name: "Plan" }).click();
  assert.match(await page.getByRole("row", { name: /RED/ }).first().innerText(), /≈ \d\d:\d\d\s+\d\d:\d\d/);
  const rows = (await exported(page, "Tracks CSV")).split("\r\n").map((line) => line.split(","));
  const wreck = rows.find((it) => it[2] === `"${loss.entity}"` && it[10] === "1");
  assert.ok(
    Math.abs(wreck[0] - loss.time) <= 2 &&
      Math.abs(wreck[6] - loss.lat) < 1e-4 &&
      Math.abs(wreck[7] - loss.lon) < 1e-4,
  );
  const seen = rows.filter((it) => it[11] === "1").map((it) => Number(it[0]));
  assert.ok(Math.min(...seen) > 300 && seen.some((time) => Math.abs(time - loss.time) < 10));
});

test("a name that holds markup and a formula stays text in the review and in every export", async (t) => {
  const desk = new Desk(t);
  const name = quoted(HOSTILE);
  const page = await review(
    desk,
    `<scenario name="${name}"><terrain src="flat"/>
      <force side="friendly"><unit name="${name}" at="36.5,-84.5"><platform type="AH-64D"/></unit></force>
      <opord id="${name}" to="${name}"><execution><move to="36.51,-84.5"/></execution></opord></scenario>`,
  );
  assert.equal(await page.locator("h1").textContent(), HOSTILE);
  assert.equal(await page.locator("img").count(), 0);
  for (const title of ["Tracks CSV", "Events CSV"]) {
    const csv = await exported(page, title);
    assert.ok(csv.includes(`,"'${HOSTILE.replaceAll('"', '""')}/1",`));
    assert.doesNotMatch(csv, /,"?=/);
  }
  const read = (text) =>
    [
      ...new DOMParser().parseFromString(text, "text/xml").querySelectorAll("Placemark > name, parsererror"),
    ].map((it) => it.textContent);
  assert.deepEqual(await page.evaluate(read, await exported(page, "KML")), [
    `${HOSTILE.replaceAll("<", "‹").replaceAll(">", "›")}/1`,
  ]);
  const first = (await exported(page, "Tacview")).split("\n").find((line) => line.startsWith("1,"));
  assert.ok(first.split(/(?<!\\),/).includes(`CallSign=${HOSTILE.replace(",", "\\,")}/1`));
});

test("the review of a large run stays small, and says what it leaves out", async (t) => {
  const desk = new Desk(t);
  const page = await review(
    desk,
    `<scenario><terrain src="flat"/><force side="neutral">
      <unit name="CROWD" at="36.5,-84.5" radius="20 km"><platform type="infantry" count="7000"/></unit></force></scenario>`,
  );
  await page.getByText(/leaves out \d+ events and 2000 entities/).waitFor();
});

test("a long run's tracks are thinned, from end to end", async (t) => {
  const page = await review(
    new Desk(t),
    `<scenario><terrain src="flat"/><force side="neutral">
      <unit name="COLUMN" at="36.5,-84.5"><platform type="infantry" count="120"/></unit></force>
      <opord id="GO" to="COLUMN"><execution><move to="36.7,-84.5"/></execution></opord></scenario>`,
    "--duration=40min",
  );
  const rows = (await exported(page, "Tracks CSV")).split("\r\n");
  const times = rows.filter((row) => row.includes('"COLUMN/1"')).map((row) => parseInt(row));
  assert.ok(rows.length < 120_000, `${rows.length} rows`);
  assert.deepEqual(
    [times[0], times.at(-1), times.at(-2) - times.at(-3), times[101] - times[100]],
    [0, 2400, 4, 4],
  );
});

test("another simulator's marking stays text in the console and in the review", async (t) => {
  const [desk, address, marking] = [new Desk(t), await freeAddress(), "=1<img>"];
  desk.write(
    "theirs.xml",
    `<scenario><terrain src="flat"/><force side="opposing">
      <unit name="T" markings="${quoted(marking)}" at="36.5,-84.5"><platform type="T-72"/></unit></force></scenario>`,
  );
  desk.write("ours.xml", '<scenario><terrain src="flat"/></scenario>');
  const run = await desk.serve(`run ours.xml --listen ${address} --application 1 --speed 5`);
  await desk.serve(`run theirs.xml --dis ${address} --listen 127.0.0.1:0 --application 2`);
  const heard = await until(() => run.get("state").then((state) => state.entities.length && state.time));
  const page = await desk.open(run.url);
  await page.getByText("DIS: 1 entities").waitFor();
  await until(async () => {
    await page.getByRole("application").click();
    return page.getByRole("heading", { name: `${marking} · like T-72` }).isVisible();
  });
  await until(async () => (await run.get("state")).time > heard + 3);
  await page.goto(`${run.url}review`);
  assert.match(await exported(page, "Tracks CSV"), /,"'=1<img>","","opposing",/);
});
