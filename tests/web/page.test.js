// The page's main jobs, in a browser.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import {
  gait,
  hero,
  isChanged,
  open,
  page,
  press,
  runSteps,
  serve,
  shows,
  slider,
  step,
  text,
  value,
} from "./browser.js";
import { SCRIPT, TUNING, until } from "./harness.js";

async function heightOfNextJump() {
  await gait.console.call("jump", ["hero"]);
  let height = 0;
  for (let pawn; pawn?.mode !== "walking"; height = Math.max(height, pawn.position[2])) {
    [pawn] = (await gait.console.call("step")).pawns;
  }
  return height;
}

/** The share of the scene that has the colour of too-steep faces. */
async function steepShare() {
  const picture = await page.screenshot({ clip: { x: 270, y: 70, width: 330, height: 400 } });
  return page.evaluate(async (base64) => {
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const pen = new OffscreenCanvas(330, 400).getContext("2d");
    pen.drawImage(await createImageBitmap(new Blob([bytes])), 0, 0);
    const { data } = pen.getImageData(0, 0, 330, 400);
    const orange = (_, i) => i % 4 === 0 && data[i] > 90 && data[i] > 1.5 * data[i + 1] && data[i + 1] > data[i + 2];
    return data.filter(orange).length / (330 * 400);
  }, picture.toString("base64"));
}

step("it shows the world and its hero", async () => {
  await gait.console.call("step", [5]);
  await shows("#census", /^1 pawn · 1 collider$/);
  await shows("#mode", /walking/);
  await press("Follow");
  await shows("#labels", /hero.*↑ 2\.21 m/);
});

step("a slider changes the next jump, and the arc foretells it", async () => {
  assert.ok(Math.abs((await heightOfNextJump()) - 220.6) < 1);
  await slider("jump_speed").fill("1400");
  await shows("#labels", /↑ 5\.00 m/);
  assert.ok(Math.abs((await heightOfNextJump()) - 500) < 1);
  await until(() => isChanged("jump_speed"));
});

step("save writes the file, and a whole drag is one undo", async () => {
  await press("Save 1");
  await until(async () => !(await isChanged("jump_speed")));
  assert.equal(readFileSync(join(gait.folder, "tuning.lua"), "utf8"), TUNING.replace("930", "1400"));

  await slider("max_speed").scrollIntoViewIfNeeded();
  const { x, y, width } = await slider("max_speed").boundingBox();
  await page.mouse.move(x + 0.5 * width, y + 8);
  await page.mouse.down();
  await until(async () => (await value("world:tuning().max_speed")) > 900);
  await page.mouse.move(x + 0.8 * width, y + 8);
  await page.mouse.up();
  await until(async () => (await value("world:tuning().max_speed")) > 1500);
  await press("Undo");
  await until(async () => (await slider("max_speed").inputValue()) === "584");
});

step("a saved file moves the slider, and so does the console", async () => {
  gait.write("tuning.lua", TUNING.replace("930", "700"));
  await until(async () => (await slider("jump_speed").inputValue()) === "700");
  assert.ok(!(await isChanged("jump_speed")));
  await gait.console.call("set", ["scout.max_speed", 5000]);
  await page.getByLabel("Profile").selectOption("scout");
  await until(async () => (await slider("max_speed").inputValue()) === "5000" && isChanged("max_speed"));
  await page.getByLabel("Profile").selectOption("default");
});

step("a typed value that is wrong is refused with its cause", async () => {
  const field = page.getByLabel("gravity_scale value");
  await field.fill("1,5");
  await field.press("Enter");
  await shows("#toast", /decimal comma/);
  assert.equal(await field.inputValue(), "2");
});

step("what if shows where the last jump would have gone", async () => {
  await gait.console.call("move", ["hero", 1, 0]);
  await gait.console.call("jump", ["hero"]);
  await gait.console.call("step", [30]);
  await press("What if");
  await slider("max_speed").fill("200");
  await shows("#labels", /what if: 1\.\d\d m away/);
  await press("What if");
  await gait.console.call("undo");
});

