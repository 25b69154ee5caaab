// The npm package, as `npm pack` makes it and a game installs it, in Node against the real server.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { connect as dial, createServer } from "node:net";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { WebSocket } from "ws";
import { GAIT, Gait, ROOT, until } from "./harness.js";

const wasm = join(dirname(GAIT), "../share/gait/wasm/gait.wasm");
const LAP = [
  [1750, 0],
  [1750, 900],
  [0, 900],
  [0, 0],
];

test("gait-client", { skip: !existsSync(wasm) && "gait.wasm was not built" }, async (t) => {
  const gait = new Gait();
  t.after(() => gait.remove());
  const run = (cwd, ...words) =>
    execFileSync(words[0], words.slice(1), { cwd, env: { ...process.env, GAIT_WASM: wasm } });
  run(join(ROOT, "bindings/wasm"), "npm", "pack", "--silent", "--pack-destination", gait.folder);
  gait.write("package.json", '{ "type": "module" }');
  run(gait.folder, "sh", "-c", "npm install --offline --no-audit --no-fund ./gait-client-*.tgz");
  gait.write("game.js", 'export * from "gait-client";');
  const { connect } = await import(pathToFileURL(join(gait.folder, "game.js")));

  await gait.serve(join(ROOT, "tests/clients/course.lua"), "--players", "127.0.0.1:0");
  const port = await until(() => /^players listening on .*:(\d+)\n/m.exec(gait.output)?.[1]);

  const wait = (client, condition) => until(() => (client.update(), condition()), String(condition));
  async function enter(inner, name, options = {}, at = port) {
    const client = await connect(`127.0.0.1:${at}`, { name, WebSocket, ...options });
    const frames = setInterval(() => client.update(), 8);
    inner.after(() => (clearInterval(frames), client.close()));
    await wait(client, () => client.pawn && client.stats.snapshots > 15);
    return client;
  }
  async function ask(client, name, value) {
    const answers = [];
    const off = client.on(name, (answer) => answers.push(answer));
    client.send(name, value);
    await wait(client, () => answers.length);
    off();
    return answers[0];
  }

  await t.test("has types", () => {
    gait.write(
      "typed.ts",
      `import { connect } from "gait-client";
      const height: number | undefined = (await connect("")).pawn?.position.z;
      // @ts-expect-error A move takes numbers.
      (await connect("")).move("forward");`,
    );
    const tsc = join(ROOT, "bindings/wasm/node_modules/.bin/tsc");
    run(gait.folder, tsc, "--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "typed.ts");
  });

  // A run of losses can make a command late, so it has several tries. Other bits would spoil them all. A stall of this
  // process makes commands late too, so the second after one is not judged.
  await t.test("predicts a lap with the native server's bits, under lag and loss", async (inner) => {
    const client = await enter(inner, "ann");
    Object.assign(client.conditions, { lag: 0.1, jitter: 0.02, loss: 0.05 });
    const modes = new Set();
    const hasBeenEverywhere = () => modes.has("climbing") && modes.has("swimming");
    client.onEvent("mode", ({ to }) => modes.add(to));
    await wait(client, () => client.stats.rtt > 0.08);
    let [corrections, stalledAt] = [Infinity, -Infinity];
    for (let tries = 0; (corrections > 0 || !hasBeenEverywhere()) && tries < 8; tries++) {
      let [seen, seenAt] = [client.stats.corrections, performance.now()];
      corrections = 0;
      for (const [x, y] of LAP) {
        await wait(client, () => {
          const now = performance.now();
          if (now > seenAt + 60) stalledAt = now;
          if (now > stalledAt + 1000) corrections += client.stats.corrections - seen;
          [seen, seenAt] = [client.stats.corrections, now];
          const [dx, dy] = [x - client.pawn.position.x, y - client.pawn.position.y];
          client.yaw = (Math.atan2(dy, dx) * 180) / Math.PI;
          client.move(1);
          return Math.hypot(dx, dy) < 80;
        });
      }
    }
    assert.equal(corrections, 0);
    assert.ok(hasBeenEverywhere());
    client.move(0);
    await until(async () => (await ask(client, "where")).position.x === client.pawn.position.x);
  });

  await t.test("carries plain data, and gives the scene", async (inner) => {
    const cache = new Map();
    const client = await enter(inner, "jostler", { cache });
    const value = { list: [1, 2.5, "é", true], at: { x: 1, y: 2, z: 3 }, long: "x".repeat(40000) };
    assert.deepEqual(await ask(client, "echo", value), value);
    assert.throws(() => client.send("echo", new Date()), /plain data/);
    assert.throws(() => client.send("echo", "x".repeat(70000)), /at most 65536 bytes/);
    const ground = client.colliders().find(({ name }) => name === "ground");
    assert.deepEqual(client.shape(ground.id).size, { x: 40000, y: 40000, z: 100 });
    assert.equal(client.shape(ground.id).corners.length, 108);
    assert.equal(client.sweep({ x: -5000, y: 0, z: 500 }, { x: -5000, y: 0, z: -500 }).colliderId, ground.id);
    assert.equal(client.pawn.shared.player, "jostler");
    client.send("kick");
    assert.deepEqual(await client.closed, { reason: "kicked", detail: "asked for it" });
  });

  await t.test("is refused if it is of another release, however late the server's last word comes", async () => {
    class OtherRelease extends WebSocket {
      send(data) {
        const HELLO = 1;
        if (data[0] === HELLO) data[1]++;
        super.send(data);
      }
      emit(type, data, isBinary) {
        if (type === "close" || (type === "message" && String(data).includes('"close"'))) return false;
        return super.emit(type, data, isBinary);
      }
    }
    await assert.rejects(connect(`127.0.0.1:${port}`, { WebSocket: OtherRelease }), { reason: "rules" });
  });

  await t.test("does not blame the server for a stall of its own", async (inner) => {
    const clock = performance.now.bind(performance);
    let stalledMs = 0;
    performance.now = () => clock() + stalledMs;
    inner.after(() => delete performance.now);
    class Stalling extends WebSocket {
      send(data) {
        if (typeof data !== "string") return super.send(data);
        stalledMs += 60000;
        setTimeout(() => super.send(data), 300); // so that the client looks at the time before it is let in
      }
    }
    const client = await connect(`127.0.0.1:${port}`, { WebSocket: Stalling });
    await client.close();
  });

  await t.test("takes its player up again after a drop", async (inner) => {
    const sockets = [];
    const proxy = createServer((near) => {
      const far = dial(port, "127.0.0.1");
      for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
      near.pipe(far).pipe(near);
    }).listen(0, "127.0.0.1");
    await once(proxy, "listening");
    const client = await enter(inner, "watcher", {}, proxy.address().port);
    const { id } = client.pawn;
    for (const socket of sockets) socket.destroy();
    assert.equal(await ask(client, "echo", "again"), "again");
    assert.equal(client.pawn.id, id);
    await client.close();
    await until(() => gait.output.includes("watcher left: quit"));
    proxy.close();
    await assert.rejects(connect("127.0.0.1:" + port, { ticket: "a.b.c", WebSocket }), { reason: "ticket" });
  });
});
