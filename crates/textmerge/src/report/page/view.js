// Drawing the report. The folder on view is in the address, so Back and links work.
// Names and paths become text nodes and attributes, never markup.

const PALETTE = [
  "#6fa8e8", "#f2a65a", "#7cc98b", "#ea8385", "#b49be3",
  "#62c9c9", "#e8cf62", "#ee9fcb", "#c4a080", "#b5cf6b",
];
const OTHERS = "#c3c9d2";
/** Smaller files share tiles, which bounds the number of tiles by the size of the map. */
const MIN_TILE_AREA = 120;
const MAX_NESTING = 3;
const HEADING_HEIGHT = 17;
const SHORT_TABLE = 12;

/** @typedef {{name: string, value: (total: AuthorTotal) => number | string}} Column */
/** @type {Column[]} */
const COLUMNS = [
  { name: "Author", value: (total) => data.authors[total.author][0] },
  { name: "Lines", value: (total) => total.lines },
  { name: "Share", value: (total) => total.lines },
  { name: "Files", value: (total) => total.files },
  { name: "Latest", value: (total) => total.newest },
];

const root = new Entry("", data.title, 0, data.paths.length);
const view = { folder: root, column: COLUMNS[1], descending: true, allAuthors: false };
const colouring = /** @type {HTMLSelectElement} */ (byId("colouring"));
const [oldYear, newYear] = [yearAtShare(0.01), yearAtShare(0.99)];
/** @type {Map<number, string>} */
let authorColours = new Map();

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {string} id @param {(Node | string)[]} children */
function fill(id, children) {
  const fragment = new DocumentFragment();
  for (const child of children) fragment.append(child);
  byId(id).replaceChildren(fragment);
}

const numbers = new Intl.NumberFormat("en");

/** @param {number} number @param {string} noun */
function count(number, noun) {
  return `${numbers.format(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} part @param {number} whole */
function percent(part, whole) {
  return `${((100 * part) / whole).toFixed(1)}%`;
}

/** @param {string} path */
function address(path) {
  return `#/${path.split("/").map(encodeURIComponent).join("/")}`;
}

/** @param {string} colour */
function swatch(colour) {
  const box = element("span", { className: "swatch" });
  box.style.background = colour;
  return box;
}

/**
 * The year by which this share of all lines was written. The ends of the colour scale are such
 * years, so that one commit with an absurd date cannot squeeze it.
 * @param {number} share
 */
function yearAtShare(share) {
  let lines = 0;
  for (const [year, written] of [...root.totals.years].sort((a, b) => a[0] - b[0])) {
    lines += written;
    if (lines >= share * root.lines) return year;
  }
  return 0;
}

/** @param {number} year */
function yearColour(year) {
  const newness = Math.min(1, Math.max(0, (year - oldYear) / (newYear - oldYear || 1)));
  return `color-mix(in oklab, #f5b041 ${100 * newness}%, #5b9bd9)`;
}

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/**
 * Cuts `box` into one box for each of `sizes`, as near to square as it can: the squarified tree
 * map of Bruls, Huizing and van Wijk.
 * @param {number[]} sizes Positive, and best in falling order.
 * @param {Box} box
 * @returns {Box[]}
 */
