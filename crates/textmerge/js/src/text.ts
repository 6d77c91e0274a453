// JavaScript's strings as Rust's, which cannot hold half of a surrogate pair.
//
// Such a half stands in Rust as the code point U+D0000 above it, in a plane that Unicode leaves
// unassigned. A text that does hold one of those gets a stand-in for each of its halves, so every
// string comes back as it was.

const PLANE = 0xd0000;
const UNFIT = /[\p{Cs}\u{dd800}-\u{ddfff}]/gu;
const STAND_IN = /[\u{dd800}-\u{ddfff}]/gu;

/** A string as Rust gets it, with the way between the indexes of the two. */
export class Text {
  readonly encoded: string;
  /** The indexes of the units that became stand-ins, which take two. */
  readonly #widened: number[] = [];

  constructor(text: string) {
    this.encoded = text.replace(UNFIT, (units: string, at: number) => {
      const standIns = units.split("").map((unit, nth) => {
        this.#widened.push(at + nth);
        return String.fromCodePoint(PLANE + unit.charCodeAt(0));
      });
      return standIns.join("");
    });
  }

  toNative(index: number): number {
    return index + this.#count((at) => at < index);
  }

  fromNative(index: number): number {
    return index - this.#count((at, nth) => at + nth < index);
  }

  /** How many of the widened units are `before` some place. */
  #count(before: (at: number, nth: number) => boolean): number {
    let [low, high] = [0, this.#widened.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (before(this.#widened[middle], middle)) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

export function encode(text: string): string {
  return new Text(text).encoded;
}

export function decode(text: string): string {
  return text.replace(STAND_IN, (it) => String.fromCharCode((it.codePointAt(0) ?? 0) - PLANE));
}
