// `tests/web/run screenshot.js [FILE [WIDTH HEIGHT]]` takes the README's picture of the demo, docs/viewer.png.
import { join } from "node:path";
import { Gait, launchBrowser, ROOT, until } from "./harness.js";

const [path = join(ROOT, "docs/viewer.png"), width = 1600, height = 940] = process.argv.slice(2);
const demo = join(ROOT, "scripts/examples/demo");

const gait = new Gait();
await gait.serve(join(demo, "main.lua"), "--tuning", join(demo, "tuning.lua"), "--paused");
const browser = await launchBrowser();
try {
  const call = (method, ...params) => gait.console.call(method, params);
  await call("step", 300);
  await call("teleport", "hero", -330, -740, 0);
  await call("step", 10);

  const page = await browser.newPage({ viewport: { width: Number(width), height: Number(height) } });
  const shows = (selector, text) => until(async () => (await page.locator(selector).textContent()).includes(text));
  page.setDefaultTimeout(0);
  await page.goto(gait.url);
  await shows("#labels", "hero");

  // A run across the courtyard with two jumps in it, and then the same again, slower and with more spring.
  await call("move", "hero", 1, 0);
  for (let tick = 0; tick < 172; tick++) {
    await call("face", "hero", 104 - 0.25 * tick);
    if (tick === 22 || tick === 110) await call("jump", "hero");
    await call("step");
  }
  await call("set", "jump_speed", 1150);
  await call("set", "max_speed", 490);
  await shows("#tick", "482");
  await page.getByRole("button", { name: "What if" }).dispatchEvent("click");

  await page.keyboard.press("f");
  await page.waitForTimeout(3000);
  await page.mouse.move(700, 500);
  await page.mouse.wheel(0, 1400);
  await page.mouse.down();
  await page.mouse.move(690, 486);
  await page.mouse.up();
  await page.locator("[data-name=jump_speed]").hover();
  await shows("#labels", "what if");
  await page.waitForTimeout(3000);
  await page.screenshot({ path });
} finally {
  await browser.close();
  await gait.remove();
}
