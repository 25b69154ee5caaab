// A build must not fail for want of the page, and `--view` must say what is missing.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { GAIT, Gait, ROOT } from "./harness.js";

const CMAKE = execFileSync("sh", ["-c", "command -v cmake"], { encoding: "utf8" }).trim();

/** Bundles into a copy of the program, with only `tools` on PATH, and returns what that copy says to `--view`. */
function complaintWith(t, tools) {
  const gait = new Gait();
  t.after(() => gait.remove());
  const within = (path) => join(gait.folder, path);
  cpSync(GAIT, within("bin/gait"));
  cpSync(join(dirname(GAIT), "../share/lua"), within("share/lua"), { recursive: true, dereference: true });
  mkdirSync(within("tools"));
  if (tools.npm) {
    symlinkSync(process.execPath, within("tools/node"));
    writeFileSync(within("tools/npm"), `#!/bin/sh\n${tools.npm}\n`, { mode: 0o755 });
  }
  const source = join(ROOT, "bindings/web");
  const places = [`-DSOURCE=${source}`, `-DWORK=${within("work")}`, `-DPAGE=${within("share/gait/view")}`];
  execFileSync(CMAKE, [...places, "-P", join(source, "bundle.cmake")], {
    env: { PATH: within("tools") },
    stdio: "pipe",
  });

  gait.write("main.lua", "");
  const words = ["serve", within("main.lua"), "--console", "127.0.0.1:0", "--view", "127.0.0.1:0"];
  const { status, stderr } = spawnSync(within("bin/gait"), words, { encoding: "utf8", timeout: 30000 });
  assert.equal(status, 1);
  return stderr;
}

test("without Node", (t) => assert.match(complaintWith(t, {}), /--view: .*Node or npm is missing/));

test("when npm fails", (t) => assert.match(complaintWith(t, { npm: "exit 1" }), /--view: .*npm could not install/));

test("when bundling fails", (t) => assert.match(complaintWith(t, { npm: "exit 0" }), /--view: .*could not be bundled/));

test("the lock files name no registry", () => {
  for (const folder of ["bindings/web", "tests/web"]) {
    assert.doesNotMatch(readFileSync(join(ROOT, folder, "package-lock.json"), "utf8"), /"resolved"/);
  }
});
