// The report's numbers: folders and their totals.
// This file and view.js are joined into one script.

/**
 * @typedef {object} Data
 * @property {string} title
 * @property {[string, string[]][]} authors Each name, with its addresses.
 * @property {string[]} paths Sorted, so the files of a folder are neighbours.
 * @property {number[][]} shares For each path: author, year, lines, author, year, lines, ...
 * @property {{key: string, lines: number, top_author: string}[]} held
 * @property {string[]} notes
 *
 * @typedef {{author: number, lines: number, files: number, newest: number}} AuthorTotal
 * @typedef {{authors: AuthorTotal[], years: Map<number, number>, meanYear: number}} Totals
 */

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** For each file, how many lines the files before it have. */
const linesBefore = new Float64Array(data.paths.length + 1);
data.shares.forEach((shares, file) => {
  linesBefore[file + 1] = linesBefore[file];
  for (let i = 2; i < shares.length; i += 3) linesBefore[file + 1] += shares[i];
});

/** A file or a folder: a range of `data.paths`. What is below it is worked out on demand. */
// biome-ignore lint/correctness/noUnusedVariables: view.js uses it.
class Entry {
  /** @type {Entry[] | undefined} */
  #children;
  /** @type {Totals | undefined} */
  #totals;

  /**
   * @param {string} path Empty for the top, and ending in a slash for any other folder.
   * @param {string} name
   * @param {number} start
   * @param {number} end
   */
  constructor(path, name, start, end) {
    this.path = path;
    this.name = name;
    this.start = start;
    this.end = end;
    this.lines = linesBefore[end] - linesBefore[start];
    this.isFolder = path === "" || path.endsWith("/");
  }

  /** @returns {Entry[]} With the most lines first. */
  get children() {
    if (this.#children) return this.#children;
    const children = [];
    for (let start = this.start; this.isFolder && start < this.end; ) {
      const slash = data.paths[start].indexOf("/", this.path.length);
      const path = slash < 0 ? data.paths[start] : data.paths[start].slice(0, slash + 1);
      let end = start + 1;
      while (slash >= 0 && end < this.end && data.paths[end].startsWith(path)) end++;
      children.push(new Entry(path, path.slice(this.path.length), start, end));
      start = end;
    }
    this.#children = children.sort((a, b) => b.lines - a.lines);
    return this.#children;
  }

  /** @returns {Totals} Its authors come with the most lines first. */
  get totals() {
    if (this.#totals) return this.#totals;
    /** @type {Map<number, AuthorTotal>} */
    const authors = new Map();
    /** @type {Map<number, number>} */
    const years = new Map();
    let yearSum = 0;
    for (const shares of data.shares.slice(this.start, this.end)) {
      for (let i = 0; i < shares.length; i += 3) {
        const [author, year, lines] = [shares[i], shares[i + 1], shares[i + 2]];
        const total = authors.get(author) ?? { author, lines: 0, files: 0, newest: year };
        authors.set(author, total);
        total.lines += lines;
        total.newest = Math.max(total.newest, year);
        // An author's shares of a file are neighbours.
        if (i === 0 || shares[i - 3] !== author) total.files++;
        years.set(year, (years.get(year) ?? 0) + lines);
        yearSum += year * lines;
      }
    }
    const ranked = [...authors.values()].sort((a, b) => b.lines - a.lines);
    this.#totals = { authors: ranked, years, meanYear: yearSum / this.lines };
    return this.#totals;
  }

  /**
   * @param {string} path
   * @returns {Entry[]} The folders from this one down towards `path`, as far as they exist.
   */
  trailTo(path) {
    /** @type {Entry[]} */
    const trail = [];
    for (let /** @type {Entry | undefined} */ next = this; next; ) {
      trail.push(next);
      next = next.children.find((child) => child.isFolder && path.startsWith(child.path));
    }
    return trail;
  }
}
