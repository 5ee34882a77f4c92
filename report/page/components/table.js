// Renders tables in APA style.

import { createElement } from "page/util/dom.js";
import { capitalize, formatCount } from "page/util/format.js";

/** @import {Content} from "page/util/dom.js" */
/** @import {Row} from "page/util/rows.js" */

/** @typedef {[heading: Content, formatCell: (row: Row) => string]} Column */

const maxRowCount = 500;

/** Creates a statistical symbol, which is italic unless it is Greek. @param {string} text */
export const createSymbol = (text, subscript = "", superscript = "") =>
  createElement(
    "span",
    {},
    /^[a-z]/i.test(text) ? createElement("i", {}, text) : text,
    createElement("sub", {}, subscript),
    createElement("sup", {}, superscript),
  );

/** @param {string[]} names @returns {Column[]} */
export const createTextColumns = (names) =>
  names.map((name) => [capitalize(name), (row) => String(row[name] ?? "all")]);

/**
 * @param {Row[]} rows @param {Column[]} labelColumns Left-aligned. @param {Column[]} numberColumns Right-aligned.
 * @param {(row: Row) => string | undefined} getReplacement Returns the text, if any, that replaces a row's numbers.
 */
export function renderTable(rows, labelColumns, numberColumns, getReplacement = () => undefined) {
  /** @param {"th" | "td"} tag @param {(column: Column) => Content} getContent @param {string} [replacement] */
  const createRow = (tag, getContent, replacement) =>
    createElement(
      "tr",
      {},
      ...labelColumns.map((column) => createElement(tag, {}, getContent(column))),
      ...(replacement
        ? [createElement(tag, { colSpan: numberColumns.length }, replacement)]
        : numberColumns.map((column) => createElement(tag, { className: "number" }, getContent(column)))),
    );
  const head = createElement(
    "thead",
    {},
    createRow("th", ([heading]) => heading),
  );
  const body = createElement(
    "tbody",
    {},
    ...rows
      .slice(0, maxRowCount)
      .map((row) => createRow("td", ([, formatCell]) => formatCell(row), getReplacement(row))),
  );
  const node = createElement("div", { className: "table", tabIndex: 0 }, createElement("table", {}, head, body));
  if (rows.length > maxRowCount) {
    node.prepend(
      `Showing the first ${maxRowCount} of ${formatCount(rows.length, "row")}. Use spikestudy export to get all rows.`,
    );
  }
  return node;
}
