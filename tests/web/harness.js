// Starts the real program, and Debian's Chromium. GAIT names the program, and CHROMIUM the browser.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { WebSocket } from "ws";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const GAIT = process.env.GAIT ?? join(ROOT, "build/bin/gait");
export const PATIENCE_MS = 1000 * Number(process.env.GAIT_TEST_PATIENCE ?? 60);

/** Returns the first result of `probe` that is truthy. */
export async function until(probe, what = String(probe)) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(25)) {
    const result = await probe();
    if (result) return result;
  }
  throw new Error(`waited in vain for ${what}`);
}

/** JSON-RPC over anything that carries lines. */
class Client {
  news = [];
  #pending = new Map();
  #lastId = 0;

  constructor(send) {
    this.send = send;
  }

  receive(line) {
    const message = line.startsWith("{") ? JSON.parse(line) : { text: line };
    if (!this.#pending.has(message.id)) return void this.news.push(message);
    const { resolve, reject } = this.#pending.get(message.id);
    this.#pending.delete(message.id);
    if (message.error) reject(new Error(message.error.message));
    else resolve(message.result);
  }

  abandon() {
    for (const { reject } of this.#pending.values()) reject(new Error("the connection closed"));
    this.closed = true;
  }

  call(method, params = []) {
    const id = ++this.#lastId;
    this.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
    return new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
  }

  async value(lua) {
    return (await this.call("eval", [lua]))[0];
  }
}

/** A folder of files, and a `gait` that runs in it. */
export class Gait {
  folder = mkdtempSync(join(tmpdir(), "gait-web-"));

  /** Saves as an editor does, by renaming. */
  write(name, text) {
    writeFileSync(join(this.folder, ".saving"), text);
    renameSync(join(this.folder, ".saving"), join(this.folder, name));
  }

  /** Returns once it serves the page. */
  async start(...words) {
    this.process = spawn(GAIT, words, { cwd: this.folder, env: { ...process.env, GAIT_TOKEN: "" } });
    this.ended = once(this.process, "close");
    this.output = "";
    for (const stream of [this.process.stdout, this.process.stderr]) stream.on("data", (text) => (this.output += text));
    const port = (name) => Number(new RegExp(`^${name} listening on .*:(\\d+)\n`, "m").exec(this.output)?.[1]);
    this.port = await Promise.race([until(() => port("view") || this.process.exitCode !== null), this.ended]);
    if (!port("view")) throw new Error((await this.ended) && this.output);
    this.url = `http://127.0.0.1:${this.port}/`;
    if (!port("console")) return this;

    const socket = connect(port("console"), "127.0.0.1").setNoDelay();
    this.console = new Client((line) => socket.write(`${line}\n`));
    socket.on("close", () => this.console.abandon()).on("error", () => {});
    createInterface(socket)
      .on("line", (line) => this.console.receive(line))
      .on("error", () => {});
    return this;
  }

  serve(script, ...options) {
    const view = options.includes("--view") ? [] : ["--view", "127.0.0.1:0"];
    return this.start("serve", script, "--console", "127.0.0.1:0", ...view, ...options);
  }

  /** A client of the viewer's socket that is no browser. It keeps the binary messages that it is sent. */
  async socket(options) {
    const socket = new WebSocket(`ws://127.0.0.1:${this.port}/socket`, options);
    await once(socket, "open");
    const client = Object.assign(new Client((line) => socket.send(line)), { socket, binaries: [] });
    socket.on("message", (data, isBinary) => {
      if (isBinary) client.binaries.push(data);
      else for (const line of String(data).split("\n").slice(0, -1)) client.receive(line);
    });
    socket.on("close", () => client.abandon()).on("error", () => {});
    return client;
  }

  /** Throws unless it ends well, which under the sanitizers includes that nothing leaked. */
  async stop() {
    if (!this.process || this.process.exitCode !== null) return;
    this.process.kill();
    const [status] = await this.ended;
    if (status !== 0 || this.output.includes("internal error")) throw new Error(`gait: ${status}\n${this.output}`);
  }

  async remove() {
    await this.stop().finally(() => rmSync(this.folder, { recursive: true }));
  }
}

export const TUNING = "return {\n  default = { jump_speed = 930 }, -- a comment\n  scout = { max_speed = 800 },\n}\n";

export const SCRIPT = `local server = require "gait.server"
local world = server.world
world:add_box { min = { -1e5, -1e5, -100 }, max = { 1e5, 1e5, 0 } }
local hero = world:spawn { name = "hero", position = { 0, 0, 0 } }
`;

/** Serves a floor, a hero and `more` for the length of one test. */
export function serve(test, more = "", ...options) {
  const gait = new Gait();
  test.after(() => gait.remove());
  gait.write("main.lua", SCRIPT + more);
  gait.write("tuning.lua", TUNING);
  gait.write("token", "sesame\n");
  return gait.serve("main.lua", "--tuning", "tuning.lua", ...options);
}

export async function launchBrowser() {
  const { chromium } = await import("playwright-core");
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!executablePath) throw new Error("there is no chromium on PATH; install it, or set CHROMIUM");
  return chromium.launch({ executablePath, args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"] });
}
