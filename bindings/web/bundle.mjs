// node bundle.mjs SOURCE PAGE writes the files that scripts/gait/server/view/site.lua serves.
import { copyFile, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { argv } from "node:process";
import { URL, fileURLToPath } from "node:url";
import { build } from "esbuild";

const [source, page] = argv.slice(2);
const packages = fileURLToPath(new URL("node_modules", import.meta.url));
const font = "@fontsource-variable/inter";

await build({
  entryPoints: [
    { in: join(source, "main.ts"), out: "viewer" },
    { in: join(source, "styles/index.css"), out: "viewer" },
    { in: join(source, "game/main.ts"), out: "game" },
    { in: join(source, "game/game.css"), out: "game" },
  ],
  outdir: page,
  nodePaths: [packages],
  external: ["inter.woff2"],
  bundle: true,
  minify: true,
  format: "esm",
  target: ["es2022", "chrome111", "firefox115", "safari16.4"],
  logLevel: "warning",
});

const license = async (name) => `${name}\n\n${await readFile(join(packages, name, "LICENSE"), "utf8")}\n\n`;
await writeFile(join(page, "licenses.txt"), await Promise.all(["three", font].map(license)));
await copyFile(join(packages, font, "files/inter-latin-wght-normal.woff2"), join(page, "inter.woff2"));
await copyFile(join(source, "icon.svg"), join(page, "icon.svg"));
await copyFile(join(source, "game/index.html"), join(page, "game.html"));
// Last, since the build takes it as the sign that all went well.
await writeFile(join(page, "index.html"), await readFile(join(source, "index.html")));
