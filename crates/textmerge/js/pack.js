// Makes the package and the example page from what is in generated/: node pack.js VERSION FOLDER

import { execFileSync, execSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { deflateAsync } from "@gfx/zopfli";
import { build } from "esbuild";

const [version, folder] = process.argv.slice(2);
if (!version || !folder) throw new Error("usage: node pack.js VERSION FOLDER");
const here = fileURLToPath(new URL(".", import.meta.url));
const read = (/** @type {string} */ path) => readFileSync(join(here, path), "utf8");
const stage = mkdtempSync(join(tmpdir(), "textmerge-npm-"));
process.on("exit", () => rmSync(stage, { recursive: true }));

/**
 * Gives the sources the WebAssembly of one entry point.
 * @param {string} name
 * @returns {import("esbuild").Plugin}
 */
function nativeHalf(name) {
  const generated = join(here, "generated", name);
  return {
    name: "native",
    setup(bundler) {
      bundler.onResolve({ filter: /^#glue$/ }, () => ({ path: join(generated, "glue.js") }));
      bundler.onResolve({ filter: /^packed-module$/ }, ({ path }) => ({ path, namespace: name }));
      bundler.onLoad({ filter: /./, namespace: name }, async () => ({
        contents: await deflateAsync(readFileSync(join(generated, "glue_bg.wasm")), { numiterations: 5 }),
        loader: "binary",
      }));
    },
  };
}

/** @type {Record<string, string | { types: string, default: string }>} */
const exports = { "./package.json": "./package.json" };
for (const name of ["index", "anchor", "merge"]) {
  await build({
    absWorkingDir: here,
    entryPoints: [`src/${name}.ts`],
    outfile: join(stage, `${name}.js`),
    bundle: true,
    format: "esm",
    target: "es2022",
    banner: { js: "/*! textmerge (MIT or Apache-2.0), with fflate (MIT): see LICENSE-* */" },
    plugins: [nativeHalf(name)],
  });
  const files = { types: `./types/${name}.d.ts`, default: `./${name}.js` };
  exports[name === "index" ? "." : `./${name}`] = files;
}
const declare = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--rootDir", "."];
const tsc = join(here, "node_modules/typescript/bin/tsc");
execFileSync(process.execPath, [tsc, ...declare, "--outDir", join(stage, "all")], { cwd: here, stdio: "inherit" });
cpSync(join(stage, "all/src"), join(stage, "types"), { recursive: true });
for (const unused of ["all", "types/native.d.ts"]) rmSync(join(stage, unused), { recursive: true });

const { devDependencies, imports, private: _, ...manifest } = JSON.parse(read("package.json"));
const entries = { main: "./index.js", types: "./types/index.d.ts", exports, sideEffects: false };
writeFileSync(join(stage, "package.json"), JSON.stringify({ ...manifest, version, ...entries }, null, 2));
cpSync(join(here, "README.md"), join(stage, "README.md"));
cpSync(join(here, "../../../docs/javascript.md"), join(stage, "docs/javascript.md"));
for (const name of ["LICENSE-MIT", "LICENSE-APACHE"]) writeFileSync(join(stage, name), read(`../${name}`));
writeFileSync(join(stage, "LICENSE-fflate"), read("node_modules/fflate/LICENSE"));
const archive = execSync("npm pack --loglevel=error", { cwd: stage }).toString().trim();
cpSync(join(stage, archive), resolve(folder, archive));

// The page is one file, so that it opens with no server.
const { outputFiles } = await build({
  absWorkingDir: here,
  entryPoints: ["example/main.ts"],
  alias: { textmerge: join(stage, "index.js") },
  bundle: true,
  format: "esm",
  write: false,
});
const script = `<script type="module">${outputFiles[0].text}</script>`;
const page = resolve(folder, "textmerge-example.html");
writeFileSync(page, read("example/index.html").replace("<!-- main.ts -->", () => script));
console.log(`${resolve(folder, archive)}\n${page}`);
