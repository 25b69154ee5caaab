// The viewer's side of the server, with clients that are no browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { GAIT, SCRIPT, serve, until } from "./harness.js";

const [FRAME, SHAPE] = [1, 3];
const [PAWN_BYTES, COLLIDER_BYTES] = [20, 67];

async function get(gait, path, options = {}) {
  const [response] = await once(request({ host: "127.0.0.1", port: gait.port, path, ...options }).end(), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

function readFrame(bytes) {
  const frame = { tick: bytes.readDoubleLE(4) };
  let at = 12;
  for (const section of ["trace", "pawns", "names", "colliders"]) {
    const size = bytes.readUInt32LE(at);
    frame[section] = bytes.subarray(at + 4, (at += 4 + size));
  }
  return frame;
}

const framesOf = (tab) => tab.binaries.filter((bytes) => bytes.readUInt32LE(0) === FRAME).map(readFrame);

async function openTab(gait, { keepsUp = true } = {}) {
  const tab = await gait.socket();
  if (keepsUp) tab.socket.on("message", (_, isBinary) => isBinary && tab.call("view.seen", [1]).catch(() => {}));
  await tab.call("view.open");
  await until(() => framesOf(tab).length > 0);
  return tab;
}

test("only the page's own files are served", async (t) => {
  const gait = await serve(t, "", "--paused");
  const page = await get(gait, "/?plain");
  assert.match(page.body, /<title>gait<\/title>/);
  assert.match(page.headers["content-security-policy"], /default-src 'self'.*frame-ancestors 'none'/);
  const script = await get(gait, "/viewer.js");
  assert.equal(Buffer.byteLength(script.body), Number(script.headers["content-length"]));
  for (const path of ["/main.lua", "/../main.lua", "/%2e%2e/token", "/../../lua/5.4/gait/cli/init.lua", "/socket"]) {
    assert.ok([403, 404].includes((await get(gait, path)).status), path);
  }
  assert.equal((await get(gait, "/", { method: "POST" })).status, 405);
  assert.equal((await get(gait, "/", { headers: { cookie: `other=${"x".repeat(12000)}` } })).status, 200);
});

test("a foreign Origin or Host is refused", async (t) => {
  const gait = await serve(t, "", "--paused", "--view-host", "Studio.test");
  const own = `127.0.0.1:${gait.port}`;
  const refused = [
    { origin: "http://other.test" },
    { origin: "null" },
    { origin: `http://127.0.0.1:${gait.port + 1}` },
    { origin: `http://${own}.other.test` },
    { host: `other.test:${gait.port}`, origin: `http://other.test:${gait.port}` },
    { host: "127.0.0.1.other.test" },
    { host: "localhost.other.test" },
    { host: "192.0.2.1" },
  ];
  for (const headers of refused) {
    await assert.rejects(gait.socket({ headers }), /403/, JSON.stringify(headers));
    assert.equal((await get(gait, "/", { headers })).status, 403);
  }
  for (const host of [own, "localhost:9000", "[::1]:9000", "studio.test"]) {
    const client = await gait.socket({ headers: { host, origin: `http://${host}` } });
    assert.equal(await client.value("1 + 1"), 2);
  }
});

test("an address that is not loopback needs a token, and a port in use is named", async (t) => {
  await assert.rejects(serve(t, "", "--view", "0.0.0.0:0"), /--view: .* needs a token/);
  const first = await serve(t, "", "--paused");
  await assert.rejects(serve(t, "", "--view", `127.0.0.1:${first.port}`), /--view: cannot listen .* already in use/);
});

test("nothing is answered or sent before the token", async (t) => {
  const gait = await serve(t, "", "--token-file", "token");
  const tab = await gait.socket();
  for (const method of ["view.open", "view.shapes", "eval"]) await assert.rejects(tab.call(method, [1]), /token/);
  await assert.rejects(tab.call("auth", ["barley"]), /wrong token/);
  assert.deepEqual([tab.binaries, tab.news], [[], []]);
  await tab.call("auth", ["sesame"]);
  await tab.call("view.open");
  await until(() => tab.binaries.length > 0);
});

test("a frame has 20 bytes a pawn, and only the colliders that have changed", async (t) => {
  const gait = await serve(
    t,
    `for i = 1, 999 do
      world:spawn { position = { 0, 100 * i, 0 } }
      world:add_box { name = "b" .. i, center = { -500, 100 * i, 0 }, size = { 9, 9, 9 } }
    end`,
    "--paused",
  );
  const tab = await openTab(gait);
  const [first] = framesOf(tab);
  assert.equal(Math.floor(first.pawns.length / PAWN_BYTES / 10), 100);
  assert.equal(first.colliders.length, 1000 * COLLIDER_BYTES);
  assert.match(String(first.names), /hero$/);

  const told = () =>
    framesOf(tab)
      .slice(1)
      .filter(({ colliders }) => colliders.length > 0);
  await gait.console.value(`world:collider("b900").velocity = { 0, 0, 60 }`);
  await gait.console.call("step", [60]);
  const last = await until(() => told().find(({ tick }) => tick === 60));
  assert.deepEqual(
    [last.colliders.length, last.colliders.readUInt32LE(0), last.names.length],
    [COLLIDER_BYTES, 901, 0],
  );
  assert.ok(Math.abs(last.colliders.readDoubleLE(31) - 60) < 1e-6);

  await gait.console.value(`world:collider("b7"):remove()`);
  const removal = await until(() => told().find(({ colliders }) => colliders.readUInt32LE(0) === 8));
  assert.equal(removal.colliders[4], 1);
});

test("a tab that draws nothing gets no more frames, and ticks and other tabs go on", async (t) => {
  const gait = await serve(t);
  const [slow, quick] = [await openTab(gait, { keepsUp: false }), await openTab(gait)];
  await until(() => framesOf(quick).length > 30);
  assert.equal(framesOf(slow).length, 8);
  await slow.call("view.seen", [8]);
  await until(() => framesOf(slow).at(-1).tick > 25);
});

test("a large mesh arrives whole, and a client may leave in the middle of one", async (t) => {
  const gait = await serve(
    t,
    `local rows = {}
    for y = 1, 201 do
      rows[y] = {}
      for x = 1, 201 do rows[y][x] = x * y % 7 end
    end
    world:add_heightfield { spacing = 10, heights = rows }`,
    "--paused",
  );
  const [leaver, deaf, tab] = [await gait.socket(), await gait.socket(), await gait.socket()];
  deaf.socket.pause();
  for (const client of [leaver, deaf]) client.call("view.shapes", Array(100).fill(2)).catch(() => {});
  leaver.socket.terminate();
  await tab.call("view.shapes", [2, 99]);
  const [shape] = tab.binaries;
  assert.deepEqual([tab.binaries.length, shape.readUInt32LE(0), shape.readUInt32LE(4)], [1, SHAPE, 80000]);
  assert.equal(shape.length, 64 + 36 * 80000);
  assert.equal(Math.abs(shape.readFloatLE(shape.length - 4)) <= 3, true);
  await gait.stop();
  deaf.socket.terminate();
});

test("a player wins over a script, and closing the tab lets go", async (t) => {
  const gait = await serve(
    t,
    `server.on("tick", function() if not server.state.calm then hero:move(-1, 0) end end)`,
    "--paused",
  );
  const tab = await openTab(gait);
  await tab.call("view.play", { pawn: "hero", move: [1, 0, 0], yaw: 90, crouch: true });
  const [{ position }] = (await gait.console.call("step", [30])).pawns;
  assert.ok(position[1] > 50 && Math.abs(position[0]) < 1e-6, String(position));
  await gait.console.value("server.state.calm = true");
  tab.socket.terminate();
  await until(async () => (await gait.console.value(`world:pawn("hero").input.x`)) === 0);
  await gait.console.call("step", [2]);
  assert.equal(await gait.console.value(`world:pawn("hero").crouched`), false);
});

test("a tab that falls silent lets go of its pawn", async (t) => {
  const gait = await serve(t, "", "--paused");
  const tab = await openTab(gait);
  const inputAfterStep = () => gait.console.value(`world:step() return world:pawn("hero").input.x`);
  await tab.call("view.play", { pawn: "hero", move: [1, 0, 0] });
  assert.equal(await inputAfterStep(), 1);
  await until(async () => (await inputAfterStep()) === 0);
  assert.ok(!tab.closed);
});

test("one tab's change reaches another, and a tuning file's error stays until the file is mended", async (t) => {
  const gait = await serve(t, "", "--paused");
  const [one, other] = [await openTab(gait), await openTab(gait)];
  const latest = (method) => other.news.findLast((news) => news.method === method)?.params;
  await one.call("view.drag", { name: "max_speed", value: 700, gesture: "a" });
  await until(() => latest("tuning")?.diff[0]?.to === 700);
  await assert.rejects(one.call("view.drag", { name: "max_speed", value: -1, gesture: "a" }), /max_speed/);

  gait.write("tuning.lua", "return { max_sped = 1 }");
  await until(() => /^tuning\.lua:1: /.test(latest("faults")?.list[0]?.message));
  gait.write("tuning.lua", "return { max_speed = 1 }");
  await until(() => latest("faults").list.length === 0);
});

test("a refused level and a refused script are each shown until they are mended", async (t) => {
  const gait = await serve(t, "", "--paused");
  const tab = await openTab(gait);
  const count = () => tab.news.findLast(({ method }) => method === "faults")?.params.list.length;
  const level = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
  gait.write("level.obj", level);
  await gait.console.value(`assert(world:load_level("level.obj"))`);
  for (const [name, content, faults] of [
    ["level.obj", `${level}f 1 2 9\n`, 1],
    ["main.lua", "if", 2],
    ["level.obj", level, 1],
    ["main.lua", SCRIPT, 0],
  ]) {
    gait.write(name, content);
    await until(() => count() === faults, `${faults} faults after saving ${name}`);
  }
});

test("ticks that are taken again under other tuning make a history and a recording like any others", async (t) => {
  const gait = await serve(t, "", "--paused", "--record", "run.gait");
  const [tab, hash] = [await openTab(gait), () => gait.console.value("world:hash()")];
  const call = (method, ...params) => gait.console.call(method, params);
  await call("step", 50);
  await call("jump", "hero");
  await call("step", 100);
  await call("seek", 40);
  await call("set", "jump_speed", 1500);
  const [foretold] = (await call("seek", 150), await call("whatif", 110 / 60, "now")).pawns;
  await call("seek", 40);
  await tab.call("view.step", [30]);
  const midway = await hash();
  await tab.call("view.step", [-5]);
  await tab.call("view.step", [5]);
  assert.equal(await hash(), midway);
  await tab.call("view.seek", [999]);
  assert.deepEqual((await call("show", "hero")).position, foretold.position);
  assert.equal((await call("history")).last, 150);
  await call("seek", 70);
  assert.equal(await hash(), midway);
  await call("step", 5);
  const last = await hash();
  await gait.stop();
  assert.match(String(execFileSync(GAIT, ["replay", "run.gait"], { cwd: gait.folder })), new RegExp(`hash=${last}`));
});

test("letting go of a pawn after a rewind leaves the way forward open", async (t) => {
  const gait = await serve(t, "", "--paused");
  const tab = await openTab(gait);
  await tab.call("view.play", { pawn: "hero", move: [1, 0, 0] });
  await gait.console.call("step", [30]);
  await tab.call("view.seek", [10]);
  await tab.call("view.let_go");
  await tab.call("view.seek", [20]);
  assert.equal(await gait.console.value("world.tick"), 20);
  await gait.console.call("step");
  assert.equal(await gait.console.value(`world:pawn("hero").input.x`), 0);
});

test("saving a value that inherits again takes it out of the file, in any layout", async (t) => {
  const gait = await serve(t, "", "--paused");
  for (const [before, after] of [
    ["{ scout = { step_up = 9, radius = 9 } }", "{ scout = { radius = 9 } }"],
    ["{ scout = { radius = 9, step_up = 9 } }", "{ scout = { radius = 9 } }"],
    ["{ scout = {\r\n  step_up = 9,\r\n  radius = 9,\r\n} }", "{ scout = {\r\n  radius = 9,\r\n} }"],
    ["{ scout = {\n  step_up = 9, -- why\n} }", "{ scout = {\n  -- why\n} }"],
    ['{ scout = { ["step_up"] = 9 } }', '{ scout = { ["step_up"] = nil } }'],
  ]) {
    gait.write("tuning.lua", `return ${before}`);
    await gait.console.call("reload");
    await gait.console.value(`world:tune("scout", { step_up = gait.inherit })`);
    await gait.console.call("save");
    assert.equal(readFileSync(join(gait.folder, "tuning.lua"), "utf8"), `return ${after}`);
    assert.deepEqual(await gait.console.call("diff"), []);
  }
});

test("a message is one request, whatever line ends it holds", async (t) => {
  const gait = await serve(t, "", "--paused");
  const client = await gait.socket();
  const request = JSON.stringify({ jsonrpc: "2.0", id: "pretty", method: "eval", params: ["7"] }, null, 2);
  for (const message of [`${request}\r\n`, "list\nran = true", "{\nran = true", "sum = 1\nsum = sum + 1"]) {
    client.send(message);
  }
  assert.deepEqual(await client.call("eval", [`rawget(_G, "ran"), sum`]), [null, 2]);
  assert.deepEqual(client.news[0], { jsonrpc: "2.0", id: "pretty", result: [7] });
  assert.equal(client.news.length, 4);
});

test("junk, floods and too many tabs get refusals, and the server goes on", async (t) => {
  const gait = await serve(t, "", "--paused");
  const junk = connect(gait.port, "127.0.0.1").on("error", () => {});
  junk.end(Buffer.alloc(100000, 0xfe)).resume();
  await until(() => junk.destroyed);

  const client = await gait.socket();
  client.send("x".repeat(5 << 20));
  const sums = await Promise.all(Array.from({ length: 2000 }, (_, i) => client.value(`${i} --${"-".repeat(100)}`)));
  assert.deepEqual(sums, [...sums.keys()]);
  assert.match(client.news[0].text, /^error: the line is too long/);
  await assert.rejects(client.call("view.seen", [1]), /view.open first/);
  await assert.rejects(gait.console.call("view.open"), /needs a WebSocket/);
  await client.call("quit");
  await until(() => client.closed);

  const tabs = await Promise.all(Array.from({ length: 17 }, () => gait.socket()));
  for (const tab of tabs.slice(1)) await tab.call("view.open");
  await assert.rejects(tabs[0].call("view.open"), /too many pages/);

  const crowd = Array.from({ length: 300 }, () => connect(gait.port, "127.0.0.1").on("error", () => {}));
  await until(() => gait.output.includes("turned a connection to the viewer away"));
  for (const socket of crowd) socket.destroy();
  await until(() => get(gait, "/").catch(() => false));
});

test("the mesh, its links and the routes are sent as lines, and the mesh only when it has changed", async (t) => {
  const ledge = "world:add_box { min = { 300, -200, 0 }, max = { 700, 200, 150 } }";
  const gait = await serve(t, ledge, "--paused");
  const client = await gait.socket();
  assert.deepEqual(await client.call("view.paths", [-1]), { revision: 0, edges: [], links: [], routes: [] });
  await client.value("world:pawn('hero'):go_to { 500, 0, 150 }; world:step(); return true");
  const { revision, edges, links, routes } = await client.call("view.paths", [0]);
  assert.ok(edges.length > 0 && edges.length % 6 === 0);
  assert.deepEqual([links[2], links[5]], [0, 150]);
  assert.deepEqual([...routes.slice(0, 3), ...routes.slice(-3)], [0, 0, 0, 500, 0, 150]);
  assert.deepEqual(await client.call("view.paths", [revision]), { revision, routes });
});

test("only a page that holds a pawn is served a predicting client, and bad packets do no harm", async (t) => {
  const gait = await serve(t);
  const page = await gait.socket();
  await page.call("view.open");
  await assert.rejects(page.call("view.predict"), /call view.play first/);
  await page.call("view.play", { pawn: "hero", move: [1, 0, 0] });
  await page.call("view.predict");
  await assert.rejects(page.call("view.packet", { bytes: "!" }), /base64url/);
  for (const size of [0, 1, 40, 5000])
    await page.call("view.packet", { bytes: Buffer.alloc(size, 0xa5).toString("base64url") });
  await until(async () => (await gait.console.value(`world:pawn("hero").position.x`)) > 10);
});
