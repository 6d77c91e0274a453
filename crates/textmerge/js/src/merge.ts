// The entry point `textmerge/merge`.

export type { Id } from "./arguments.js";
export type { Conflict, Lines, Merged, MergeInput, MergeOptions, Resolution } from "./three-way.js";
export { merge, mergeBases } from "./three-way.js";
