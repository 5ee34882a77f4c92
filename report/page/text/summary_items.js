// The significance criteria and text that all summary items share.

import { capitalize, formatLevels } from "page/util/format.js";

/** @import {Analysis} from "page/data/analysis.js" */
/** @import {Row} from "page/util/rows.js" */

/** @typedef {{text: string, details?: string[], isWarning?: boolean}} SummaryItem */

const alpha = 0.05;

/** @param {number | null} p @param {number} testCount The number of tests in the Bonferroni correction. */
export const isSignificant = (p, testCount = 1) => p !== null && p < alpha / testCount;

/**
 * A permutation test is significant at p ≤ alpha. With 19 permutations, the smallest possible p equals alpha.
 * @param {number | null} p
 */
export const isPermutationSignificant = (p) => p !== null && p <= alpha;

/** Returns false if `testCount` is 1 or less. @param {number} p @param {number} testCount */
export const describeBonferroniResult = (p, testCount, subject = "It") =>
  testCount > 1 &&
  `${subject} ${isSignificant(p, testCount) ? "remains significant" : "is not significant"} after Bonferroni correction ` +
    `for ${testCount} tests.`;

/**
 * Returns text such as "Group ND, band alpha: ", or "" if `columns` is empty.
 * @param {Row} row @param {string[]} columns
 */
export const formatLevelPrefix = (row, columns) =>
  columns.length > 0 ? `${capitalize(formatLevels(row, columns))}: ` : "";

/**
 * Prefixes `text` with the data subset and band of `row`, and capitalizes the result.
 * @param {Analysis} analysis @param {Row} row @param {string} text
 */
export const prefixWithSubset = (analysis, row, text) =>
  capitalize(
    formatLevelPrefix(row, row.band === "broadband" ? analysis.splitColumns : [...analysis.splitColumns, "band"]) +
      text,
  );

const maxDetailCount = 5;

/** @param {string[]} lines */
export const truncateDetails = (lines) =>
  lines.length > maxDetailCount + 1
    ? [...lines.slice(0, maxDetailCount), `${lines.length - maxDetailCount} more are in the table.`]
    : lines;
