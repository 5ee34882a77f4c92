// Describes where, and in which direction, the means of an effect of the ANOVA differ.

import { selectAdjustedMeans } from "page/data/covariates.js";
import {
  computeMean,
  excludeNames,
  filterRows,
  getLevels,
  getRowKey,
  getValues,
  groupBy,
  sortDescending,
} from "page/util/rows.js";
import { formatLevels, formatSignificant, getMeasureUnit, joinSentences } from "page/util/format.js";

/** @import {Analysis} from "page/data/analysis.js" */
/** @import {Row} from "page/util/rows.js" */

/** Averages `mean` over all other columns. @param {Row[]} rows @param {string[]} columns @returns {Row[]} */
const averageBy = (rows, columns) =>
  groupBy(rows, columns).map((cell) => ({ ...cell[0], mean: computeMean(getValues(cell, "mean")) }));

/** Returns the levels of `factor` in descending order of their marginal mean. @param {Row[]} means @param {string} factor */
export const rankLevels = (means, factor) => getValues(sortDescending(averageBy(means, [factor]), "mean"), factor);

/**
 * Returns the mean of each cell and site for the measure of `test`, and of each hemisphere if `byHemisphere` is set.
 * @param {Analysis} analysis @param {Row} test @param {boolean} byHemisphere
 */
function getCellMeans(analysis, test, byHemisphere) {
  const bandColumns = [...analysis.splitColumns, "band"];
  const siteMeans = filterRows(analysis.getRows("site_means"), test, [...bandColumns, "measure"]);
  if (!byHemisphere) return selectAdjustedMeans(siteMeans.filter((row) => row.mean !== null));
  const sites = getLevels(siteMeans, "site");
  const weights = filterRows(analysis.getRows("site_weights"), test, bandColumns)
    .filter((row) => sites.includes(row.site) && typeof row[test.measure] === "number")
    .map((row) => ({ ...row, mean: row[test.measure] }));
  return { means: averageBy(weights, [...analysis.factors, "hemisphere", "site"]), isAdjusted: false };
}

/**
 * Returns the marginal means at `level` of `factor` minus those at `referenceLevel`, for each combination of
 * `moderators`, in descending order. Cells have equal weights, as in type III tests.
 * @param {Row[]} means @param {string} factor @param {string[]} levelPair @param {string[]} moderators
 * @returns {Row[]}
 */
function computeDifferences(means, factor, [level, referenceLevel], moderators) {
  const [rows, referenceRows] = [level, referenceLevel].map((name) =>
    averageBy(filterRows(means, { [factor]: name }), moderators),
  );
  const referenceMeans = new Map(referenceRows.map((row) => [getRowKey(row, moderators), row.mean]));
  return rows
    .map((row) => ({ ...row, mean: row.mean - referenceMeans.get(getRowKey(row, moderators)) }))
    .filter((row) => Number.isFinite(row.mean))
    .sort((a, b) => b.mean - a.mean);
}

/** @param {Row[]} means @param {string} factor @param {string} unit */
function describeMainEffect(means, factor, unit) {
  const levels = rankLevels(means, factor);
  const levelPair = [levels[0], levels[levels.length - 1]];
  const [difference] = computeDifferences(means, factor, levelPair, []);
  const siteDifferences = factor === "site" ? [] : computeDifferences(means, factor, levelPair, ["site"]);
  const comparison =
    levels.length > 2
      ? `highest for ${factor} ${levelPair[0]} and lowest for ${levelPair[1]}`
      : `higher for ${factor} ${levelPair[0]} than for ${levelPair[1]}`;
  return (
    `The mean is ${comparison}, by ${formatSignificant(difference.mean)} ${unit}` +
    (siteDifferences.length > 1
      ? `; the difference is largest at the ${siteDifferences[0].site} site (${formatSignificant(siteDifferences[0].mean)}).`
      : unit.endsWith(".")
        ? ""
        : ".")
  );
}

/**
 * Describes the two levels of `factor` whose difference varies most with `moderators`.
 * @param {Row[]} means @param {string} factor @param {string[]} moderators @param {string} unit
 */
function describeInteraction(means, factor, moderators, unit) {
  const levels = getLevels(means, factor);
  const [{ levelPair, extremes }] = levels
    .flatMap((level, i) => levels.slice(0, i).map((referenceLevel) => [level, referenceLevel]))
    .map((levelPair) => {
      const differences = computeDifferences(means, factor, levelPair, moderators);
      const extremes = [differences[0], differences[differences.length - 1]];
      return { levelPair, extremes, range: extremes[0].mean - extremes[1].mean };
    })
    .sort((a, b) => b.range - a.range);
  const [firstText, secondText] = extremes
    .sort((a, b) => Math.abs(b.mean) - Math.abs(a.mean))
    .map(
      (row) =>
        `${row.mean < 0 ? "lower" : "higher"} by ${formatSignificant(Math.abs(row.mean))} ${unit} ` +
        `at ${formatLevels(row, moderators)}`,
    );
  return (
    `For ${factor} ${levelPair[0]} compared with ${levelPair[1]}, the mean ranges from ${firstText} ` +
    `to ${secondText}.`
  );
}

/**
 * Returns "" for an effect of a covariate, and for a measure that has no means by site.
 * @param {Analysis} analysis @param {Row} test A row of `anova`.
 */
export function describeEffectDirection(analysis, test) {
  const terms = test.effect.split(":");
  const factors = [...analysis.withinFactors, ...analysis.betweenFactors, "hemisphere", "site"].filter((name) =>
    terms.includes(name),
  );
  if (factors.length < terms.length) return "";
  const { means, isAdjusted } = getCellMeans(analysis, test, factors.includes("hemisphere"));
  const cellCount = factors.reduce((product, factor) => product * getLevels(means, factor).length, 1);
  if (cellCount < 2 ** factors.length || groupBy(means, factors).length < cellCount) return "";
  const unit = getMeasureUnit(analysis, test.measure);
  return joinSentences(
    factors.length > 1
      ? describeInteraction(means, factors[0], excludeNames(factors, factors[0]), unit)
      : describeMainEffect(means, factors[0], unit),
    analysis.covariates.length > 0 && !isAdjusted && "These means are not adjusted for covariates.",
  );
}
