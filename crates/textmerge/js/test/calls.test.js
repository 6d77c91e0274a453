// What JavaScript adds: its strings, its mistakes, and replicas.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { textmerge, Writer } from "./support.js";

const { ChangeSet, findQuote, History, merge, mergeBases, reanchor } = textmerge;

/** Halves of pairs, a byte-order mark, and a code point that stands in for a half. */
const ODD = ["\ud83d", "\ude00", "\ude00\ud83d", "\ufeff", "\u{dd83d}", "😀"];

test("any string survives a merge, a history and its saving", () => {
  for (const odd of ODD) {
    const [base, ours, theirs] = ["a\n\nb\n", "A\n\nb\n", "a\n\nB\n"].map((it) => odd + it + odd);
    assert.equal(merge({ base, ours, theirs }).text, `${odd}A\n\nB\n${odd}`);
    const note = new History();
    note.add(1, base);
    note.add(2, ours);
    const loaded = History.load(note.save());
    assert.equal(loaded.text(2), ours);
    assert.equal(loaded.words(2).map((run) => run.text).join(""), ours);
  }
});

test("offsets are indexes of the string", () => {
  for (const odd of ODD) {
    const [old, edited] = [`${odd} in Paris ${odd} now`, `${odd} ${odd} back in Paris ${odd} now`];
    const span = (text, word) => ({ start: text.indexOf(word), end: text.indexOf(word) + word.length });
    const words = ["Paris", "now"];
    const expected = words.map((word) => ({ ...span(edited, word), status: "kept" }));
    assert.deepEqual(reanchor(old, edited, words.map((word) => span(old, word))), expected);
    assert.deepEqual(findQuote(edited, { exact: "Paris", prefix: "in " }), expected[0]);
  }
});

test("a change set maps a span to the same text, composes and inverts", () => {
  const first = new ChangeSet(11, [{ start: 0, end: 0, text: "😀 " }]);
  const both = first.compose(ChangeSet.fromSequence(14, [{ start: 3, end: 8, text: "hot" }]));
  const [tea, green] = both.mapSpans([[6, 9], [0, 5]]);
  assert.equal("😀 hot tea!!".slice(tea.start, tea.end), "tea");
  assert.deepEqual([tea.fate, green.fate === "intact"], ["intact", false]);
  assert.deepEqual(both.invert().mapSpans([tea]), [{ start: 6, end: 9, fate: "intact" }]);
  const { oldLength, edits } = JSON.parse(JSON.stringify(both));
  assert.equal(new ChangeSet(oldLength, edits).newLength, 12);
});

test("a mistake is named, and the next call works", () => {
  const texts = { base: "a", ours: "b", theirs: "c" };
  for (const [call, message] of [
    [() => merge({ base: "a", ours: "b" }), /theirs must be a string, not undefined/],
    [() => merge({ ...texts, resolves: true }), /unknown option 'resolves'/],
    [() => merge({ ...texts, resolve: "wrods" }), /unknown rule "wrods"/],
    [() => merge({ ...texts, ours: "\0" }), /binary/],
    [() => reanchor("abc", "abd", [[0, 1], [1, 9]]), /spans\[1\].*9/],
    [() => reanchor("abc", "abd", [[-1, 2]]), /start of spans\[0\]/],
    [() => reanchor("😀", "a😀", [[0, 1]]), /spans\[0\].*inside/],
    [() => new ChangeSet(2, [{ start: 1, end: 5, length: 0 }]), /5/],
    [() => mergeBases({ a: ["b"], b: ["a"] }, "a", "b"), /cycle.*'a'/],
    [() => new History().text("x"), /unknown revision 'x'/],
    [() => History.load(new TextEncoder().encode("{}").buffer), /version/],
    [() => History.load(`{"version":1,"pairing":"none","revisions":[{"id":${2n ** 60n}}]}`), /53 bits/],
  ]) {
    assert.throws(call, message);
  }
  assert.equal(merge({ ...texts, theirs: "a" }).text, "b");
});

test("the histories that Rust saved open", () => {
  for (const name of ["history-v1.json", "history-v1-appended.jsonl"]) {
    const note = History.load(readFileSync(new URL(`../../tests/samples/${name}`, import.meta.url)));
    assert.deepEqual(note.blame("both").map((line) => line.revision), ["bo", "ada", "cy"]);
  }
});

test("replicas agree, in whatever order they hear of each other", () => {
  const writer = new Writer(3);
  const start = writer.note();
  const replicas = ["ada", "bo", "cy"].map((name) => {
    const note = new History();
    note.add("start", start);
    note.add(name, writer.edit(start));
    return note;
  });
  const logs = replicas.map((note) => note.log());
  const answers = replicas.map((note, nth) => {
    for (const step of [2, 0, 1, 2]) note.join(logs[(nth + step) % 3]);
    assert.throws(() => note.add("next", ""), /several heads/);
    const [ours, theirs] = note.heads();
    return [note.log(), note.merge(ours, theirs, { resolve: "all", path: "note.md" }), note.words("cy")];
  });
  assert.deepEqual(answers.slice(1), [answers[0], answers[0]]);
});
