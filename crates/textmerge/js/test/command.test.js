// Every answer is the command's.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { command, textmerge, Writer, write } from "./support.js";

const { merge, mergeBases, reanchor } = textmerge;

test("merges are those of merge-file", () => {
  const writer = new Writer(1);
  const variants = [
    [{}, []],
    [{ resolve: true }, ["--resolve"]],
    [{ resolve: "all" }, ["--resolve=all"]],
    [{ words: true, style: "zdiff3" }, ["--words", "--zdiff3"]],
    [{ algorithm: "histogram", favor: "union" }, ["--diff-algorithm=histogram", "--union"]],
  ];
  const seen = { conflicts: 0, resolutions: 0 };
  for (let round = 0; round < 200; round++) {
    const base = writer.note();
    const [ours, theirs] = [writer.edit(base), writer.edit(base)];
    const [options, flags] = variants[round % variants.length];
    const labels = ["mine", "old", "yours"];
    const merged = merge({ base, ours, theirs, path: "note.md", labels, ...options });
    const files = [ours, base, theirs].map((text) => write("md", text));
    const expected = command("merge-file", "-p", ...labels.flatMap((it) => ["-L", it]), ...flags, ...files);
    assert.deepEqual({ text: merged.text, status: merged.conflicts.length }, expected);
    seen.conflicts += merged.conflicts.length;
    seen.resolutions += merged.resolutions.length;
  }
  assert.ok(seen.conflicts > 20 && seen.resolutions > 20, JSON.stringify(seen));
});

test("so are those of the deepest texts", () => {
  const list = (depth) => Array.from({ length: depth }, (_, nth) => `${"  ".repeat(nth)}- item\n`).join("");
  for (const depth of [100, 130, 190, 500]) {
    for (const [extension, base] of [
      ["md", `${list(depth).trimEnd()} red hat and blue coat\n`],
      ["json", `${'{"a":'.repeat(depth)}{"x": "red", "y": "blue"}${"}".repeat(depth)}\n`],
    ]) {
      const [ours, theirs] = [base.replace("red", "pink"), base.replace("blue", "teal")];
      const merged = merge({ base, ours, theirs, resolve: "all", path: `a.${extension}` });
      const files = [ours, base, theirs].map((text) => write(extension, text));
      assert.equal(merged.conflicts.length, command("merge-file", "-p", "--resolve=all", ...files).status);
    }
  }
});

test("spans go where shift puts them", () => {
  const [writer, statuses] = [new Writer(2), new Set()];
  for (let round = 0; round < 60; round++) {
    const old = writer.note();
    const edited = writer.edit(writer.edit(old)).normalize(round % 3 === 0 ? "NFKD" : "NFC");
    const found = [...old.matchAll(/\S+/g), ...old.matchAll(/\S+ \S+ \S+/g)];
    const spans = found.map(({ index, 0: text }) => ({ start: index, end: index + text.length }));
    const rows = write("jsonl", spans.map((span) => JSON.stringify(span)).join("\n"));
    const { text } = command("shift", "--unit=utf16", write("md", old), write("md", edited), rows);
    const placed = reanchor(old, edited, spans);
    assert.deepEqual(placed, text.trim().split("\n").map((row) => JSON.parse(row)));
    for (const { status } of placed) statuses.add(status);
  }
  assert.ok(statuses.size >= 4, [...statuses].join());
});

test("merge bases are those of the fixtures", () => {
  const fixtures = new URL("../../../../fixtures/mergebase.json", import.meta.url);
  const { cases } = JSON.parse(readFileSync(fixtures, "utf8"));
  assert.ok(cases.length >= 50);
  for (const { name, parents, x, y, expected } of cases) {
    if (expected.error) assert.throws(() => mergeBases(parents, x, y), name);
    else assert.deepEqual(mergeBases(parents, x, y), expected, name);
  }
});
