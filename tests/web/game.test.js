// The demo's game in two tabs of Chromium. GAIT_SCREENSHOT names a file for a picture of it.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { GAIT, Gait, launchBrowser, PATIENCE_MS, ROOT, until } from "./harness.js";

const skip = !existsSync(join(dirname(GAIT), "../share/gait/wasm/gait.wasm")) && "gait.wasm was not built";
const picture = process.env.GAIT_SCREENSHOT;

test("two tabs play the demo", { skip }, async (t) => {
  const gait = new Gait();
  const demo = join(ROOT, "scripts/examples/demo");
  const browser = await launchBrowser();
  t.after(() => Promise.all([browser.close(), gait.remove()]));
  // Without a GPU a page can stall for a long time as it compiles its shaders.
  const players = ["--players", "127.0.0.1:0", "--grace", "120"];
  await gait.serve(join(demo, "main.lua"), "--tuning", join(demo, "tuning.lua"), ...players);
  const value = (lua) => gait.console.value(lua).catch((error) => assert.fail(`${error}\n${gait.output}`));

  const faults = [];
  async function open(query, viewport) {
    const tab = await browser.newPage({ viewport });
    tab.setDefaultTimeout(PATIENCE_MS);
    tab.on("pageerror", (error) => faults.push(error.stack));
    tab.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    await tab.goto(`${gait.url}play?${query}`);
    await tab
      .locator("#players", { hasText: "(you)" })
      .waitFor()
      .catch(() => assert.fail(faults.join()));
    return tab;
  }
  const ann = await open(picture ? "name=ann" : "name=ann&plain", { width: 800, height: 450 });
  const bob = await open("name=<i>bob&plain", { width: 320, height: 200 });
  await ann.locator("#players", { hasText: "<i>bob" }).waitFor();

  await ann.getByLabel("Lag").fill("150");
  await ann.getByLabel("Loss").fill("5");
  await until(async () => parseInt(await ann.locator("#rtt").textContent()) >= 140, "the lag to show");

  const start = await value("server.players()[1].pawn.position.x");
  await ann.keyboard.down("KeyW");
  await until(async () => (await value("server.players()[1].pawn.position.x")) > start + 50, "ann to walk");
  await ann.keyboard.up("KeyW");

  await until(async () => {
    await value("server.players()[1].pawn:teleport { -700, 100, 0 }");
    await value("server.players()[2].pawn:teleport { -150, 100, 0 }");
    await ann.waitForTimeout(600);
    await ann.keyboard.press("KeyF");
    await ann.waitForTimeout(600);
    return (await value("server.players()[1].pawn.data.score")) > 0;
  }, "a hit");
  await bob.locator("#players li", { hasText: /ann[1-9]/ }).waitFor();

  if (picture) {
    await value("server.players()[2].pawn:teleport { -50, 380, 0 }");
    await ann.waitForTimeout(4000);
    for (const tab of [ann, bob]) await tab.evaluate(() => void (window.requestAnimationFrame = () => 0));
    await ann.screenshot({ path: picture });
  }

  await value('server.players()[2]:kick "for a test"');
  await bob.locator("#status", { hasText: "for a test" }).waitFor();
  assert.deepEqual(faults, []);
});
