// The entry point `textmerge`, which has everything.

export * from "./anchor.js";
export { History, type HistoryOptions, type Origin, type Saved, type Words } from "./history.js";
export * from "./merge.js";
