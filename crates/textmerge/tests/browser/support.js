// Small repositories, the command, and a browser.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

const folder = mkdtempSync(join(tmpdir(), "textmerge-pages-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/** @param {string} program @param {string[]} args @param {string} [input] */
function run(program, args, input) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  const options = {
    cwd: folder,
    env,
    input,
    maxBuffer: 1 << 30,
    stdio: /** @type {const} */ ("pipe"),
  };
  return execFileSync(program, args, options).toString();
}

/** @typedef {[author: string, year: number, files: Record<string, string>]} Commit */

export class Repository {
  #pages = 0;

  /**
   * A bare repository in which each commit sets some files.
   * @param {string} name @param {Commit[]} commits
   */
  constructor(name, commits) {
    this.name = name;
    const data = (/** @type {string} */ text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
    const script = commits.map(([author, year, files], n) => {
      const who = `${author} <a${n}@example.com> ${Date.UTC(year, 5) / 1000 + n} +0000`;
      const changes = Object.entries(files).map(
        ([path, text]) => `M 644 inline ${path}\n${data(text)}`,
      );
      return `commit refs/heads/main\ncommitter ${who}\n${data("")}${changes.join("")}`;
    });
    const git = process.env.REF_GIT ?? "git";
    run(git, ["init", "-q", "--bare", "-b", "main", name]);
    run(git, ["-C", name, "fast-import", "--quiet"], script.join(""));
  }

  /**
   * What the command prints for `line`.
   * @param {string} line
   */
  textmerge(line) {
    return run(process.env.TEXTMERGE ?? "textmerge", ["-C", this.name, ...line.split(" ")]);
  }

  /**
   * The rows of the CSV for `line`, which must need no quotes.
   * @param {string} line
   */
  csv(line) {
    const [head, ...rows] = this.textmerge(`${line} --format=csv`).trim().split("\r\n");
    const names = head.split(",");
    return rows.map((row) => Object.fromEntries(row.split(",").map((cell, n) => [names[n], cell])));
  }

  /**
   * Writes the page for `line`, and returns its address.
   * @param {string} line
   */
  page(line) {
    const file = join(folder, `${this.name}-${this.#pages++}.html`);
    this.textmerge(`${line} --format=html --output=${file}`);
    return pathToFileURL(file).href;
  }
}

export function launch() {
  const executablePath = process.env.BROWSER_PATH ?? "";
  if (executablePath.includes("firefox"))
    return puppeteer.launch({ browser: "firefox", executablePath });
  const args = ["--disable-gpu", "--disable-quic", "--disable-component-update"];
  // Chromium's sandbox does not start for root.
  if (process.getuid?.() === 0) args.push("--no-sandbox");
  return puppeteer.launch({ executablePath, args });
}

/** A page of the browser, as a reader uses it. */
export class Reader {
  /**
   * What the page's scripts have thrown.
   * @type {unknown[]}
   */
  errors = [];

  /** @param {import("puppeteer-core").Page} page */
  constructor(page) {
    this.page = page;
    page.on("pageerror", (error) => this.errors.push(error));
  }

  /** @param {string} address */
  async open(address, width = 1280) {
    await this.page.goto("about:blank");
    await this.page.setViewport({ width, height: 844 });
    await this.page.goto(address);
  }

  /** Waits until the page has answered what was just done. */
  async settle() {
    await this.page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => setTimeout(done, 20))),
    );
  }

  /**
   * Clicks near the corner, which is all that shows of a folder's tile.
   * @param {string} id
   */
  async click(id) {
    await this.page.click(`[id=${JSON.stringify(id)}]`, { offset: { x: 5, y: 5 } });
    await this.settle();
  }

  /** @param {import("puppeteer-core").KeyInput} key */
  async press(key) {
    await this.page.keyboard.press(key);
    await this.settle();
  }

  /** @param {string} selector */
  texts(selector) {
    return this.page.$$eval(selector, (all) => {
      // biome-ignore lint/performance/useDomNodeTextContent: it is what a reader sees.
      const texts = all.map((node) => /** @type {HTMLElement} */ (node).innerText);
      return texts.map((text) => text.replace(/\s+/g, " ").trim());
    });
  }

  /** @param {string} selector */
  async text(selector) {
    return (await this.texts(selector)).join(" | ");
  }

  /**
   * The rows of the table in the element `id`.
   * @param {string} id
   */
  rows(id) {
    return this.texts(`#${id} tbody tr`);
  }

  focus() {
    return this.page.evaluate(() => document.activeElement?.id);
  }

  /** @param {string} path */
  tile(path) {
    return this.page.$eval(`[id=${JSON.stringify(`tile:${path}`)}]`, (tile) => {
      const { backgroundColor, opacity } = getComputedStyle(tile);
      return { backgroundColor, opacity };
    });
  }

  /** @param {string} name */
  async screenshot(name) {
    const { SCREENSHOTS, BROWSER_PATH } = process.env;
    if (!SCREENSHOTS) return;
    const path = join(SCREENSHOTS, `${BROWSER_PATH?.split("/").pop()}-${name}`);
    await this.page.screenshot({ path: `${path}.png`, fullPage: true });
  }
}
