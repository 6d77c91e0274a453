import * as check from "./arguments.js";
import * as native from "./native.js";
import { offsetsOf, type Span, type Spans } from "./spans.js";

/** The text from `start` to `end` gives way to `text`, or to any text of that `length`. */
export type Edit = Span & ({ text: string } | { length: number });

/** The neighbour that a position stays with, when text is inserted at it. */
export type Stick = "left" | "right";

/** What each end of a span sticks to. By default, text inserted at an end stays outside. */
export interface Stickiness {
  start?: Stick;
  end?: Stick;
}

export interface Mapped extends Span {
  /** A `deleted` span is empty, where its text was. */
  fate: "intact" | "edited" | "deleted";
}

function isRight(stick: Stick, name: string): boolean {
  if (stick !== "left" && stick !== "right") throw check.wrong(name, '"left" or "right"', stick);
  return stick === "right";
}

function changesOf(oldLength: number, edits: Iterable<Edit>, isSequence: boolean): native.Changes {
  const numbers = check.list(edits, "edits", (edit, name) => {
    if (typeof edit !== "object" || edit === null) throw check.wrong(name, "an object", edit);
    const length = "text" in edit ? check.string(edit.text, `${name}.text`).length : edit.length;
    const fields = Object.entries({ start: edit.start, end: edit.end, length });
    return fields.map(([field, value]) => check.index(value, `${name}.${field}`));
  });
  const length = check.index(oldLength, "oldLength");
  return new native.Changes(length, Uint32Array.from(numbers.flat()), isSequence);
}

/**
 * Edits that are known, as an editor's are. It holds only their lengths, and never changes.
 *
 * @example
 * new ChangeSet(9, [{ start: 0, end: 0, text: "Hot " }]).mapSpans([[0, 3]]);
 * // [{ start: 4, end: 7, fate: "intact" }]
 */
export class ChangeSet {
  #native: native.Changes;

  /** From `edits` that all count in the text before them, and do not overlap. */
  constructor(oldLength: number, edits: Iterable<Edit>) {
    this.#native = changesOf(oldLength, edits, false);
  }

  /** From `edits` of which each counts in the text that the one before it left. */
  static fromSequence(oldLength: number, edits: Iterable<Edit>): ChangeSet {
    return ChangeSet.#of(changesOf(oldLength, edits, true));
  }

  static #of(changes: native.Changes): ChangeSet {
    const set = new ChangeSet(0, []);
    set.#native.free();
    set.#native = changes;
    return set;
  }

  get oldLength(): number {
    return this.#native.oldLength();
  }

  get newLength(): number {
    return this.#native.newLength();
  }

  /** In order, as the constructor takes them. */
  get edits(): (Span & { length: number })[] {
    return JSON.parse(this.#native.edits());
  }

  mapOffset(offset: number, stick: Stick = "left"): number {
    return this.#native.mapOffset(check.index(offset, "offset"), isRight(stick, "stick"));
  }

  /** A span that is partly replaced keeps the part that survives. */
  mapSpans(spans: Spans, stickiness: Stickiness = {}): Mapped[] {
    const { start = "right", end = "left" } = check.options(stickiness, ["start", "end"]);
    const offsets = offsetsOf(spans);
    return JSON.parse(this.#native.mapSpans(offsets, isRight(start, "start"), isRight(end, "end")));
  }

  /** These edits, and then those of `next`. */
  compose(next: ChangeSet): ChangeSet {
    // One from the package's other entry point is of another class.
    const own = next instanceof ChangeSet ? next : undefined;
    const changes = own ? own.#native : changesOf(next?.oldLength, next?.edits, false);
    return ChangeSet.#of(this.#native.compose(changes));
  }

  /** The edits that take the new text back to the old. */
  invert(): ChangeSet {
    return ChangeSet.#of(this.#native.invert());
  }

  toJSON(): Pick<ChangeSet, "oldLength" | "edits"> {
    return { oldLength: this.oldLength, edits: this.edits };
  }
}
