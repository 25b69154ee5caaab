// The two zones of scripts/examples/zones, walked across in Chromium. GAIT_SCREENSHOT names a file for the viewer.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { GAIT, launchBrowser, PATIENCE_MS, ROOT, until } from "./harness.js";

const skip = !existsSync(join(dirname(GAIT), "../share/gait/wasm/gait.wasm")) && "gait.wasm was not built";

async function ask(port, line) {
  const socket = connect(port, "127.0.0.1").end(`${line}\n`);
  return Buffer.concat(await socket.toArray()).toString();
}

test("a player walks from west to east and back", { skip }, async (t) => {
  const ports = ["--console", "--players", "--view"].flatMap((option) => [option, "127.0.0.1:0"]);
  const world = spawn(join(ROOT, "scripts/examples/zones/start"), [GAIT, ...ports, "--grace", "120"]);
  let output = "";
  for (const stream of [world.stdout, world.stderr]) stream.on("data", (text) => (output += text));
  const browser = await launchBrowser();
  t.after(() => Promise.all([browser.close(), world.kill() && once(world, "exit")]));
  const portOf = (what) => until(() => new RegExp(`^${what} listening on .*:(\\d+)\n`, "m").exec(output)?.[1], what);
  const [view, west, east] = await Promise.all(["view", "console", "east: console"].map(portOf));

  const faults = [];
  const tab = await browser.newPage({ viewport: { width: 320, height: 200 } });
  tab.setDefaultTimeout(PATIENCE_MS);
  tab.on("pageerror", (error) => faults.push(error.stack));
  tab.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  await tab.goto(`http://127.0.0.1:${view}/play?name=ann&plain`);
  await tab.locator("#players", { hasText: "(you)" }).waitFor();

  for (const [key, port, side] of [
    ["KeyW", east, 1],
    ["KeyS", west, -1],
  ]) {
    await tab.keyboard.down(key);
    const isThere = `local ann = server.players()[1] return ann and ann.connected and ann.pawn.position.x * ${side} > 900`;
    await until(async () => (await ask(port, isThere)).includes("true"), `ann to cross: ${output}`);
    await tab.keyboard.up(key);
  }
  assert.doesNotMatch(await tab.locator("body").innerText(), /Disconnected/);

  await tab.setViewportSize({ width: 900, height: 560 });
  await tab.goto(`http://127.0.0.1:${view}/?plain`);
  await tab.getByText("west (here)").waitFor();
  await tab.getByText("east", { exact: true }).waitFor();
  assert.ok(await tab.getByRole("slider", { name: "Timeline" }).isDisabled());
  if (process.env.GAIT_SCREENSHOT) await tab.screenshot({ path: process.env.GAIT_SCREENSHOT });
  assert.deepEqual(faults, []);
  assert.doesNotMatch(output, / error /);
});
