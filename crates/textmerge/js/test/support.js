// The installed package, the command, and texts to give to both.

import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";

export const { PROJECT, DIST } = process.env;

let written = 0;

/** Writes a file of the project that has the package, and returns its path. */
export function write(extension, text) {
  const path = join(PROJECT, `${process.pid}-${written++}.${extension}`);
  writeFileSync(path, text);
  return path;
}

/** Runs `source` as a module of that project. */
export function run(source) {
  return import(pathToFileURL(write("js", source)).href);
}

export const textmerge = await run('export * from "textmerge";');

/** What the command prints. A status below 128 counts conflicts. */
export function command(...args) {
  const { status, stdout, stderr } = spawnSync(process.env.TEXTMERGE, args, { cwd: PROJECT });
  if (status === null || status > 127) throw new Error(`status ${status}: ${stderr}`);
  return { status, text: stdout.toString() };
}

const WORDS = `the a of and to in we train harbour night Lisbon Ada Bo tickets 400 2.5 euros stay
  near old early café cafe\u0301 Ärger ﬁne ＡＢ 東京 大学 поезд 😀 👩‍👩‍👧 &amp; &eacute;t\u00e9 [link](a/b.md)
  **bold** passport map book cabin Friday Monday budget walk museum river`.split(/\s+/);

/** Seeded notes, and edits of them. */
export class Writer {
  #seed;

  constructor(seed) {
    this.#seed = seed;
  }

  below(limit) {
    this.#seed = (this.#seed * 48271) % 2147483647;
    return this.#seed % limit;
  }

  #words(count) {
    return Array.from({ length: count }, () => WORDS[this.below(WORDS.length)]).join(" ");
  }

  #block() {
    const item = () => `- ${this.#words(2)}`;
    const kinds = [() => `## ${this.#words(2)}`, () => `${item()}\n${item()}`];
    return kinds[this.below(4)]?.() ?? `${this.#words(9)}. ${this.#words(6)}.`;
  }

  note() {
    return `${Array.from({ length: 6 }, () => this.#block()).join("\n\n")}\n`;
  }

  edit(note) {
    const blocks = note.trimEnd().split("\n\n");
    for (let left = 1 + this.below(3); left > 0; left--) {
      const [at, kind] = [this.below(blocks.length), this.below(6)];
      const words = blocks[at].split(" ");
      words.splice(1 + this.below(words.length), this.below(2), this.#words(1 + this.below(2)));
      if (kind === 0) blocks.splice(this.below(blocks.length), 0, ...blocks.splice(at, 1));
      else if (kind === 1 && blocks[at].startsWith("-")) blocks[at] += `\n- ${this.#words(2)}`;
      else blocks[at] = words.join(" ");
    }
    return `${blocks.join("\n\n")}\n`;
  }
}