step("the timeline rewinds, both ways", async () => {
  const [tick, position] = [await value("world.tick"), await hero("position")];
  await gait.console.call("step", [40]);
  await shows("#tick", new RegExp(`tick ${tick + 40}$`));
  await slider("Timeline").fill(String(tick));
  await shows("#tick", new RegExp(`tick ${tick}$`));
  assert.deepEqual(await hero("position"), position);
  await shows("#position", new RegExp(`^${Math.round(position[0])}, `));
  await press("One tick on");
  await shows("#tick", new RegExp(`tick ${tick + 1}$`));
  await slider("Timeline").fill(String(tick + 40));
  await until(async () => (await value("world.tick")) === tick + 40);
  await gait.console.call("move", ["hero", 0, 0]);
});

step("keys walk a pawn, turn it and make it jump, and a loss of focus lets go", async () => {
  await value(`world:on("jump", function() server.state.jumped = true end)`);
  await press("Resume");
  await page.locator("#scene").focus();
  await page.keyboard.down("d");
  await until(async () => (await hero("position.y")) > 100);
  await page.keyboard.up("d");
  await until(async () => (await hero("input.y")) === 0);
  await page.keyboard.press("Space");
  await until(() => value("server.state.jumped"));

  await page.mouse.move(400, 300);
  await page.mouse.down();
  await page.mouse.move(500, 300);
  await until(async () => (await hero("yaw")) === 15);
  await page.mouse.up();

  // A turn is kept however long the next frame is in coming.
  await page.locator("#scene").evaluate((scene) => {
    scene.dispatchEvent(new MouseEvent("mousemove", { movementX: 100, buttons: 1 }));
    const clock = performance.now.bind(performance);
    performance.now = () => clock() + 700;
  });
  await until(async () => (await hero("yaw")) === 30);

  await page.keyboard.down("w");
  await until(async () => (await hero("input.x")) === 1);
  await page.evaluate(() => dispatchEvent(new Event("blur")));
  await until(async () => (await hero("input.x")) === 0);
  await page.keyboard.up("w");
  await page.evaluate(() => dispatchEvent(new Event("focus")));
});

step("a gamepad's stick walks it by degrees", async () => {
  await page.evaluate(() => {
    navigator.getGamepads = () => [null, { mapping: "standard", axes: [0, -0.575, 0, 0], buttons: [] }];
  });
  await until(async () => Math.abs((await hero("input.x")) - 0.5) < 1e-9);
  await page.keyboard.press("Escape");
  await until(async () => (await hero("input.x")) === 0);
  await page.evaluate(() => delete navigator.getGamepads);
  await page.keyboard.press("p");
  await until(async () => (await gait.console.call("status")).paused);
});

step("a new mesh appears, and its colour follows max_slope", async () => {
  await gait.console.call("teleport", ["hero", 0, 0, 0]);
  await gait.console.call("step", [2]);
  await page.keyboard.press("o");
  await page.keyboard.press("o");
  assert.equal(await steepShare(), 0);
  await value(`world:add_mesh { vertices = { { 300, -2000, 0 }, { 300, 2000, 0 }, { 1300, 0, 1500 } },
    triangles = { { 1, 2, 3 } } }`);
  await until(async () => (await steepShare()) > 0.01);
  await gait.console.call("set", ["max_slope", 60]);
  await until(async () => (await steepShare()) === 0);
});

step("the console completes and runs lines, and names and logs stay text", async () => {
  await page.keyboard.press("`");
  await page.keyboard.type("tele");
  await page.keyboard.press("Tab");
  await until(async () => (await page.getByLabel("Command").inputValue()) === "teleport");
  for (const line of [
    `x = world:spawn {`,
    `name = "<img src=x><b>", position = { 0, 900, 0 } }`,
    `error "<b>no</b>"`,
  ]) {
    await page.getByLabel("Command").fill(line);
    await page.keyboard.press("Enter");
  }
  await shows("#output", /error: .*<b>no<\/b>/);
  await page.getByLabel("Pawn", { exact: true }).selectOption("<img src=x><b>");
  await shows("#labels", /<img src=x><b>/);
  assert.equal(await page.locator(":is(#labels, #output, #pawn) :is(img, b)").count(), 0);
  await page.getByLabel("Command").press("Escape");
});

