// Two replicas of one note. They share nothing but the logs that they send each other.

import { History, type Placement } from "textmerge";

const NOTE = `# Trip to Lisbon

We take the night train on Friday, and stay near the old harbour.

## Pack

- passport
- sun hat

## Budget

About 400 euros each, with the tickets.
`;
const [PHRASE, COMMENT] = ["the night train", "Book a cabin early."];

function element<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

class Replica {
  readonly history = new History<string>();
  readonly #name: string;
  readonly #editor: HTMLTextAreaElement;
  /** The revision that the editor's text was made from. */
  revision = "start";

  constructor(name: string) {
    this.#name = name;
    this.#editor = element(name);
    this.#editor.value = NOTE;
    this.history.add(this.revision, NOTE);
  }

  /** Adds what was typed. An id starts with its author's name. */
  commit(): void {
    if (this.#editor.value === this.history.text(this.revision)) return;
    const id = `${this.#name}-${this.history.size}`;
    this.history.add(id, this.#editor.value, { parents: [this.revision] });
    this.revision = id;
  }

  /** Each replica makes the same merge. Its id comes from its parents, so it is the same too. */
  merge(): void {
    const [ours, theirs] = this.history.heads();
    if (theirs !== undefined) {
      const merged = this.history.merge(ours, theirs, { resolve: "all", path: "note.md" });
      this.history.add(`merge-${ours}-${theirs}`, merged.text, { parents: [ours, theirs] });
    }
    [this.revision] = this.history.heads();
    this.#editor.value = this.history.text(this.revision);
  }
}

const [ada, bo] = [new Replica("ada"), new Replica("bo")];

/** The comment's place in the last revision that had its phrase, which may yet come back. */
const start = NOTE.indexOf(PHRASE);
let anchor = { revision: ada.revision, start, end: start + PHRASE.length };

function show({ history, revision }: Replica): void {
  const [place] = history.reanchor(anchor.revision, revision, [anchor]);
  const isLost = place.status === "deleted";
  if (!isLost) anchor = { revision, start: place.start, end: place.end };
  const text = history.text(revision);
  const pieces = history.words(revision).flatMap((run) => {
    const cuts = [run.start, ...within(place, run.start, run.end), run.end];
    return cuts.slice(1).map((end, nth) => {
      const piece = document.createElement("span");
      piece.textContent = text.slice(cuts[nth], end);
      piece.className = run.revision.split("-")[0];
      piece.title = run.revision;
      piece.classList.toggle("commented", place.start <= cuts[nth] && end <= place.end);
      return piece;
    });
  });
  element("merged").replaceChildren(...pieces);
  const subject = isLost ? "a phrase that is gone" : `“${text.slice(place.start, place.end)}”`;
  element("comment").textContent = `Comment on ${subject}: ${COMMENT}`;
}

/** The ends of `place` that lie between `start` and `end`. */
function within(place: Placement, start: number, end: number): number[] {
  return [place.start, place.end].filter((at) => start < at && at < end);
}

element("sync").addEventListener("click", () => {
  ada.commit();
  bo.commit();
  bo.history.join(ada.history.log(bo.history.heads()));
  ada.history.join(bo.history.log(ada.history.heads()));
  ada.merge();
  bo.merge();
  const hasMarkers = /^<{7} /m.test(ada.history.text(ada.revision));
  element("status").textContent = hasMarkers
    ? "The edits conflict. Settle what is marked, and sync again."
    : "In sync.";
  show(ada);
});
show(ada);
