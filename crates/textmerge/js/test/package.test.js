// The package as a project meets it: its manual, its types, its size and a bundler.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import test from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { PROJECT, run, write } from "./support.js";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const examples = ["../README.md", "../../../../docs/javascript.md"].flatMap((page) =>
  Array.from(readFileSync(path(page), "utf8").matchAll(/```js\n(.*?)```/gs), (found) => found[1]),
);

test("the examples of the manual give what their comments show", async () => {
  assert.ok(examples.length >= 4);
  for (const example of examples) {
    const checked = example.replace(/^(.+);\s+\/\/ => (.+)$/gm, "assert.deepEqual($1, $2);");
    assert.notEqual(checked, example);
    await run(`import assert from "node:assert/strict";\n${checked}`);
  }
});

test("they have no type error, and a wrong call has", () => {
  const wrong = 'import { merge } from "textmerge/merge";\n// @ts-expect-error\nmerge({ base: 1 });';
  const files = [...examples, wrong].map((source) => write("ts", source));
  const tsc = [path("../node_modules/typescript/bin/tsc"), "--noEmit", "--strict"];
  const options = { cwd: PROJECT, stdio: "inherit" };
  execFileSync(process.execPath, [...tsc, "--module", "nodenext", "--target", "es2022", ...files], options);
});

test("a bundler takes only the entry point that is used, within its size", async () => {
  for (const [entry, name, limit] of [
    ["textmerge/anchor", "reanchor", 150_000],
    ["textmerge/merge", "merge", 350_000],
    ["textmerge", "History", 450_000],
  ]) {
    const entryPoints = [write("js", `export * from "${entry}";`)];
    const [bundle] = buildSync({ entryPoints, bundle: true, minify: true, format: "esm", write: false }).outputFiles;
    assert.equal(typeof (await run(bundle.text))[name], "function");
    const size = gzipSync(bundle.contents).length;
    assert.ok(size <= limit, `${entry} has ${size} bytes`);
  }
});

test("it depends on nothing", () => {
  const manifest = JSON.parse(readFileSync(join(PROJECT, "node_modules/textmerge/package.json"), "utf8"));
  assert.deepEqual([manifest.dependencies, manifest.scripts, manifest.private], [undefined, undefined, undefined]);
});
