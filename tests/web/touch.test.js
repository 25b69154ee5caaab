// The page on a phone.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gait, hero, page, runSteps, shows, step, value } from "./browser.js";
import { until } from "./harness.js";

const viewport = { width: 390, height: 700 };

async function middleOf(selector) {
  const { x, y, width, height } = await page.locator(selector).boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** Those of the elements whose middle a finger would not hit, or that reach past the window's sides. */
function outOfReach(selector) {
  return page.locator(selector).evaluateAll((elements) =>
    elements
      .filter((element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return (
          x < 0 || x + width > innerWidth || !element.contains(document.elementFromPoint(x + width / 2, y + height / 2))
        );
      })
      .map((element) => element.id || element.textContent),
  );
}

step("the overview takes in the level's corners", async () => {
  await value(`world:collider(1):remove() world:pawn("hero"):teleport { 0, 0, 0 }
    world:add_box { min = { -2000, -2000, -100 }, max = { 2000, 2000, 0 } }
    for i = 0, 3 do world:spawn { name = "c" .. i, position = { i % 2 * 3900 - 1950, i // 2 * 3900 - 1950, 0 } } end`);
  await shows("#census", /^5 pawns/);
  await page.locator("#orbit").tap();
  await until(async () => {
    const places = await page
      .locator("#labels span:visible", { hasText: /^c\d$/ })
      .evaluateAll((labels) => labels.map((label) => label.getBoundingClientRect().x));
    return places.length === 4 && places.every((x) => x > -10 && x < viewport.width - 10);
  });
});

step("every control is in reach", async () => {
  const always = ":is(header, #timeline) :is(button, input), #left :is(button, select, summary)";
  assert.deepEqual(await outOfReach(always), []);
  await page.getByText("Legend").tap();
  assert.deepEqual(await outOfReach(`${always}, #legend li`), []);
  await page.getByText("Legend").tap();
  for (const [toggle, controls] of Object.entries({
    "#tuning-toggle": "#profile, #undo",
    "#console-toggle": "#command",
  })) {
    await page.locator(toggle).tap();
    assert.deepEqual(await outOfReach(`${always}, ${controls}`), []);
    await page.locator(toggle).tap();
  }
});

step("fingers walk a pawn, turn it and make it jump, all at once", async () => {
  await value(`world:on("jump", function() server.state.jumped = true end)`);
  await page.locator("#play").tap();
  await page.locator("#stick").waitFor();
  await gait.console.call("resume");
  const screen = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  const stick = { ...(await middleOf("#stick")), id: 0 };
  await touch("touchStart", stick);
  stick.y -= 80;
  await touch("touchMove", stick);
  await until(async () => (await hero("input.x")) > 0.99);

  await touch("touchStart", stick, { x: 200, y: 330, id: 1 });
  await touch("touchMove", stick, { x: 300, y: 330, id: 1 });
  await until(async () => (await hero("yaw")) === 40);
  await touch("touchStart", stick, { x: 300, y: 330, id: 1 }, { ...(await middleOf("#touch-jump")), id: 2 });
  await until(() => value("server.state.jumped"));
  await touch("touchEnd");
  await until(async () => (await hero("input.x")) === 0);
});

test("by touch", (t) => runSteps(t, { viewport, hasTouch: true, isMobile: true }));
