// What the page shows of a server's players.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { WebSocket } from "ws";
import { gait, page, runSteps, serve, shows, step, text, value } from "./browser.js";
import { GAIT, SCRIPT, until } from "./harness.js";

const JOIN = `server.on("join", function(player) player.pawn = world:spawn { position = { 0, 300 * player.id, 0 } } end)
world:add_box { min = { 300, -50, 0 }, max = { 400, 50, 100 }, mass = 20 }
`;
const address = () => until(() => /^players listening on (.*)\n/m.exec(gait.output)?.[1]);
const choose = (label) => page.getByLabel("Pawn", { exact: true }).selectOption({ label });

step("a player is marked in the list, by a name that stays text, until it leaves", async () => {
  await gait.stop();
  gait.write("main.lua", SCRIPT + JOIN);
  await serve("--view", `127.0.0.1:${gait.port}`, "--players", "127.0.0.1:0", "--grace", "120");
  const socket = new WebSocket(`ws://${await address()}`);
  await once(socket, "open");
  socket.send(JSON.stringify({ name: "<b>ann" }));
  await choose("#2 (player <b>ann)");
  await shows("#player-name", /^<b>ann$/);
  assert.equal(await text("#round-trip"), "not measured");
  assert.equal(await text("#corrections"), "does not predict");
  socket.close(1000);
  await page.locator("#player").waitFor({ state: "hidden" });
  assert.doesNotMatch(await text("#pawn"), /ann/);
});

step("a player that predicts has its round trip and its corrections", async (t) => {
  await gait.console.call("resume");
  const bot = spawn(GAIT, ["bots", await address(), "--count", "1", "--predict"], { stdio: "ignore" });
  t.after(() => bot.kill());
  await choose(`#3 (player ${await until(() => value("server.players()[1] and server.players()[1].name"))})`);
  await shows("#round-trip", /^[1-9]\d* ms, \d+% lost$/);
  const before = Number(await text("#corrections"));
  await value("server.players()[1].pawn:teleport { 0, 400, 200 }");
  await until(async () => Number(await text("#corrections")) > before, "a correction to show");
});

test("players in the page", (t) => runSteps(t));
