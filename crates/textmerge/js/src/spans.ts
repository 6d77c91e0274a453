import * as check from "./arguments.js";
import * as native from "./native.js";
import { encode, Text } from "./text.js";

/** A part of a text, such that `text.slice(start, end)` is that part. */
export interface Span {
  start: number;
  end: number;
}

/** Spans as pairs `[start, end]`, or as objects with those fields. */
export type Spans = Iterable<readonly [start: number, end: number] | readonly number[] | Readonly<Span>>;

/**
 * What became of a span. An `ambiguous` one has the best of several places that fit alike. A
 * `deleted` one is empty, about where its text was.
 */
export type Status = "kept" | "moved" | "edited" | "ambiguous" | "deleted";

export interface Placement extends Span {
  status: Status;
}

/** Some words with what stood around them, as in the W3C's `TextQuoteSelector`. */
export interface Quote {
  exact: string;
  prefix?: string;
  suffix?: string;
  /** The index at which they once were, which decides between places that fit alike. */
  near?: number;
}

/** The ends of `spans`, one after the other. */
export function offsetsOf(spans: Spans): Uint32Array {
  const ends = check.list(spans, "spans", (span, name) => {
    if (typeof span !== "object" || span === null) throw check.wrong(name, "[start, end]", span);
    const [start, end] = "start" in span ? [span.start, span.end] : [span[0], span[1]];
    return [check.index(start, `the start of ${name}`), check.index(end, `the end of ${name}`)];
  });
  return Uint32Array.from(ends.flat());
}

function onText(text: Text, { start, end, status }: Placement): Placement {
  return { start: text.fromNative(start), end: text.fromNative(end), status };
}

/**
 * Places each of `spans`, which are on `oldText`, on `newText`. A span whose words are gone is
 * `deleted`, and does not land on a lookalike.
 *
 * @example
 * reanchor("My Pari trip", "On my Paris trip", [[3, 7]]); // [{ start: 6, end: 11, status: "edited" }]
 */
export function reanchor(oldText: string, newText: string, spans: Spans): Placement[] {
  const before = new Text(check.string(oldText, "oldText"));
  const after = new Text(check.string(newText, "newText"));
  const offsets = offsetsOf(spans).map((offset) => before.toNative(offset));
  const placed: Placement[] = JSON.parse(native.reanchor(before.encoded, after.encoded, offsets));
  return placed.map((placement) => onText(after, placement));
}

/** Finds a quote in `text`, for when the text that it was taken from is gone. */
export function findQuote(text: string, quote: Quote): Placement {
  if (typeof quote !== "object" || quote === null) throw check.wrong("quote", "{ exact }", quote);
  const within = new Text(check.string(text, "text"));
  const found = native.findQuote(
    within.encoded,
    encode(check.string(quote.prefix ?? "", "prefix")),
    encode(check.string(quote.exact, "exact")),
    encode(check.string(quote.suffix ?? "", "suffix")),
    quote.near == null ? undefined : within.toNative(check.index(quote.near, "near")),
  );
  return onText(within, JSON.parse(found));
}
