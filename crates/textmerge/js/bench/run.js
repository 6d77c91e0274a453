// An installed package beside its peers, on a page of 100 KB: node bench/run.js FOLDER [PAGE.md...]
//
// FOLDER is the package's. The page is made of the files that are named, or of this project's manual.

import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath, pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import DiffMatchPatch from "diff-match-patch";
import { diff3Merge } from "node-diff3";

const [folder, ...files] = process.argv.slice(2);
if (!folder) throw new Error("usage: node bench/run.js FOLDER [PAGE.md...]");
/** @type {typeof import("../src/index.js")} */
const { merge, reanchor } = await import(pathToFileURL(resolve(folder, "index.js")).href);

const docs = fileURLToPath(new URL("../../../../docs", import.meta.url));
const manual = readdirSync(docs).filter((name) => name.endsWith(".md"));
const sources = files.length > 0 ? files : manual.map((name) => join(docs, name));
const whole = sources.map((file) => readFileSync(file, "utf8")).join("\n");
const page = whole.slice(0, whole.lastIndexOf("\n", 100_000) + 1);

let seed = 1;
/** @param {number} limit */
function random(limit) {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
}

/** The places of the words that stand between spaces. Edits are made at those. */
const words = [...page.matchAll(/(?<=[a-z] )[a-z]{3,}(?= [a-z])/g)];

/** @typedef {{ start: number, end: number, text: string }} Edit */

/**
 * Replaces, inserts after or deletes each of the words at `places`.
 * @param {number[]} places
 * @returns {Edit[]}
 */
function editsAt(places) {
  return places.map((place) => {
    const { index: start, 0: word } = words[place];
    const other = () => words[random(words.length)][0];
    const text = [`${other()} `, `${word} ${other()} ${other()} `, ""][random(3)];
    return { start, end: start + word.length + 1, text };
  });
}

/** @param {Edit[]} edits */
function apply(edits) {
  const last = [...edits].sort((a, b) => b.start - a.start);
  return last.reduce((text, it) => text.slice(0, it.start) + it.text + text.slice(it.end), page);
}

/**
 * One of every so many words, `count` in all.
 * @param {number} count
 */
function spread(count) {
  const step = Math.floor(words.length / count);
  return Array.from({ length: count }, (_, nth) => nth * step + random(Math.max(1, step - 4)));
}

/**
 * The median of milliseconds that `work` takes once it is warm, and its result. Work that takes
 * seconds is done once.
 * @template T
 * @param {() => T} work
 */
function time(work) {
  /** @type {number[]} */
  const times = [];
  const began = performance.now();
  let result = work();
  const first = performance.now() - began;
  while (times.length < 101 && performance.now() - began < 3000) {
    const start = performance.now();
    result = work();
    times.push(performance.now() - start);
  }
  return { ms: times.sort((a, b) => a - b)[times.length >> 1] ?? first, result };
}

/**
 * @template T
 * @param {string} title
 * @param {Record<string, () => T>} tools Ours comes first.
 * @param {(result: T) => string} judge
 */
function compare(title, tools, judge) {
  console.log(title);
  const runs = Object.entries(tools).map(([name, work]) => ({ name, ...time(work) }));
  for (const { name, ms, result } of runs) {
    const ratio = `${(ms / runs[0].ms).toFixed(1)}x`;
    console.log(`  ${name.padEnd(34)}${ms.toFixed(2).padStart(9)} ms${ratio.padStart(9)}  ${judge(result)}`);
  }
}

/**
 * Moves a twentieth of the page from near its start to near its end.
 * @param {Edit[]} others Those within the moved text are left out.
 */
function withMove(others) {
  const [start, end, to] = [0.1, 0.15, 0.9].map((at) => page.indexOf("\n\n", at * page.length));
  const move = [
    { start, end, text: "" },
    { start: to, end: to, text: page.slice(start, end) },
  ];
  return [...others.filter((it) => it.end <= start || end <= it.start), ...move];
}

/**
 * Rewrites ten stretches of 1,000 characters, in the page's own words.
 * @returns {Edit[]}
 */
function rewrites() {
  return spread(20).flatMap((place, nth) => {
    const start = words[place].index;
    const text = Array.from({ length: 160 }, () => `${words[random(words.length)][0]} `).join("");
    return nth % 2 === 0 ? [{ start, end: page.indexOf(" ", start + 1000) + 1, text }] : [];
  });
}

const peer = new DiffMatchPatch();
for (const [title, edits] of Object.entries({
  "20 edits of words": editsAt(spread(20)),
  "200 edits of words": editsAt(spread(200)),
  "20 edits and a moved section": withMove(editsAt(spread(20))),
  "10 rewritten paragraphs": rewrites(),
})) {
  const edited = apply(edits);
  const spans = spread(200).map((place) => [words[place].index, words[place].index + words[place][0].length]);
  const intact = spans.map(([start, end]) => {
    const before = edits.filter((it) => it.start < end);
    const shift = before.reduce((sum, it) => sum + it.text.length - (it.end - it.start), 0);
    return before.every((it) => it.end <= start) ? `${start + shift},${end + shift}` : undefined;
  });
  compare(
    `200 spans through ${title}`,
    {
      textmerge: () => reanchor(page, edited, spans).map((it) => [it.start, it.end]),
      "diff-match-patch, diff_xIndex": () => {
        const diff = peer.diff_main(page, edited);
        return spans.map((span) => span.map((offset) => peer.diff_xIndex(diff, offset)));
      },
      "diff-match-patch, match_main": () =>
        spans.map(([start, end]) => {
          const quote = page.slice(start, start + peer.Match_MaxBits);
          const found = peer.match_main(edited, quote, start);
          return [found, found + end - start];
        }),
    },
    (placed) => {
      const right = placed.filter((span, nth) => span.join() === intact[nth]).length;
      return `${right} of ${intact.filter(Boolean).length} untouched spans right`;
    },
  );
}

function compareMerges(count = 50) {
  // In one case of five, the other side edits a few words further on, which is often the same line.
  const places = spread(2 * count);
  const mine = places.filter((_, nth) => nth % 2 === 0);
  const others = mine.map((place, nth) => (nth % 5 === 0 ? place + 3 : places[2 * nth + 1]));
  const [ourEdits, theirEdits] = [editsAt(mine), editsAt(others)];
  const [ours, theirs, both] = [ourEdits, theirEdits, [...ourEdits, ...theirEdits]].map(apply);
  /** @param {(text: string) => string[]} split */
  const peerBy = (split) => () =>
    diff3Merge(split(ours), split(page), split(theirs)).flatMap((it) => it.ok ?? ["<<<<<<<"]).join("");
  compare(
    `a merge of ${count} edits on each side`,
    {
      textmerge: () => merge({ base: page, ours, theirs, resolve: true, path: "page.md" }).text,
      "node-diff3, by words": peerBy((text) => text.split(/(?<=\s)(?=\S)/)),
    },
    (text) => (text === both ? "right" : `differs, with ${text.split("<<<<<<<").length - 1} conflicts`),
  );
}
compareMerges();

for (const name of ["anchor", "merge", "index"]) {
  const size = gzipSync(readFileSync(resolve(folder, `${name}.js`))).length;
  console.log(`${name}.js: ${(size / 1000).toFixed(0)} KB gzipped`);
}
