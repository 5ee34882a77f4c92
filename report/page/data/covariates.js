// Interprets the results of an analysis that has `covariates`.

import { formatList } from "page/util/format.js";

/** @import {Analysis} from "page/data/analysis.js" */
/** @import {Row} from "page/util/rows.js" */

/** Returns "ANCOVA" or "ANOVA". @param {Analysis} analysis */
export const getAnovaName = (analysis) => (analysis.covariates.length > 0 ? "ANCOVA" : "ANOVA");

/** Returns text such as "the covariates age and iq". @param {Analysis} analysis */
export const formatCovariates = ({ covariates }) =>
  `the ${covariates.length > 1 ? "covariates" : "covariate"} ${formatList(covariates)}`;

/** Returns text such as ", adjusted for the covariate age", or "" without covariates. @param {Analysis} analysis */
export const formatAdjustmentClause = (analysis) =>
  analysis.covariates.length > 0 ? `, adjusted for ${formatCovariates(analysis)}` : "";

/**
 * Replaces the means and their intervals with those at the covariates' mean, if all `rows` have them.
 * @param {Row[]} rows Rows of `site_means` or `region_means`. @returns {{means: Row[], isAdjusted: boolean}}
 */
export function selectAdjustedMeans(rows) {
  const isAdjusted = rows.length > 0 && rows.every((row) => typeof row.adjusted_mean === "number");
  /** @param {Row} row */
  const adjustRow = (row) => ({
    ...row,
    mean: row.adjusted_mean,
    ci95_low: row.adjusted_ci95_low,
    ci95_high: row.adjusted_ci95_high,
  });
  return { means: isAdjusted ? rows.map(adjustRow) : rows, isAdjusted };
}

/**
 * Returns the sentence that says whether plotted means are adjusted, or false without covariates.
 * @param {Analysis} analysis @param {boolean} isAdjusted
 */
export const describeMeanAdjustment = (analysis, isAdjusted) =>
  analysis.covariates.length > 0 &&
  (isAdjusted
    ? `The means and intervals are estimated at the mean of ${formatCovariates(analysis)}.`
    : `The means are not adjusted for ${formatCovariates(analysis)}.`);
