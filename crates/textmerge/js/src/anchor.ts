// The entry point `textmerge/anchor`.

export { ChangeSet, type Edit, type Mapped, type Stick, type Stickiness } from "./changes.js";
export type { Placement, Quote, Span, Spans, Status } from "./spans.js";
export { findQuote, reanchor } from "./spans.js";
