// The chart of lines by year: a bar for each, newest first, so that it fits any width.

import { newYear, oldYear, yearColour } from "./colours.js";
import { axisMarks, element, figure, fill, percent, roundFigure } from "./dom.js";
import { data } from "./model.js";

/** @import {View} from "./view.js" */

/** A longer gap is a wrong clock, and gets no empty rows. */
const MAX_SPAN = 60;

/** @param {View} view */
export function drawYears({ subject, author }) {
  const years = subject.years(author);
  const [first, last] = [Math.min(...years.keys()), Math.max(...years.keys())];
  const end = Math.min(last, newYear);
  for (let year = Math.max(first, oldYear, end - MAX_SPAN); year < end; year++) {
    years.set(year, years.get(year) ?? 0);
  }
  const marks = axisMarks(Math.max(0, ...years.values()));
  const along = (/** @type {number} */ lines) => `${(100 * lines) / marks[marks.length - 1]}%`;
  const axis = marks.map((mark) => {
    const label = element("span", {}, roundFigure(mark));
    label.style.left = along(mark);
    return label;
  });
  const rows = [...years]
    .sort((a, b) => b[0] - a[0])
    .map(([year, lines]) => {
      const bar = element("div", {});
      bar.style.cssText = `width:${along(lines)};background:${yearColour(year)}`;
      const track = element("div", { className: "track" }, bar);
      track.style.backgroundSize = `${along(marks[1])} 100%`;
      const share = element(
        "span",
        { className: "faint" },
        percent(lines, subject.linesOf(author)),
      );
      const label = element("span", {}, `${year}`);
      return element(
        "div",
        { className: "year" },
        label,
        track,
        element("span", {}, figure(lines)),
        share,
      );
    });
  const by = author === undefined ? "" : `, of ${data.authors[author][0]}`;
  fill("years-heading", [`Surviving ${data.unit}s by year written${by}`]);
  fill("years", rows.length ? [element("div", { className: "axis" }, ...axis), ...rows] : ["None"]);
}
