// The game that docs/tutorial.md ends with, in two tabs of Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { GAIT, Gait, launchBrowser, PATIENCE_MS, ROOT, until } from "./harness.js";

const skip = !existsSync(join(dirname(GAIT), "../share/gait/wasm/gait.wasm")) && "gait.wasm was not built";
const tutorial = readFileSync(join(ROOT, "docs/tutorial.md"), "utf8");

test("monsters chase the tutorial's two players", { skip }, async (t) => {
  const gait = new Gait();
  const browser = await launchBrowser();
  t.after(() => Promise.all([browser.close(), gait.remove()]));
  function save(text) {
    for (const [, block, name, appends] of text.matchAll(/^```\w+\n((?:--|#) ([\w.]+)(, at the end)?\n.*?)^```/gms)) {
      gait.write(name, (appends ? readFileSync(join(gait.folder, name), "utf8") : "") + block);
    }
  }
  const [opening, ending] = tutorial.split("## Add monsters");
  execFileSync(GAIT, ["new", gait.folder]);
  save(opening);
  // Without a GPU a page can stall for a long time as it compiles its shaders.
  await gait.serve("main.lua", "--tuning", "tuning.lua", "--players", "127.0.0.1:0", "--grace", "120");

  const faults = [];
  const tabs = [];
  for (const [path] of tutorial.matchAll(/play\?name=\w+/g)) {
    const tab = await browser.newPage({ viewport: { width: 320, height: 200 } });
    tab.setDefaultTimeout(PATIENCE_MS);
    tab.on("pageerror", (error) => faults.push(error.stack));
    await tab.goto(`${gait.url}${path}&plain`);
    tabs.push(tab);
    await until(async () => (await gait.console.value("#server.players()")) === tabs.length, `${path} to join`);
  }
  assert.equal(tabs.length, 2);

  // The server knows of a player before its page listens for keys, so the key repeats, as a held one does.
  await until(async () => {
    await tabs[1].keyboard.down("KeyD");
    return gait.console.value("server.players()[2].pawn.position.y > 150");
  }, "bob to run");
  await tabs[1].keyboard.up("KeyD");
  // The monsters go round both ends of the wall, so each player is the nearest to one of them.
  await gait.console.value("server.players()[1].pawn:teleport { -1200, -700, 0 }");
  await gait.console.value("server.players()[2].pawn:teleport { -1200, 700, 0 }");
  save(ending);
  await until(() => /caught\sann/.test(gait.output) && /caught\sbob/.test(gait.output), "both to be caught");
  assert.doesNotMatch(gait.output, / error /);
  assert.deepEqual(faults, []);
});
