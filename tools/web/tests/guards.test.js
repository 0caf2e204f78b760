import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync } from "node:fs";
import { get } from "node:http";
import { test } from "node:test";
import { Desk, SORTIE } from "./desk.js";

async function statusOf(url, headers) {
  const [response] = await once(get(url, { headers }), "response");
  return response.resume().statusCode;
}

test("other host names and other origins are refused", async (t) => {
  const { url } = await new Desk(t).serve("demo");
  const [state, { origin, port }] = [`${url}api/state`, new URL(url)];
  for (const headers of [{}, { origin }, { host: `localhost:${port}` }])
    assert.equal(await statusOf(state, headers), 200);
  const foreign = [
    { host: `other.example:${port}` },
    { host: `127.0.0.1.other.example:${port}` },
    { origin: "http://other.example" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { "sec-fetch-site": "cross-site" },
  ];
  for (const headers of foreign) assert.equal(await statusOf(state, headers), 403, JSON.stringify(headers));
});

test("a token is demanded of every request, and the page passes it on", async (t) => {
  const [desk, token] = [new Desk(t), "only-for-this-test"];
  const { url } = await desk.serve("demo", { SORTIE_TOKEN: token });
  const { origin } = new URL(url);
  for (const path of ["/", "/review", "/api/state", `/api/state?token=${token}s`])
    assert.equal(await statusOf(origin + path), 401);
  await (await desk.open(url)).getByText("BN-1 to A CO").waitFor();
});

test("off loopback there is always a token, and the editor is not served", async (t) => {
  const desk = new Desk(t);
  // In a network of its own, which holds nothing else.
  const script = `ip link set lo up
    "$0" edit --web 0.0.0.0:8080 2>&1; echo "edit $?"
    "$0" demo --web 0.0.0.0:8080 --duration 2min 2>log & until grep -qs token= log; do kill -0 $! || exit; sleep 0.1; done
    "$0" send --release BN-9 --to 127.0.0.1:8080 2>&1
    "$0" send --cease-fire BN-1 --to "127.0.0.1:8080/?$(grep -o 'token=.*' log)"
    kill $!; wait`;
  const said = execFileSync("unshare", ["--map-root-user", "--net", "sh", "-c", script, SORTIE], {
    cwd: desk.folder,
    timeout: 120_000,
  });
  assert.match(String(said), /only on loopback[^]*edit 2[^]*needs the token[^]*BN-1 has ceased fire/);
});

test("no file is read from outside the scenario's folder", async (t) => {
  const desk = new Desk(t);
  mkdirSync(desk.path("inner"));
  desk.write("outer.xml", "<overlay/>");
  desk.write("inner/near.xml", "<overlay/>");
  desk.write("inner/order.xml", '<opord id="A" to="B"><overlay src="../outer.xml"/></opord>');
  symlinkSync(desk.path("outer.xml"), desk.path("inner/link.xml"));
  const editor = await desk.serve("edit inner/new.xml");
  const post = (path, inside) =>
    editor.call(path, { method: "POST", body: `<scenario>${inside}</scenario>` });
  assert.equal((await post("edit/check", '<overlay src="near.xml"/>')).status, 200);
  const outside = [
    '<overlay src="../outer.xml"/>',
    '<overlay SRC="..\\outer.xml"/>',
    `<catalogue src="${desk.path("outer.xml")}"/>`,
    '<overlay src="link.xml"/>',
    '<order src="order.xml"/>',
    '<terrain src=".."/>',
  ];
  for (const inside of outside) {
    for (const path of ["edit/check", "edit/plan", "edit/run"]) {
      assert.match(
        (await (await post(path, inside)).json()).error,
        /is not a file within|to change the terrain/,
        inside,
      );
    }
  }
  const body = `<orders><overlay src="${desk.path("outer.xml")}"/></orders>`;
  const run = await desk.serve("demo");
  assert.match(
    (await (await run.call("orders", { method: "POST", body })).json()).error,
    /no other file can be named/,
  );
});
