import * as check from "./arguments.js";
import * as native from "./native.js";
import { decode, encode } from "./text.js";

export interface MergeOptions {
  /**
   * `true` settles conflicts by the rules that keep both sides' edits. `"all"` adds those that
   * guess intent, and rules can be named. They need a `path`.
   */
  resolve?: boolean | string | readonly string[];
  /** The file's name, such as `note.md`, which tells the rules what kind of text it is. */
  path?: string;
  /** Merge word by word where lines conflict. */
  words?: boolean;
  /** By default git's: `"myers"` for three texts, and `"histogram"` in a `History`. */
  algorithm?: "myers" | "minimal" | "patience" | "histogram";
  /** What stands between the markers of a conflict. */
  style?: "merge" | "diff3" | "zdiff3";
  /** Take this side of each conflict that is left. */
  favor?: "ours" | "theirs" | "union";
  /** The names in the markers. */
  labels?: readonly [ours: string, base: string, theirs: string];
}

export interface MergeInput extends MergeOptions {
  base: string;
  ours: string;
  theirs: string;
}

/** Lines from `start` up to `end`, counted from 0. */
export interface Lines {
  start: number;
  end: number;
}

/** Where a conflict is in the result, and in each input. */
export interface Conflict {
  lines: Lines;
  base: Lines;
  ours: Lines;
  theirs: Lines;
}

/** A conflict that a rule settled. */
export interface Resolution extends Conflict {
  rule: string;
}

export interface Merged {
  /** It has markers around each of the `conflicts`. */
  text: string;
  conflicts: Conflict[];
  resolutions: Resolution[];
}

const OPTIONS = ["resolve", "path", "words", "algorithm", "style", "favor", "labels"];

function ruleList(rules: MergeOptions["resolve"]): string {
  if (rules === undefined || typeof rules === "boolean") return rules ? "default" : "none";
  if (typeof rules === "string") return rules;
  return check.list(rules, "resolve", check.string).join() || "none";
}

export function nativeOptions(options: MergeOptions): string {
  const { resolve, path, words, algorithm, style, favor, labels } = check.options(options, OPTIONS);
  const named = (value: unknown, name: string) => encode(check.string(value, name));
  if (labels !== undefined && labels?.length !== 3) {
    throw check.wrong("labels", "[ours, base, theirs]", labels);
  }
  return JSON.stringify({
    resolve: ruleList(resolve),
    path: path === undefined ? null : [...new TextEncoder().encode(named(path, "path"))],
    words: check.flag(words, "words"),
    algorithm: algorithm === undefined ? null : named(algorithm, "algorithm"),
    style: named(style ?? "merge", "style"),
    favor: favor === undefined ? null : named(favor, "favor"),
    labels: labels && check.list(labels, "labels", named),
  });
}

/** `result` is a line of JSON, and then the text. */
export function merged(result: string): Merged {
  const end = result.indexOf("\n");
  const [conflicts, resolutions] = JSON.parse(result.slice(0, end));
  return { text: decode(result.slice(end + 1)), conflicts, resolutions };
}

/**
 * Merges two edits of `base`, as `git merge-file` does.
 *
 * @example
 * merge({ base: "a red car", ours: "a blue car", theirs: "a red car!", resolve: true, path: "a.md" });
 * // { text: "a blue car!", conflicts: [], resolutions: [{ rule: "words", ... }] }
 */
export function merge(input: MergeInput): Merged {
  const { base, ours, theirs, ...options } = check.options(input, ["base", "ours", "theirs", ...OPTIONS]);
  const text = (value: string, name: string) => encode(check.string(value, name));
  const texts = [text(base, "base"), text(ours, "ours"), text(theirs, "theirs")] as const;
  return merged(native.merge(...texts, nativeOptions(options)));
}

/**
 * The best common ancestors of `a` and `b`, sorted. `parents` has those of each commit, and a parent
 * with no entry is a root. An object's keys are strings, so integers need a `Map`.
 *
 * @example
 * mergeBases({ a: ["r"], b: ["r"] }, "a", "b"); // ["r"]
 */
export function mergeBases(parents: Readonly<Record<string, readonly string[]>>, a: string, b: string): string[];
export function mergeBases<I extends check.Id>(parents: ReadonlyMap<I, Iterable<I>>, a: I, b: I): I[];
export function mergeBases(parents: object, a: check.Id, b: check.Id): check.Id[] {
  if (typeof parents !== "object" || parents === null) throw check.wrong("parents", "an object", parents);
  const [entries, read] =
    parents instanceof Map ? [[...parents], check.id] : [Object.entries(parents), check.string];
  const graph = entries.map(([commit, own]) => [
    read(commit, "a commit"),
    check.list(own, `the parents of ${commit}`, read),
  ]);
  return JSON.parse(native.mergeBases(JSON.stringify([graph, read(a, "a"), read(b, "b")])));
}
