// Formats numbers in APA style, and converts the store's names to display labels.

import { getMethodInfo, isRegisteredMethod } from "page/data/method_registry.js";
import { computeColumnExtent } from "page/util/rows.js";

/** @import {Row} from "page/util/rows.js" */
/** @import {Analysis} from "page/data/analysis.js" */

const missingValueText = "—";

/** @param {string} text */
const formatMinusSign = (text) => text.replace(/^-(?=[0.]*$)/, "").replace(/^-/, "−");

/** @param {number | null} value */
export const formatFixed = (value, digits = 2) =>
  value === null ? missingValueText : formatMinusSign(value.toFixed(digits));

/**
 * Formats a statistic whose magnitude cannot exceed 1, and which therefore has no leading zero.
 * @param {number | null} value
 */
export const formatBounded = (value, digits = 2) => formatFixed(value, digits).replace(/^(−?)0\./, "$1.");

/** @param {number | null} value */
export const formatSignificant = (value, digits = 3) =>
  value === null
    ? missingValueText
    : formatMinusSign(Math.abs(value) >= 10 ** digits ? value.toFixed() : value.toPrecision(digits));

/**
 * Returns a formatter whose number of decimals gives the largest of `values` three significant digits.
 * @param {(number | null)[]} values
 */
export function createSharedFormatter(values) {
  const maxMagnitude =
    values.reduce((/** @type {number} */ maximum, value) => Math.max(maximum, Math.abs(value ?? 0)), 0) || 1;
  return (/** @type {number | null} */ value) =>
    formatFixed(value, Math.min(20, Math.max(0, 2 - Math.floor(Math.log10(maxMagnitude)))));
}

/** Formats `value` with up to `digits` significant digits and no trailing zeros. @param {number} value */
export const formatCompact = (value, digits = 6) => formatMinusSign(String(Number(value.toPrecision(digits))));

/** Rounds a time to 0.1 ms. @param {number} timeMs */
export const formatMilliseconds = (timeMs) => formatCompact(Number(timeMs.toFixed(1)), 9);

/** Returns text such as "n = 12" or "n = 10 to 12". @param {Row[]} rows */
export function formatSampleSizes(rows) {
  const [minimum, maximum] = computeColumnExtent(rows, "n");
  return `n = ${minimum < maximum ? `${minimum} to ` : ""}${maximum}`;
}

/** @param {number | null} value */
export const formatDegreesOfFreedom = (value) => formatFixed(value, Number.isInteger(value) ? 0 : 2);

/** @param {number | null} fraction */
export const formatPercent = (fraction) =>
  fraction === null ? missingValueText : `${formatFixed(100 * fraction, 1)}%`;

/**
 * A p-value just below .05 gets four decimals and is capped at .0499, because ".050" would appear not significant.
 * @param {number | null} p
 */
export function formatPValue(p) {
  if (p === null) return missingValueText;
  if (p < 0.001 || p > 0.999) return p < 0.001 ? "< .001" : "> .999";
  return p >= 0.0495 && p < 0.05 ? formatBounded(Math.min(p, 0.0499), 4) : formatBounded(p, 3);
}

/** Returns text such as "p = .032" or "p < .001". @param {number | null} p */
export const formatPStatement = (p) => `p ${formatPValue(p).replace(/^(?![<>])/, "= ")}`;

/** @param {number | null} low @param {number | null} high @param {(value: number) => string} format */
export const formatInterval = (low, high, format = formatSignificant) =>
  low === null || high === null ? missingValueText : `[${format(low)}, ${format(high)}]`;

/** @param {number} count @param {string} singular */
export const formatCount = (count, singular, plural = `${singular}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? singular : plural}`;

/** @param {unknown[]} items @param {"conjunction" | "disjunction"} type */
export const formatList = (items, type = "conjunction") =>
  new Intl.ListFormat("en-GB", { type }).format(items.map(String));

/** Returns text such as "Fz, Cz and 3 more". @param {string[]} items @param {number} maxItemCount */
export const formatTruncatedList = (items, maxItemCount) =>
  formatList(
    items.length > maxItemCount + 1 ? [...items.slice(0, maxItemCount), `${items.length - maxItemCount} more`] : items,
  );

/** @param {string} text */
export const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * Joins the non-empty strings in `fragments` with spaces, and ignores all other values.
 * @param {unknown[]} fragments
 */
export const joinSentences = (...fragments) =>
  fragments.filter((fragment) => typeof fragment === "string" && fragment).join(" ");

/** Returns text such as "group ND, time T1". @param {Row} row @param {string[]} columns */
export const formatLevels = (row, columns) => columns.map((column) => `${column} ${row[column]}`).join(", ");

/** Converts "group:time" to "Group × Time". @param {string} effect */
export const formatEffectName = (effect) => effect.split(":").map(capitalize).join(" × ");

/** Formats a contrast such as "T2 - T1". @param {string} contrast */
export const formatContrast = (contrast) => contrast.replaceAll(" - ", " − ").replaceAll(") x (", ") × (");

/** Formats the factor levels at which a follow-up test was run. @param {Row} row */
export function formatTestLevels(row) {
  // Colons separate the levels. If a level contains a colon, such as "10:30", the text is returned unchanged.
  const levels = row.at_level?.split(":") ?? ["all"];
  return levels.length === (row.at?.split(":").length ?? 1) ? levels.join(", ") : row.at_level;
}

/** @param {string} measure */
export const formatMeasureName = (measure) => measure.replaceAll("_", " ");

/** @param {Analysis} analysis @param {string} measure */
export const getMeasureUnit = (analysis, measure) =>
  ({ log_power: "log₁₀ µV²", mean_amplitude: analysis.amplitudeUnit, mean_level: "SD" })[measure] ?? "a.u.";

/** Returns the axis label of `measure`, with its unit. @param {Analysis} analysis @param {string} measure */
export function formatMeasureLabel(analysis, measure) {
  return `${capitalize(formatMeasureName(measure))} (${getMeasureUnit(analysis, measure)})`;
}

/** @type {Record<string, string>} The values of the `method` column that are not registered methods. */
const builtInMethodLabels = {
  cube: "Cube + best readout",
  no_cube: "Spikes, no cube",
  untrained: "Untrained cube",
  covariates: "Covariates only",
  persistence: "Persistence",
};

/** @param {string} method */
export const formatMethodName = (method) =>
  isRegisteredMethod("readout.method", method)
    ? `Cube + ${getMethodInfo("readout.method", method).label}`
    : (builtInMethodLabels[method] ?? getMethodInfo("validation.compare", method).label);

/** @param {Row} row */
export const isCubeMethod = (row) => row.method === "cube" || isRegisteredMethod("readout.method", row.method);

export const baselineFeatureNames = {
  eeg: "log band power",
  erp: "mean amplitudes in time bins",
  fmri: "mean voxel values",
  series: "each variable's level, variability and lagged correlations",
};

export const leakageWarning =
  "The “paper” protocol has data leakage: it holds out single samples, so the model is trained on other samples of " +
  "the same subject or recording, and it reports the best setting of any sweep. Its score does not estimate " +
  "performance on new data.";

/**
 * Returns the Greenhouse-Geisser corrected test if `effect` has one, and otherwise the uncorrected test.
 * @param {Row} effect
 */
export const getReportedTest = (effect) =>
  effect.gg_p === null
    ? { df1: effect.df1, df2: effect.df2, p: effect.p }
    : { df1: effect.gg_df1, df2: effect.gg_df2, p: effect.gg_p };
