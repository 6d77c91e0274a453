// Checks of what callers pass. WebAssembly would silently turn -1, 1.5 or "7" into another number.

/** The largest offset that WebAssembly can map. No engine has longer strings. */
const MAX_OFFSET = 2 ** 31 - 1;

/** The name of a revision or a commit: a string or an integer. */
export type Id = string | number;

export function wrong(name: string, expected: string, value: unknown): TypeError {
  const kind = Array.isArray(value) ? "an array" : `a value of type ${typeof value}`;
  const isShown = value == null || typeof value === "number" || typeof value === "boolean";
  const found = typeof value === "string" ? JSON.stringify(value.slice(0, 40)) : kind;
  return new TypeError(`${name} must be ${expected}, not ${isShown ? value : found}`);
}

export function string(value: unknown, name: string): string {
  if (typeof value !== "string") throw wrong(name, "a string", value);
  return value;
}

export function flag(value: unknown, name: string): boolean {
  if (value !== undefined && typeof value !== "boolean") throw wrong(name, "true or false", value);
  return value === true;
}

export function index(value: unknown, name: string): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= MAX_OFFSET) {
    return value;
  }
  throw wrong(name, "an index: a whole number, from 0", value);
}

export function id(value: unknown, name: string): Id {
  if (typeof value === "string" && !/\p{Cs}/u.test(value)) return value;
  if (typeof value === "number" && Number.isSafeInteger(value)) return value;
  throw wrong(name, "an integer or a well-formed string", value);
}

/** Each of `values`, as `read` takes it. A string is iterable too, but is never meant so. */
export function list<T, R>(values: Iterable<T>, name: string, read: (it: T, name: string) => R): R[] {
  if (typeof values !== "object" || !values?.[Symbol.iterator]) throw wrong(name, "an array", values);
  return Array.from(values, (value, place) => read(value, `${name}[${place}]`));
}

/** `given`, if it has no key but the `known` ones. A misspelt option would do nothing. */
export function options<T extends object>(given: T, known: readonly string[]): T {
  if (typeof given !== "object" || given === null || Array.isArray(given)) {
    throw wrong("the options", "an object", given);
  }
  const other = Object.keys(given).find((key) => !known.includes(key));
  if (other !== undefined) {
    throw new TypeError(`unknown option '${other}'; use one of ${known.join(", ")}`);
  }
  return given;
}
