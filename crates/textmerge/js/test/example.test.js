// The example page, in Chromium.

import assert from "node:assert/strict";
import { join } from "node:path";
import process from "node:process";
import test from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { DIST } from "./support.js";

const args = ["--disable-gpu", "--disable-quic", "--disable-component-update"];
// Chromium's sandbox does not start for root.
if (process.getuid?.() === 0) args.push("--no-sandbox");

test("two editors sync, and the comment stays on its phrase", async (t) => {
  const browser = await puppeteer.launch({ executablePath: process.env.BROWSER_PATH, args, timeout: 180_000 });
  t.after(() => browser.close());
  const [page, errors] = [await browser.newPage(), []];
  page.on("pageerror", (error) => errors.push(error));
  await page.setViewport({ width: 1000, height: 900 });
  await page.goto(pathToFileURL(join(DIST, "textmerge-example.html")).href);

  const value = (name) => page.$eval(`#${name}`, (editor) => editor.value);
  const text = (selector) => page.$$eval(selector, (all) => all.map((it) => it.textContent).join(""));
  const replace = async (name, old, typed) => {
    const at = (await value(name)).indexOf(old);
    await page.focus(`#${name}`);
    await page.$eval(`#${name}`, (editor, ...range) => editor.setSelectionRange(...range), at, at + old.length);
    await page.keyboard.type(typed);
  };

  const start = await value("ada");
  const edits = [
    ["ada", "We take", "This year we take"],
    ["ada", "- sun hat", "- sun hat\n- <b>map</b>"],
    ["bo", "old harbour", "castle 🏰"],
    ["bo", "- sun hat", "- sun hat\n- camera"],
  ];
  for (const edit of edits) await replace(...edit);
  await page.click("#sync");
  const merged = edits.reduceRight((note, [, old, typed]) => note.replace(old, typed), start);
  assert.deepEqual([await value("ada"), await value("bo"), await text("#merged")], [merged, merged, merged]);
  assert.match(await text("#merged .ada"), /This year.*<b>map<\/b>/s);
  assert.match(await text("#merged .bo"), /castle 🏰.*camera/s);
  assert.equal(await text("#merged .commented"), "the night train");
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, "example.png") });

  await replace("ada", "400", "300");
  await replace("bo", "400", "500");
  for (const _ of [1, 2]) {
    await page.click("#sync");
    assert.match(await text("#status"), /conflict/);
  }
  assert.match(await value("bo"), /<<<<<<<.*300.*=======.*500/s);
  assert.deepEqual(errors, []);
});
