// That the page shows what is so and loses nothing, when it is used as a designer in a hurry uses it.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gait, hero, isChanged, page, press, runSteps, shows, slider, step, text, value } from "./browser.js";
import { SCRIPT, TUNING, until } from "./harness.js";

const call = (method, ...params) => gait.console.call(method, params);
const click = (name) => page.getByRole("button", { name, exact: true }).click();
const tuningFile = () => readFileSync(join(gait.folder, "tuning.lua"), "utf8");
const reaches = (tick) => until(async () => (await value("world.tick")) === tick, `tick ${tick}`);
const jumpField = () => page.getByLabel("jump_speed value", { exact: true });
const banners = (count) => until(async () => (await page.locator(".fault").count()) === count, `${count} banners`);

step("what if says why it draws nothing", async () => {
  await shows("#labels", /hero/);
  await press("What if");
  await shows("#whatif-note", /no history before this tick/);
  await call("step", 40);
  await shows("#whatif-note", /leads to the same place/);
  await press("What if");
});

step("every quick press of a key for a tick counts", async () => {
  const burst = (key) => {
    for (let i = 0; i < 10; i++) document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  };
  await page.evaluate(burst, ",");
  await reaches(30);
  await page.evaluate(burst, ".");
  await reaches(40);
});

step("a tick on after a rewind takes the old jump with the new tuning", async () => {
  await call("jump", "hero");
  await call("step", 20);
  await call("seek", 39);
  await slider("jump_speed").fill("1500");
  await until(() => isChanged("jump_speed"));
  await press("One tick on");
  await press("One tick on");
  await reaches(41);
  assert.ok((await hero("velocity.z")) > 1400);
  await call("undo");
  await call("step", 120);
});

step("a change after a rewind stays, and ends the timeline there", async () => {
  await call("seek", 150);
  await call("teleport", "hero", 500, 0, 0);
  await call("spawn", "swimmer", 0, 300, 0);
  await until(async () => (await slider("Timeline").getAttribute("max")) === "150");
  await press("One tick on");
  await reaches(151);
  assert.deepEqual([await hero("position.x"), await value("world.pawn_count")], [500, 2]);
});

step("a value that is reverted inherits again", async () => {
  await page.getByLabel("Profile").selectOption("scout");
  for (const values of [["1200"], ["1200", "930"]]) {
    for (const speed of values) {
      await slider("jump_speed").fill(speed);
      await until(async () => (await call("get", "scout.jump_speed")) === Number(speed));
    }
    await page.locator("[data-name=jump_speed] .revert").click();
    await page.locator(".inherited[data-name=jump_speed]:not(.changed)").waitFor();
  }
  gait.write("tuning.lua", TUNING.replace("930", "700"));
  await until(async () => (await jumpField().inputValue()) === "700");
  gait.write("tuning.lua", TUNING);
  await until(async () => (await jumpField().inputValue()) === "930");
});

step("one click saves a typed value, and undo and save give the first file back", async () => {
  await jumpField().fill("1111");
  await page.locator("#save").click();
  await until(() => tuningFile().includes("1111"));
  await click("Undo");
  await click("Save 1");
  await until(() => tuningFile() === TUNING);
});

step("Esc cancels a number, and a good one takes a complaint down", async () => {
  await jumpField().fill("5");
  await page.keyboard.press("Escape");
  assert.equal(await jumpField().inputValue(), "930");
  await jumpField().fill("high");
  await page.keyboard.press("Enter");
  await shows("#toast", /high/);
  assert.deepEqual(await call("diff"), []);
  await jumpField().fill("940");
  await page.keyboard.press("Enter");
  await until(() => isChanged("jump_speed"));
  assert.equal(await text("#toast"), "");
});

step("letters pick from the list of pawns, and do nothing else", async () => {
  await call("spawn", "porter", 0, 600, 0);
  await shows("#pawn", /porter/);
  for (const [letters, name] of Object.entries({ sw: "swimmer", po: "porter" })) {
    await page.locator("#pawn").focus();
    await page.keyboard.type(letters);
    await shows("#labels .chosen", new RegExp(name));
    await page.keyboard.press("Escape");
  }
  assert.deepEqual([await text("#play"), (await call("status")).paused], ["Play", true]);
});