function squarify(sizes, { x, y, width, height }) {
  const scale = (width * height) / sizes.reduce((sum, size) => sum + size, 0);
  const areas = sizes.map((size) => size * scale);
  const boxes = [];
  for (let start = 0; start < areas.length; ) {
    const side = Math.min(width, height);
    let [end, sum, best] = [start, 0, Infinity];
    for (; end < areas.length; end++) {
      const square = ((sum + areas[end]) / side) ** 2;
      const worst = Math.max(areas[start] / square, square / areas[end]);
      if (worst > best) break;
      [sum, best] = [sum + areas[end], worst];
    }
    const [depth, isColumn] = [sum / side, width >= height];
    for (let along = 0; start < end; start++) {
      const length = areas[start] / depth;
      boxes.push(
        isColumn
          ? { x, y: y + along, width: depth, height: length }
          : { x: x + along, y, width: length, height: depth },
      );
      along += length;
    }
    if (isColumn) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
  return boxes;
}

/** @param {Box} box @param {string} label @param {string} title @param {string} href */
function tile(box, label, title, href) {
  const made = element("a", { className: "tile", title }, box.height > 13 ? label : "");
  if (href) made.href = href;
  const { x, y, width, height } = box;
  made.style.cssText = `left:${x}px;top:${y}px;width:${width}px;height:${height}px`;
  if (width < 28) made.textContent = "";
  return made;
}

/** @param {Entry} entry */
function colourOf({ totals }) {
  if (colouring.value === "age") return yearColour(Math.round(totals.meanYear));
  return authorColours.get(totals.authors[0].author) ?? OTHERS;
}

/**
 * The children of `folder` that can be seen in `box`, and the rest in a batch for each colour.
 * @param {Entry} folder
 * @param {Box} box
 * @returns {{entries: Entry[], lines: number}[]} With the most lines first.
 */
function batches(folder, box) {
  const least = (MIN_TILE_AREA * folder.lines) / (box.width * box.height);
  /** @type {Map<Entry | string, {entries: Entry[], lines: number}>} */
  const found = new Map();
  for (const child of folder.children) {
    const key = child.lines >= least ? child : colourOf(child);
    const batch = found.get(key) ?? { entries: [], lines: 0 };
    found.set(key, batch);
    batch.entries.push(child);
    batch.lines += child.lines;
  }
  return [...found.values()].sort((a, b) => b.lines - a.lines);
}

/** @param {Entry} folder @param {Box} box @param {number} level @param {HTMLElement[]} tiles */
function layOut(folder, box, level, tiles) {
  const all = batches(folder, box);
  const boxes = squarify(all.map((batch) => batch.lines), box);
  all.forEach(({ entries: [entry, ...others], lines }, index) => {
    const { x, y, width, height } = boxes[index];
    const [top] = entry.totals.authors;
    const owner = `, ${data.authors[top.author][0]} ${percent(top.lines, entry.lines)}`;
    const label = others.length ? `${numbers.format(others.length + 1)} smaller` : entry.name;
    const title = `${folder.path}${label}\n${count(lines, "line")}${others.length ? "" : owner}`;
    const opens = entry.isFolder && !others.length;
    const href = opens || level > 1 ? address(opens ? entry.path : folder.path) : "";
    const made = tile(boxes[index], label, title, href);
    if (level > 1) made.tabIndex = -1;
    tiles.push(made);
    if (opens && level < MAX_NESTING && width > 60 && height > 50) {
      made.classList.add("frame");
      const inside = { width: width - 4, height: height - HEADING_HEIGHT - 2 };
      layOut(entry, { x: x + 2, y: y + HEADING_HEIGHT, ...inside }, level + 1, tiles);
    } else {
      made.style.backgroundColor = colourOf(entry);
      made.classList.toggle("batch", others.length > 0);
    }
  });
}

function drawMap() {
  const { clientWidth: width, clientHeight: height } = byId("map");
  /** @type {HTMLElement[]} */
  const tiles = [];
  layOut(view.folder, { x: 0, y: 0, width, height }, 1, tiles);
  fill("map", tiles);

  const keys = [...authorColours].map(([author, colour]) => [colour, data.authors[author][0]]);
  if (view.folder.totals.authors.length > keys.length) keys.push([OTHERS, "others"]);
  const years = new Set([oldYear, Math.round((oldYear + newYear) / 2), newYear]);
  const ages = [...years].map((year) => [yearColour(year), `${year}`]);
  const legend = colouring.value === "age" ? ages : keys;
  fill("legend", legend.map(([colour, name]) => element("li", {}, swatch(colour), name)));
}

/** @param {(Node | string)[][]} cells */
function tableRow(cells) {
  return element("tr", {}, ...cells.map((contents) => element("td", {}, ...contents)));
}

/** @param {Column} column */
function heading(column) {
  const onclick = () => {
    view.descending = column === view.column ? !view.descending : column !== COLUMNS[0];
    view.column = column;
    drawAuthors();
    byId("columns").querySelectorAll("button")[COLUMNS.indexOf(column)].focus();
  };
  const order = view.descending ? "descending" : "ascending";
  const ariaSort = column === view.column ? order : null;
  return element("th", { ariaSort }, element("button", { type: "button", onclick }, column.name));
}

function drawAuthors() {
  const collator = new Intl.Collator();
  const authors = [...view.folder.totals.authors].sort((first, second) => {
    const [a, b] = [first, second].map(view.column.value);
    const order = typeof a === "number" ? a - Number(b) : collator.compare(a, `${b}`);
    return view.descending ? -order : order;
  });
  const row = (/** @type {AuthorTotal} */ { author, lines, files, newest }) => {
    const [name, emails] = data.authors[author];
    const who = element("span", { title: emails.join("\n") }, name);
    const figures = [numbers.format(lines), percent(lines, view.folder.lines)];
    const cells = [...figures, numbers.format(files), `${newest}`].map((text) => [text]);
    return tableRow([[swatch(authorColours.get(author) ?? OTHERS), who], ...cells]);
  };
  fill("columns", COLUMNS.map(heading));
  fill("authors", (view.allAuthors ? authors : authors.slice(0, SHORT_TABLE)).map(row));
  byId("more").hidden = authors.length <= SHORT_TABLE;
  byId("more").textContent = view.allAuthors ? "Show fewer" : `Show all ${authors.length}`;
}

function drawYears() {
  const { years } = view.folder.totals;
  const all = new Set(years.keys());
  for (let year = oldYear; years.size && year <= Math.min(newYear, oldYear + 60); year++) {
    all.add(year);
  }
  const most = [...years.values()].reduce((a, b) => Math.max(a, b), 0);
  const column = (/** @type {number} */ year) => {
    const lines = years.get(year) ?? 0;
    const bar = element("div", {});
    bar.style.height = `${lines && Math.max(1, (130 * lines) / most)}px`;
    bar.style.background = yearColour(year);
    const title = `${year}: ${count(lines, "line")}, ${percent(lines, view.folder.lines)}`;
    const label = element("span", {}, `${year}`);
    return element("div", { className: "year", title, role: "img" }, bar, label);
  };
  byId("years").classList.toggle("crowded", all.size * 36 > byId("years").clientWidth);
  fill("years", [...all].sort((a, b) => a - b).map(column));
}

function drawHeld() {
  const { path } = view.folder;
  const held = data.held.filter(({ key }) => {
    return key === "." || `${key}/`.startsWith(path) || path.startsWith(`${key}/`);
  });
  const limit = SHORT_TABLE / 2;
  const rows = held.map(({ key, lines, top_author }) => () => {
    const link = element("a", { href: address(`${key}/`) }, key);
    return tableRow([[link], [top_author], [count(lines, "line")]]);
  });
  const onclick = () => fill("held", rows.map((row) => row()));
  const more = element("button", { type: "button", onclick }, `Show all ${held.length}`);
  const last = held.length > limit ? [tableRow([[more], [], []])] : [];
  const first = rows.slice(0, limit).map((row) => row());
  fill("held", held.length ? [...first, ...last] : [tableRow([["None"]])]);
}

function pathInAddress() {
  try {
    return decodeURIComponent(location.hash.slice(2));
  } catch {
    return "";
  }
}

function draw() {
  const trail = root.trailTo(pathInAddress());
  const folder = trail[trail.length - 1];
  const { authors } = folder.totals;
  view.folder = folder;
  authorColours = new Map(authors.slice(0, PALETTE.length).map((a, i) => [a.author, PALETTE[i]]));
  const files = count(folder.end - folder.start, "file");
  const lines = count(folder.lines, "line");
  fill("totals", [`${lines} in ${files} by ${count(authors.length, "author")}`]);
  fill("trail", trail.flatMap((entry) => {
    const name = entry === root ? "All files" : entry.name.slice(0, -1);
    return entry === folder ? [name] : [element("a", { href: address(entry.path) }, name), " / "];
  }));
  drawMap();
  drawAuthors();
  drawYears();
  drawHeld();
}

document.title = `Ownership of ${data.title}`;
fill("title", [document.title]);
byId("totals").after(...data.notes.map((note) => element("p", {}, note)));
byId("more").addEventListener("click", () => {
  view.allAuthors = !view.allAuthors;
  drawAuthors();
});
colouring.addEventListener("change", drawMap);
addEventListener("hashchange", draw);
addEventListener("resize", draw);
draw();
