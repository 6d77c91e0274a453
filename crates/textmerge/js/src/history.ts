import * as check from "./arguments.js";
import * as native from "./native.js";
import { type Placement, reanchor, type Span, type Spans } from "./spans.js";
import { decode, encode, Text } from "./text.js";
import { type Merged, type MergeOptions, merged, nativeOptions } from "./three-way.js";

/** The revision that wrote a line, and the line's number there, from 1. */
export interface Origin<I> {
  revision: I;
  line: number;
}

/** A run of words that one revision wrote, with the white space after them. */
export interface Words<I> extends Span {
  revision: I;
  text: string;
}

export interface HistoryOptions {
  /** Whether words are a program's tokens. It is not saved. */
  code?: boolean;
}

/** What `save` or `log` gave, as text or bytes, or what `JSON.parse` makes of one such line. */
export type Saved = string | Uint8Array | ArrayBuffer | { version: number };

function bytesOf(saved: Saved, name: string): Uint8Array {
  if (saved instanceof Uint8Array) return saved;
  if (saved instanceof ArrayBuffer) return new Uint8Array(saved);
  if (typeof saved === "string") return new TextEncoder().encode(saved);
  if (typeof saved?.version !== "number") throw check.wrong(name, "a saved history", saved);
  return new TextEncoder().encode(JSON.stringify(saved));
}

function key(revision: check.Id, name = "revision"): string {
  return JSON.stringify(check.id(revision, name));
}

function keys(revisions: Iterable<check.Id>, name: string): string {
  return JSON.stringify(check.list(revisions, name, check.id));
}

/**
 * The revisions of one text, merges included. Keep authors and dates beside it, under the same ids.
 *
 * @example
 * const note = new History();
 * note.add("ada", "Green tea is good.");
 * note.add("bo", "Green tea is hot.");
 * note.words("bo").map((run) => run.revision); // ["ada", "bo", "ada"]
 */
export class History<I extends check.Id = check.Id> {
  #native: native.Revisions;

  constructor(options: HistoryOptions = {}) {
    this.#native = History.#read(new Uint8Array(), options);
  }

  /** Reads what `save` gave, with whatever was appended to it. Rust and Python write the same. */
  static load<I extends check.Id = check.Id>(saved: Saved, options: HistoryOptions = {}): History<I> {
    const history = new History<I>();
    history.#native.free();
    history.#native = History.#read(bytesOf(saved, "saved"), options);
    return history;
  }

  static #read(saved: Uint8Array, options: HistoryOptions): native.Revisions {
    return new native.Revisions(saved, check.flag(check.options(options, ["code"]).code, "code"));
  }

  /** How many revisions it has. */
  get size(): number {
    return this.#native.size();
  }

  /**
   * Adds a revision, unless the very same is there. By default its parent is the one head. Where
   * there are several, `parents` must say what the text was made from.
   */
  add(revision: I, text: string, options: { parents?: Iterable<I> } = {}): void {
    const { parents } = check.options(options, ["parents"]);
    const named = parents === undefined ? undefined : keys(parents, "parents");
    this.#native.add(key(revision), named, encode(check.string(text, "text")));
  }

  has(revision: I): boolean {
    return this.#native.has(key(revision));
  }

  /** Every revision, in the order of adding. */
  revisions(): I[] {
    return JSON.parse(this.#native.revisions());
  }

  /** The revisions that are no other's parent, in the same order on every replica. */
  heads(): I[] {
    return JSON.parse(this.#native.heads());
  }

  text(revision: I): string {
    return decode(this.#native.text(key(revision)));
  }

  parents(revision: I): I[] {
    return JSON.parse(this.#native.parents(key(revision)));
  }

  /** The origin of each line. */
  blame(revision: I): Origin<I>[] {
    const origins: [I, number][] = JSON.parse(this.#native.blame(key(revision)));
    return origins.map(([revision, line]) => ({ revision, line }));
  }

  /** Who wrote each word, through edits, moves and reverts. The runs cover the text. */
  words(revision: I): Words<I>[] {
    const text = this.text(revision);
    const indexes = new Text(text);
    const runs: [number, number, I][] = JSON.parse(this.#native.words(key(revision)));
    return runs.map(([from, to, revision]) => {
      const [start, end] = [indexes.fromNative(from), indexes.fromNative(to)];
      return { start, end, revision, text: text.slice(start, end) };
    });
  }

  /** The best common ancestors of two revisions, sorted. */
  mergeBases(a: I, b: I): I[] {
    return JSON.parse(this.#native.mergeBases(key(a, "a"), key(b, "b")));
  }

  /** Merges two revisions, and changes nothing. To keep the text, `add` it with both as parents. */
  merge(ours: I, theirs: I, options: MergeOptions = {}): Merged {
    return merged(this.#native.merge(key(ours, "ours"), key(theirs, "theirs"), nativeOptions(options)));
  }

  /** Places each of `spans`, which are on the revision `from`, on the revision `to`. */
  reanchor(from: I, to: I, spans: Spans): Placement[] {
    return reanchor(this.text(from), this.text(to), spans);
  }

  /** One line of JSON with what a replica lacks whose heads are `known`, for its `join`. */
  log(known: Iterable<I> = []): string {
    return this.#native.log(keys(known, "known"));
  }

  /**
   * Adds the revisions of another replica, or of its log, and returns how many are new. If it
   * throws, nothing was added.
   */
  join(other: History<I> | Saved): number {
    return this.#native.join(bytesOf(other instanceof History ? other.log() : other, "other"));
  }

  /** One line of JSON with all revisions but the first `start`, to append to those. */
  save(start = 0): string {
    return this.#native.save(check.index(start, "start"));
  }

  toJSON(): { version: number } {
    return JSON.parse(this.save());
  }
}
