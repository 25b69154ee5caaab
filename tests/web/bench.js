// `tests/web/run bench.js [ROUNDS]`: what a viewer adds to the server's processor time, with 10,000 moving pawns on
// 60,000 triangles. The client asks all that the page does, and takes each frame at once, as the fastest tab would.
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Gait, until } from "./harness.js";

const ROUNDS = Number(process.argv[2] ?? 30);
const WINDOW_MS = 500;
const WINDOWS_A_STATUS = 4; // the page asks every two seconds

// Each pawn walks all the time and turns once a second, over hills and into other pawns.
const CROWD = `
  local server = require "gait.server"
  local world, rows, pawns = server.world, {}, {}
  for y = 1, 151 do
    rows[y] = {}
    for x = 1, 201 do rows[y][x] = 200 * math.sin(x / 4) * math.cos(y / 5) end
  end
  assert(world:add_heightfield { origin = { -20000, -6000, 0 }, spacing = 400, heights = rows }.triangle_count == 60000)
  for i = 0, 9999 do
    pawns[i + 1] = world:spawn { position = { i % 100 * 400, i // 100 * 400, 250 }, yaw = i * 37 % 360 }
    pawns[i + 1]:move(1, 0)
  end
  server.on("tick", function()
    for i = world.tick % 60 + 1, #pawns, 60 do pawns[i].yaw = pawns[i].yaw + 70 end
  end)`;

const gait = new Gait();

/** Of all of the server's threads. */
function processorMs() {
  const threads = `/proc/${gait.process.pid}/task`;
  const nanoseconds = (thread) => parseInt(readFileSync(`${threads}/${thread}/schedstat`, "utf8"));
  return readdirSync(threads).reduce((sum, thread) => sum + nanoseconds(thread) / 1e6, 0);
}

async function openTab(playing) {
  const tab = await gait.socket();
  const notify = (method, params) => tab.send(JSON.stringify({ jsonrpc: "2.0", method, params }));
  let frames = 0;
  tab.socket.on("message", (_, isBinary) => isBinary && ++frames % 3 === 0 && notify("view.seen", [3]));
  await tab.call("view.open");
  await Promise.all([tab.call("watch", ["log"]), tab.call("view.choose", [1]), tab.call("view.shapes", [1])]);
  if (playing) notify("view.play", { pawn: 1, move: [1, 0, 0] });
  return tab;
}

async function measure(viewer, totals) {
  const tab = viewer === "none" ? undefined : await openTab(viewer === "playing");
  tab?.binaries.splice(0);
  const [firstTick, began] = [await gait.console.value("world.tick"), processorMs()];
  await Promise.all([sleep(WINDOW_MS), totals.windows++ % WINDOWS_A_STATUS === 0 && tab?.call("status")]);
  totals.ms += processorMs() - began;
  totals.ticks += (await gait.console.value("world.tick")) - firstTick;
  totals.frames += tab?.binaries.filter((bytes) => bytes[0] === 1).length ?? 0;
  totals.bytes += tab?.binaries.reduce((sum, bytes) => sum + bytes.length, 0) ?? 0;
  tab?.socket.close();
  await until(() => !tab || tab.closed);
}

gait.write("main.lua", CROWD);
try {
  await gait.serve("main.lua");
  await until(async () => (await gait.console.value("world.tick")) > 120);
  const totals = new Map(
    ["none", "watching", "playing"].map((name) => [name, { windows: 0, ms: 0, ticks: 0, frames: 0, bytes: 0 }]),
  );
  // In short turns of a changing order, so that the crowd's doings and the machine's fall on all three alike.
  const turns = [...totals];
  for (let round = 0; round < ROUNDS; round++) {
    for (const [viewer, sums] of turns) await measure(viewer, sums);
    turns.push(turns.shift());
  }

  const [alone, seconds] = [totals.get("none").ms / totals.get("none").ticks, (ROUNDS * WINDOW_MS) / 1000];
  for (const [viewer, { ms, ticks, frames, bytes }] of totals) {
    const added = `${((100 * ms) / ticks / alone - 100).toFixed(1)}% more`;
    const traffic = `${(frames / seconds).toFixed(1)} frames/s, ${(bytes / seconds / 1e6).toFixed(2)} MB/s`;
    const cost = `${viewer.padEnd(8)} ${(ms / ticks).toFixed(3)} ms a tick at ${(ticks / seconds).toFixed()} Hz`;
    console.log(viewer === "none" ? cost : `${cost}, ${added}, ${traffic}`);
  }
} finally {
  await gait.remove();
}
