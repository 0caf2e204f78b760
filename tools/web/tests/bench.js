// The figures of docs/console.md: a console on a run that hears 5,000 moving vehicles by DIS on loopback.

import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Desk, freeAddress, mapPoint, until } from "./desk.js";

const spread = (values) => {
  const sorted = values.toSorted((a, b) => a - b).map(Math.round);
  return `median ${sorted[sorted.length >> 1]} ms, worst ${sorted.at(-1)} ms`;
};

test("5,000 remote entities", async (t) => {
  const desk = new Desk(t);
  const address = await freeAddress();
  const columns = Array.from({ length: 50 }, (_, at) => {
    const [lat, lon] = [36.48 + 0.03 * (at % 7), -84.38 + 0.035 * Math.floor(at / 7)];
    return `<force side="neutral"><unit name="C${at}" at="${lat},${lon}" radius="1500 m"><platform type="BMP-2" count="100"/></unit></force>
      <opord id="O${at}" to="C${at}"><execution><move to="${lat + 0.02},${lon}"/></execution></opord>`;
  });
  desk.write("crowd.xml", `<scenario><terrain src="demo"/>${columns.join("")}</scenario>`);
  const run = await desk.serve(`demo --no-capture --listen ${address} --application 1`);
  await desk.serve(`run crowd.xml --no-capture --dis ${address} --listen 127.0.0.1:0 --application 2`);
  await until(async () => (await run.get("state")).entities.length >= 5020);

  const page = await desk.open(run.url);
  await page.mouse.move(...(await mapPoint(page, 0.5, 0.5)));
  await page.mouse.wheel(0, 300);
  await sleep(3000);
  // What is on the screen is oldest just before the next state is drawn.
  const { ages, frames } = await page.evaluate(async () => {
    const [asked, ages, frames, fetch] = [[], [], [], window.fetch];
    window.fetch = (url, options) => (
      url.includes("/state") && asked.push(performance.now()),
      fetch(url, options)
    );
    new MutationObserver(() => {
      const before = asked.at(-2);
      requestAnimationFrame(() => setTimeout(() => before && ages.push(performance.now() - before)));
    }).observe(document.querySelector(".clock"), { childList: true });
    for (const end = performance.now() + 20_000; performance.now() < end;) {
      const began = performance.now();
      await new Promise(requestAnimationFrame);
      frames.push(performance.now() - began);
    }
    return { ages, frames };
  });
  t.diagnostic(`the picture at its oldest: ${spread(ages)}; between frames: ${spread(frames)}`);
  t.diagnostic(`the exercise slipped by ${(await run.get("state")).slipped_s} s`);
});