step("a removed pawn leaves the list", async () => {
  await value(`world:pawn("porter"):remove()`);
  await shows("#pawn", /^heroswimmerNo pawn$/);
});

step("a double click makes one pawn, and Space does not press a button that was clicked", async () => {
  await page.getByRole("button", { name: "New pawn" }).dblclick();
  await shows("#play", /Stop playing/);
  assert.deepEqual([await value("world.pawn_count"), await text("#toast")], [3, ""]);
  await click("Stop playing");
  await click("Cut roof");
  await page.keyboard.press("Space");
  await shows("#play", /Stop playing/);
  assert.equal(await page.locator("#roof").getAttribute("aria-pressed"), "true");
});

step("a tab is told when another takes its pawn", async () => {
  const other = await gait.socket();
  await other.call("view.open");
  await other.call("view.play", { pawn: "player", move: [1, 0, 0] });
  await shows("#toast", /Another tab has taken over player/);
  await shows("#play", /^Play$/);
  await click("Play");
  await until(() => other.news.some(({ method }) => method === "ousted"));
  await other.call("view.play", { pawn: "player", move: [1, 0, 0] });
  await call("step", 120);
  assert.equal(await value(`world:pawn("player").input.x`), 0);
  other.socket.close();
});

step("crouching has a colour, and the legend has it", async () => {
  await page.keyboard.down("c");
  await until(async () => (await call("step"), value(`world:pawn("player").crouched`)));
  await shows("#mode", /crouching/);
  const [shown, listed] = await page.evaluate(() => [
    document.querySelector("#mode").style.color,
    [...document.querySelectorAll("#pawn-colors li")].map((item) => [
      item.textContent,
      item.firstChild.style.background,
    ]),
  ]);
  assert.deepEqual(
    listed.filter(([, color]) => color === shown),
    [["crouching", shown]],
  );
  await page.keyboard.up("c");
  await page.keyboard.press("Escape");
});

step("help fits the console, and unfinished Lua has a prompt", async () => {
  await page.keyboard.press("`");
  for (const [line, selector, pattern] of [
    ["help", "#output", /Any other line/],
    ["if true then", "#prompt", /…/],
    ["end", "#prompt", /›/],
  ]) {
    await page.getByLabel("Command").fill(line);
    await page.keyboard.press("Enter");
    await shows(selector, pattern);
  }
  assert.ok(await page.locator("#output").evaluate((output) => output.scrollWidth <= output.clientWidth));
  await page.keyboard.press("Escape");
});

step("every unit fits the tuning panel", async () => {
  const tooWide = (units) =>
    units.filter((unit) => unit.scrollWidth > unit.clientWidth).map((unit) => unit.textContent);
  assert.deepEqual(await page.locator(".control .unit").evaluateAll(tooWide), []);
});

step("each fault shows until it is mended, and so does a deleted file", async () => {
  gait.write("tuning.lua", "return { max_sped = 1 }");
  await banners(1);
  gait.write("main.lua", "if");
  await banners(2);
  gait.write("main.lua", SCRIPT);
  await banners(1);
  assert.match(await text("#faults"), /max_sped/);
  gait.write("tuning.lua", TUNING);
  await banners(0);
  for (const [name, content] of Object.entries({ "tuning.lua": TUNING, "main.lua": SCRIPT })) {
    rmSync(join(gait.folder, name));
    await shows("#faults", new RegExp(`${name} has been deleted`));
    gait.write(name, content);
    await banners(0);
  }
});

step("a frozen server is not called live", async () => {
  gait.process.kill("SIGSTOP");
  await shows("#connection", /Not responding/).finally(() => gait.process.kill("SIGCONT"));
  await shows("#connection", /Live/);
});

test("editing", (t) => runSteps(t));
