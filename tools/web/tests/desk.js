// A folder, the binary and a browser, which all end with the test.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

export const SORTIE = resolve(process.env.SORTIE ?? "../../target/debug/sortie");
const PATIENCE_MS = 90_000;
const QUIET = "gpu quic background-networking component-update sync"
  .split(" ")
  .map((it) => `--disable-${it}`);

/** A name that would do harm in a page, in XML, in ACMI and in a spreadsheet. */
export const HOSTILE = `=1+1,"</script><img src=x onerror=alert(1)>`;
export const quoted = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");

let browser;
after(async () => (await browser)?.close());

function launch() {
  const folders = process.env.PATH.split(delimiter);
  const executablePath = process.env.CHROMIUM ?? folders.map((it) => join(it, "chromium")).find(existsSync);
  return chromium.launch({ executablePath, args: QUIET });
}

/** Its first answer that is true. */
export async function until(question) {
  for (const began = Date.now(); Date.now() - began < PATIENCE_MS; await sleep(50)) {
    const answer = await question();
    if (answer) return answer;
  }
  assert.fail(`it never came true: ${question}`);
}

/** For DIS, on loopback. */
export async function freeAddress() {
  const probe = createSocket("udp4").bind(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  probe.close();
  return `127.0.0.1:${port}`;
}

export class Desk {
  constructor(test) {
    this.test = test;
    this.folder = mkdtempSync(join(tmpdir(), "sortie-"));
    this.endings = [() => rmSync(this.folder, { recursive: true })];
    this.faults = [];
    test.after(async () => {
      for (const end of this.endings.toReversed()) await end();
      assert.deepEqual(this.faults, []);
    });
  }

  path = (name) => join(this.folder, name);
  read = (name) => readFileSync(this.path(name), "utf8");
  write = (name, text) => writeFileSync(this.path(name), text);

  /** Runs it to its end. */
  sortie(...words) {
    return new Promise((done) =>
      execFile(SORTIE, words, { cwd: this.folder, timeout: PATIENCE_MS }, (error, out, log) =>
        done({ status: error ? error.code : 0, out, log }),
      ),
    );
  }

  async demo(name) {
    return (await this.sortie("demo", name, "--print")).out;
  }

  /** Starts it, and waits for its address. */
  async serve(words, env = {}) {
    const options = {
      cwd: this.folder,
      env: { ...process.env, ...env },
      stdio: ["ignore", "ignore", "pipe"],
    };
    const child = spawn(SORTIE, [...words.split(" "), "--web", "127.0.0.1:0"], options);
    const ended = once(child, "exit");
    this.endings.push(() => child.kill("SIGKILL") && ended);
    let log = "";
    child.stderr.on("data", (text) => (log += text));
    const [url] = await until(() => log.match(/http:\S+(?=\n)/) ?? assert.equal(child.exitCode, null, log));
    const call = (path, options) => fetch(new URL(`/api/${path}`, url), options);
    const get = async (path) => (await call(path)).json();
    const headers = { "content-type": "application/json" };
    const command = (command, more) =>
      call("command", { method: "POST", headers, body: JSON.stringify({ command, ...more }) });
    const event = (suits) => until(async () => (await get("events")).events.find(suits));
    return { url, call, get, command, event, ended, log: () => log };
  }

  /** Any error in the page, any alert and any request to elsewhere fails the test. */
  async open(url, options) {
    const context = await (
      await (browser ??= launch())
    ).newContext({ viewport: { width: 1366, height: 768 }, ...options });
    this.endings.push(() => context.close());
    const page = await context.newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => this.faults.push(error.stack));
    page.on(
      "dialog",
      (dialog) => (dialog.type() === "alert" && this.faults.push("an alert"), dialog.accept()),
    );
    page.on(
      "request",
      (it) =>
        /^http/.test(it.url()) && !it.url().startsWith(new URL(url).origin) && this.faults.push(it.url()),
    );
    await page.goto(url);
    await page.getByRole("application", { name: "Map" }).waitFor();
    return page;
  }
}

export const press = (within, name) => within.getByRole("button", { name, exact: true }).first().click();

/** At these shares of the map's width and height. */
export async function mapPoint(page, across, down) {
  const { x, y, width, height } = await page.getByRole("application").boundingBox();
  return [x + across * width, y + down * height];
}
