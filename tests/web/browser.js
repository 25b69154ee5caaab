// The page in Chromium, against the real server. Drawing without a GPU is slow, so the window is small and plain, and
// one page serves all the steps of a test, which its reconnecting makes possible.
import assert from "node:assert/strict";
import { Gait, launchBrowser, PATIENCE_MS, SCRIPT, TUNING, until } from "./harness.js";

export const gait = new Gait();
const steps = [];
export const step = (name, run) => steps.push([name, run]);
let browser;
export let page;

export const value = (lua) => gait.console.value(lua);
export const hero = (field) => value(`world:pawn("hero").${field}`);
export const text = (selector) => page.locator(selector).textContent();
export const shows = (selector, pattern) =>
  until(async () => pattern.test(await text(selector)), `${pattern} in ${selector}`);
export const press = (name) => page.getByRole("button", { name, exact: true }).press("Enter");
export const slider = (name, tab = page) => tab.getByRole("slider", { name, exact: true });
export const isChanged = async (name) => (await page.locator(`.changed[data-name=${name}]`).count()) === 1;
export const serve = (...options) => gait.serve("main.lua", "--tuning", "tuning.lua", "--paused", ...options);

export async function open(url, options = {}) {
  const tab = await browser.newPage({ viewport: { width: 920, height: 560 }, ...options });
  tab.setDefaultTimeout(PATIENCE_MS);
  await tab.goto(url);
  return tab;
}

/** Runs the steps as one test, on a page with these options. `url` is of a proxy, if there is one. */
export async function runSteps(t, { url, ...options } = {}) {
  t.after(() => Promise.all([browser?.close(), gait.remove()]));
  gait.write("main.lua", SCRIPT);
  gait.write("tuning.lua", TUNING);
  [browser] = await Promise.all([launchBrowser(), serve()]);
  page = await open(`${url ?? gait.url}?plain`, options);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => /THREE|Content Security/.test(message.text()) && faults.push(message.text()));

  // Each step builds on those before it, so the first that fails is the last.
  for (const [name, run] of steps) {
    let passed = false;
    await t.test(name, async (inner) => {
      await run(inner);
      assert.deepEqual(faults, []);
      passed = true;
    });
    if (!passed) break;
  }
}
