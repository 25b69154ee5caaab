// Playing in the page over a slow link, on a server that has no --players.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { gait, hero, page, runSteps, shows, slider, step, text, value } from "./browser.js";
import { GAIT, until } from "./harness.js";

const skip = !existsSync(join(dirname(GAIT), "../share/gait/wasm/gait.wasm")) && "gait.wasm was not built";
const DELAY_MS = 100; // each way

/** While this is a list, what the page sends waits in it. So no answer can come, however slow the machine is. */
let withheld;

const proxy = createServer((near) => {
  const far = connect(gait.port, "127.0.0.1");
  const later = (deliver) => setTimeout(deliver, DELAY_MS);
  near.on("data", (bytes) => later(() => (withheld ? withheld.push(() => far.write(bytes)) : far.write(bytes))));
  far.on("data", (bytes) => later(() => near.write(bytes)));
  for (const [one, other] of [
    [near, far],
    [far, near],
  ]) {
    one.setNoDelay().on("error", () => {});
    one.on("close", () => later(() => other.end()));
  }
});

const shownY = async () => Number((await text("#position")).split(", ")[1]);

/** The page tells the server when its client has taken over. */
let isPredicting = false;

async function walkAhead() {
  await until(() => isPredicting, "the client to be ready");
  await until(
    async () => (await hero("velocity.y")) === 0 && (await shownY()) === Math.round(await hero("position.y")),
  );
  const start = await hero("position.y");
  withheld = [];
  await page.keyboard.down("d");
  await page.waitForFunction((y) => document.querySelector("#position").textContent.split(", ")[1] > y, start + 2);
  assert.equal(await hero("position.y"), start);
  for (const deliver of withheld) deliver();
  withheld = undefined;
  await until(async () => (await hero("position.y")) > start + 100);
  await page.keyboard.up("d");
}

step("the pawn moves before the server has heard of the key", async () => {
  await value(`for _, name in ipairs { "join", "leave" } do server.on(name, function() server.state.heard = true end) end
    server.state.jumps = 0 world:on("jump", function() server.state.jumps = server.state.jumps + 1 end)`);
  const network = await page.context().newCDPSession(page);
  network.on("Network.webSocketFrameSent", ({ response: { payloadData } }) => {
    if (payloadData.includes('"view.play"')) isPredicting = JSON.parse(payloadData).params.predicted;
  });
  await network.send("Network.enable");
  await gait.console.call("resume");
  await page.locator("#play").click();
  await walkAhead();
});

step("a jump and a turn reach the server, and the page ends where the server does", async () => {
  await page.keyboard.press("Space");
  await until(async () => (await value("server.state.jumps")) === 1 && (await hero("mode")) === "walking");
  for (const [from, to, yaw] of [
    [400, 500, 15],
    [500, 400, 0],
  ]) {
    await page.mouse.move(from, 300);
    await page.mouse.down();
    await page.mouse.move(to, 300);
    await until(async () => (await hero("yaw")) === yaw);
  }
  await value(`world:pawn("hero"):teleport { 0, 77, 0 }`);
  await shows("#position", /^0, 77, 0$/);
  assert.equal(await value("server.state.jumps"), 1);
});

step("a pause shows the server's pawn, and a single tick takes the keys", async () => {
  await page.keyboard.press("p");
  await until(() => !isPredicting);
  await page.keyboard.down("a");
  await until(async () => (await gait.console.call("step"), (await hero("input.y")) === -1));
  await gait.console.call("step", [20]);
  await page.keyboard.up("a");
  await shows("#position", new RegExp(`^0, ${Math.round(await hero("position.y"))}, 0$`));
});

step("it predicts again after a rewind", async () => {
  await gait.console.call("seek", [(await value("world.tick")) - 10]);
  await gait.console.call("resume");
  await walkAhead();
});

step("to stop playing after a rewind keeps the way forward, and scripts have heard of no player", async () => {
  await page.keyboard.down("d");
  await until(async () => (await hero("input.y")) === 1);
  await gait.console.call("pause");
  const last = await value("world.tick");
  await gait.console.call("seek", [last - 5]);
  const hash = await value("world:hash()");
  await page.locator("#play").dispatchEvent("click");
  await page.keyboard.up("d");
  // The page lags, and so passes the same tick once before it hears of the rewind.
  await until(async () => (await slider("Timeline").getAttribute("max")) === String(last));
  await shows("#tick", new RegExp(`tick ${(last - 5).toLocaleString("en")}$`));
  await slider("Timeline").fill(String(last));
  await until(async () => (await value("world.tick")) === last);
  await gait.console.call("seek", [last - 5]);
  assert.equal(await value("world:hash()"), hash);
  assert.deepEqual(await gait.console.call("eval", ["server.state.heard == nil, #server.players()"]), [true, 0]);
});

step("a page of another release says why it does not predict", async () => {
  await page.evaluate(() => {
    const { send } = WebSocket.prototype;
    // In base64, a hello's first two letters hold its kind and the start of its protocol.
    WebSocket.prototype.send = function (data) {
      send.call(this, data.replace(/("bytes":"A)Q/, "$1f"));
    };
  });
  await page.locator("#play").dispatchEvent("click");
  await shows("#toast", /another release of gait/);
});

test("predicting", { skip }, async (t) => {
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close());
  await runSteps(t, { url: `http://127.0.0.1:${proxy.address().port}/` });
});