step("a click chooses a pawn, and a respawn is followed by name", async () => {
  const chosen = () => page.locator("#pawn :checked").textContent();
  await value(`world:pawn("hero"):teleport { 0, -2000, 0 }`);
  const labelOf = (hasText) => page.locator("#labels span", { hasText }).boundingBox();
  const { x, y, width, height } = await until(async () => {
    const before = await labelOf("hero");
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    const [hero, other] = await Promise.all(["hero", "<img"].map(labelOf));
    return (
      before && hero && other && hero.x < other.x - 20 && Math.hypot(hero.x - before.x, hero.y - before.y) < 0.5 && hero
    );
  }, "the camera to rest");
  await page.mouse.click(x + width / 2, y + height + 9);
  await until(async () => (await chosen()) === "hero");
  await value(`world:pawn("hero"):remove() world:spawn { name = "hero", position = { 7, 8, 9 } }`);
  await shows("#position", /^7, 8, 9$/);
});

step("a script's error shows with its file and line until it is mended", async () => {
  gait.write("main.lua", `${SCRIPT}error "<i>broken</i>"\n`);
  await shows(".fault .place", /^main\.lua:5$/);
  assert.match(await text(".fault p"), /^<i>broken<\/i>/);
  gait.write("main.lua", SCRIPT);
  await page.locator(".fault").waitFor({ state: "hidden" });
});

step("another site's page cannot open the socket", async (t) => {
  const site = createServer((_, response) => response.end("elsewhere")).listen(0, "127.0.0.1");
  t.after(() => site.close());
  await until(() => site.listening);
  const other = await open(`http://127.0.0.1:${site.address().port}/`);
  const tryToOpen = (url) =>
    new Promise((resolve) => {
      Object.assign(new WebSocket(url), { onopen: () => resolve(true), onerror: () => resolve(false) });
    });
  assert.equal(await other.evaluate(tryToOpen, `ws://127.0.0.1:${gait.port}/socket`), false);
  assert.equal(await page.evaluate(tryToOpen, `ws://127.0.0.1:${gait.port}/socket`), true);
  await until(() => /the origin .* is another site/.test(gait.output));
  await other.close();
});

step("it reconnects after a restart, and asks for a token", async () => {
  await gait.stop();
  await shows("#connection", /Reconnecting/);
  gait.write("token", "sesame");
  await serve("--view", `127.0.0.1:${gait.port}`, "--token-file", "token", "--record", "run.gait");
  await page.getByLabel("Token").fill("barley");
  await page.keyboard.press("Enter");
  await page.getByText("That token is wrong").waitFor();
  await page.getByLabel("Token").fill("sesame");
  await page.keyboard.press("Enter");
  await shows("#connection", /Live/);
  await shows("#census", /^1 pawn · 1 collider$/);
});

step("it shows a recording", async () => {
  await gait.console.call("auth", ["sesame"]);
  await gait.console.call("move", ["hero", 1, 0]);
  const x = Math.round((await gait.console.call("step", [45])).pawns[0].position[0]);
  await gait.console.call("step", [15]);
  await gait.stop();
  await gait.start("replay", "run.gait", "--view", `127.0.0.1:${gait.port}`);
  await shows("#connection", /Replay/);
  await press("Resume");
  await shows("#tick", /tick 60$/);
  await slider("Timeline").fill("45");
  await shows("#position", new RegExp(`^${x}, 0, 0$`));
  assert.ok(await slider("jump_speed").isDisabled());
  for (let i = 0; i < 10; i++) await page.keyboard.press(",");
  await shows("#tick", /tick 35$/);
  assert.equal(await text("#faults"), "");
  assert.doesNotMatch(await text("#help"), /in force/);
  await page.keyboard.press("`");
  await page.getByLabel("Command").fill("help");
  await page.keyboard.press("Enter");
  await shows("#output", /Any other line is Lua\./);
});

step("a damaged recording says so", async () => {
  await gait.stop();
  gait.write("run.gait", readFileSync(join(gait.folder, "run.gait")).subarray(0, -5));
  await gait.start("replay", "run.gait", "--view", `127.0.0.1:${gait.port}`);
  await shows("#faults", /the recording is (cut short|damaged.*), so it stops after tick \d+/);
});

test("the page", (t) => runSteps(t));
