// Functions that group, filter and aggregate table rows.

/** @typedef {Record<string, any>} Row Maps each column name to a string, a number or null. */

/** @param {Row} row @param {string[]} columns */
export const getRowKey = (row, columns) => JSON.stringify(columns.map((column) => row[column]));

/**
 * Groups the rows that have equal values in `columns`. The groups are in order of first appearance.
 * @param {Row[]} rows @param {string[]} columns @returns {Row[][]}
 */
export function groupBy(rows, columns) {
  const groups = new Map();
  for (const row of rows) {
    const key = getRowKey(row, columns);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return [...groups.values()];
}

/** @param {Row[]} rows @param {string} column @returns {any[]} */
export const getValues = (rows, column) => rows.map((row) => row[column]);

/** @param {Row[]} rows @param {string} column @returns {any[]} */
export const getLevels = (rows, column) => [...new Set(getValues(rows, column))];

/**
 * Returns the rows that equal `pattern` in `columns`, which defaults to all keys of `pattern`.
 * @param {Row[]} rows @param {Row} pattern
 */
export const filterRows = (rows, pattern, columns = Object.keys(pattern)) =>
  rows.filter((row) => columns.every((column) => row[column] === pattern[column]));

/** @param {string[]} names @param {string[]} excludedNames */
export const excludeNames = (names, ...excludedNames) => names.filter((name) => !excludedNames.includes(name));

/** Parses a table cell that holds one space-separated number per neuron. @param {string} cell */
export const parseNumberList = (cell) => cell.split(" ").map(Number);

/** @param {number[]} values */
export const computeSum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {number[]} values */
export const computeMean = (values) => computeSum(values) / values.length;

/**
 * Returns the minimum and the maximum of the finite `values`.
 * @param {(number | null)[]} values @returns {[number, number]}
 */
export function computeExtent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value !== null && Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  return [low, high];
}

/** @param {Row[]} rows @param {string} column */
export const computeColumnExtent = (rows, column) => computeExtent(getValues(rows, column));

/** @param {Row[]} rows @param {string} column */
export const sortDescending = (rows, column) => [...rows].sort((a, b) => b[column] - a[column]);
