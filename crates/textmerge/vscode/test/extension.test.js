// The packed extension, as a reader uses it. The tests share one window, and run in order.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { after, before, test } from "node:test";
import { Workbench } from "./workbench.js";

const home = realpathSync(mkdtempSync(join(tmpdir(), "textmerge-code-")));
const folder = join(home, "project");
const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
const identity = ["-c", "user.name=Cam", "-c", "user.email=cam@example.com"];
const git = (/** @type {string[]} */ ...args) =>
  execFileSync("git", [...identity, ...args], { cwd: folder, env }).toString();

/** @param {string} author @param {string} subject @param {Record<string, string>} files */
function commit(author, subject, files) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  git("add", ".");
  git("commit", "-qm", subject, `--author=${author} <${author}@example.com>`);
}

const REST = Array.from({ length: 20 }, (_, n) => `v${n} = ${n}\n`).join("");
const MARKUP = "Raise ![x](x.png) <b>it</b>";
const fetchPages = (/** @type {number} */ limit) => `def fetch_pages(session, address):
    pages = session.request_all(address)
    ordered = sorted(pages, key=page_number)
    kept = ordered.take(limit=${limit})
    report_progress(session, len(kept))
    return combine_pages(kept, address)
`;
const [STATUS, CODE, TAB] = [".statusbar-item", ".view-line span", ".tab.active"];

/** @type {Workbench} */
let code;

before(async () => {
  mkdirSync(folder);
  git("init", "-q", "-b", "main");
  commit("Ada", "Fetch pages", { "all.py": REST + fetchPages(1), "call.py": "f(host, 30)\n" });
  commit("Bo", "Take two", { "all.py": REST + fetchPages(2) });
  commit("Cy", "Split the module", { "all.py": REST, "pages.py": fetchPages(2) });
  commit("Di", MARKUP, { "pages.py": fetchPages(3) });
  git("checkout", "-qb", "topic");
  commit("Ed", "Use $(check)", { "call.py": "f(proxy, 30)\n" });
  git("checkout", "-q", "main");
  commit("Flo", "Wait longer", { "call.py": "f(host, 60)\n" });
  assert.equal(spawnSync("git", [...identity, "merge", "topic"], { cwd: folder, env }).status, 1);
  code = await Workbench.start(home);
  await code.open(folder, "pages.py:4");
});

after(async () => {
  await code?.close();
  rmSync(home, { recursive: true, maxRetries: 10 });
});

test("the current line and the status bar name the author", async () => {
  await code.sees(STATUS, "Di, ");
  await code.sees(CODE, MARKUP);
});

test("the hover has the diff, and the message as text", async () => {
  await code.run("Show or Focus Hover");
  await code.sees(".monaco-hover", MARKUP);
  await code.sees(".monaco-hover", "- kept = ordered.take(limit=2)");
  assert.equal(await code.page.$(".monaco-hover img, .monaco-hover b"), null);
  await code.page.keyboard.press("Escape");
});

test("keys step back through a split, and forward again", async () => {
  for (const [key, author, name] of /** @type {const} */ ([
    ["Comma", "Bo", "pages.py"],
    ["Comma", "Ada", "all.py"],
    ["Period", "Bo", "pages.py"],
    ["Period", "Di", "pages.py"],
  ])) {
    await code.press("Alt", key);
    await code.sees(STATUS, `${author}, `);
    await code.sees(TAB, name);
  }
});

test("presses that come at once each take a step", async () => {
  for (const [key, author] of /** @type {const} */ ([
    ["Comma", "Ada"],
    ["Period", "Di"],
  ])) {
    await code.press("Alt", key);
    await code.press("Alt", key);
    await code.sees(STATUS, `${author}, `);
  }
});

test("the gutter and the words see through the split", async () => {
  await code.press("Alt", "KeyB");
  await code.sees(CODE, '"Ada ');
  await code.run("Toggle Authors of Words");
  await code.page.waitForFunction(() => {
    const styles = [...document.querySelectorAll(".view-overlays .cdr")].map((it) =>
      getComputedStyle(it),
    );
    const lined = styles.filter((style) => style.borderBottomWidth === "2px");
    return new Set(lined.map((style) => style.borderBottomColor)).size === 2;
  });
});

test("each entry of the history opens its diff", async () => {
  await code.run("Show History of Selection or Function");
  await code.sees(".pane .monaco-list-row", "moved from all.py");
  await code.sees(".pane .monaco-list-row", "Take two");
  await code.page.locator('.pane .monaco-list-row .label-name::-p-text("Take two")').click();
  await code.sees(".monaco-diff-editor .view-line", "limit=1");
  await code.sees(".monaco-diff-editor .view-line", "limit=2");
});

test("a conflict names its sides, and is resolved with a click", async () => {
  await code.page.locator('.explorer-item .label-name::-p-text("call.py")').click();
  await code.sees(".codelens-decoration", "Ours: Flo, “Wait longer” · Theirs: Ed, “Use $(check)”");
  await code.page.locator('.codelens-decoration a::-p-text("Resolve")').click();
  await code.sees(".notification-list-item", "resolved");
  assert.equal(git("show", ":call.py"), "f(proxy, 60)\n");
});
