// Summarizes a classification or regression, and compares it with its baseline model and controls.

import { formatCovariates } from "page/data/covariates.js";
import { describeDifference, describeWinner, formatControlPhrase } from "page/text/comparison_text.js";
import {
  formatLevelPrefix,
  prefixWithSubset,
  isPermutationSignificant,
  describeBonferroniResult,
} from "page/text/summary_items.js";
import { computeColumnExtent, groupBy, filterRows, computeMean, getValues } from "page/util/rows.js";
import {
  baselineFeatureNames,
  capitalize,
  formatBounded,
  formatFixed,
  formatInterval,
  formatList,
  formatMethodName,
  formatPStatement,
  formatPercent,
  formatSignificant,
  isCubeMethod,
  joinSentences,
} from "page/util/format.js";

/** @import {Analysis} from "page/data/analysis.js" */
/** @import {SummaryItem} from "page/text/summary_items.js" */
/** @import {Row} from "page/util/rows.js" */

/** @param {Row} score */
const isSpikingControl = (score) => score.method === "no_cube" || score.method === "untrained";

/**
 * Returns "" if `score` has no confidence interval for `column`.
 * @param {Row} score @param {string} column @param {(value: number) => string} format
 */
function describeInterval(score, column, format) {
  const [low = null, high = null] = [score[`${column}_ci_low`], score[`${column}_ci_high`]];
  return low === null || high === null ? "" : `, 95% CI ${formatInterval(low, high, format)}`;
}

/**
 * Lists the baseline models whose permutation test is significant.
 * @param {Row[]} scores The scores of one data subset and band.
 */
function describeBaselineResults(scores) {
  const significantMethods = filterRows(scores, { protocol: "nested", repeat: 1 })
    .filter((row) => !isCubeMethod(row) && !isSpikingControl(row) && row.method !== "covariates")
    .filter((row) => isPermutationSignificant(row.p_permutation))
    .map((row) => `${formatMethodName(row.method)} (permutation ${formatPStatement(row.p_permutation)}, uncorrected)`);
  return (
    significantMethods.length > 0 &&
    `Without a network, prediction is better than with permuted labels: ${formatList(significantMethods)}.`
  );
}

/** @param {Analysis} analysis @param {Row} score */
const formatScore = (analysis, score) =>
  analysis.isRegression
    ? `RMSE ${formatSignificant(score.rmse)} ` +
      `(R² = ${formatFixed(score.r2)}${describeInterval(score, "r2", formatFixed)}; ` +
      `r = ${formatBounded(score.r)}${describeInterval(score, "r", formatBounded)})`
    : `${formatPercent(score.balanced_accuracy)}, 95% CI ${formatInterval(score.ci_low, score.ci_high, formatPercent)}`;

/** @param {Analysis} analysis @param {Row} cubeScore @param {number} testCount */
function describePermutationTest(analysis, cubeScore, testCount) {
  const p = cubeScore.p_permutation;
  if (cubeScore.withheld)
    return `The permutation test is withheld, so this score is not evidence of prediction: ${cubeScore.withheld}.`;
  if (p === null) return "No permutation test was run.";
  if (!isPermutationSignificant(p))
    return `There is no evidence of better-than-chance prediction (permutation ${formatPStatement(p)}).`;
  return joinSentences(
    `This is better than with permuted labels (permutation ` +
      `${formatPStatement(p)}${testCount > 1 ? ", uncorrected" : ""}).`,
    describeBonferroniResult(p, testCount),
    analysis.isRegression
      ? cubeScore.r2 <= 0
        ? "However, it is no better than predicting the mean of the true values."
        : cubeScore.r2_ci_low < 0 && "However, the confidence interval of R² includes 0."
      : cubeScore.ci_low <= cubeScore.chance && "However, the confidence interval includes the chance level.",
  );
}

/** @param {Analysis} analysis @param {Row} score @param {Row} otherScore */
const isBetter = (analysis, score, otherScore) =>
  analysis.isRegression ? score.rmse < otherScore.rmse : score.balanced_accuracy > otherScore.balanced_accuracy;

/**
 * Compares the scores of a store that has no table `method_comparisons`.
 * @param {Analysis} analysis @param {Row} cubeScore @param {Row} baselineScore
 */
function compareWithBaseline(analysis, cubeScore, baselineScore) {
  if (!isBetter(analysis, cubeScore, baselineScore)) return "The cube did not outperform it.";
  if (analysis.isRegression && cubeScore.r2 <= 0)
    return "Neither model was better than predicting the mean of the true values.";
  if (!analysis.isRegression && cubeScore.balanced_accuracy <= cubeScore.chance)
    return "Neither model scored above chance.";
  const hasOverlap = !analysis.isRegression && cubeScore.ci_low <= baselineScore.ci_high;
  return (
    `The cube scored better, but ${hasOverlap ? "the confidence intervals overlap and " : ""}` +
    `the difference was not tested.`
  );
}

/**
 * States the score of the model on the covariates alone, as a warning if it is significant.
 * @param {Analysis} analysis @param {Row[]} scores The scores of one data subset. @returns {SummaryItem[]}
 */
function describeCovariateModel(analysis, scores) {
  const [score] = filterRows(scores, { method: "covariates", protocol: "nested", repeat: 1 });
  if (!score) return [];
  const isWarning = isPermutationSignificant(score.p_permutation);
  const text = joinSentences(
    `a model on ${formatCovariates(analysis)} alone reached ${analysis.isRegression ? "" : "a balanced accuracy of "}` +
      `${formatScore(analysis, score)}` +
      `${score.p_permutation === null ? "" : ` (permutation ${formatPStatement(score.p_permutation)})`}.`,
    score.withheld && `Its test is withheld: ${score.withheld}.`,
    isWarning &&
      `This is better than with permuted labels, so the cube may be decoding ` +
        `${formatList(analysis.covariates, "disjunction")} rather than ${analysis.settings.target}.`,
  );
  return [{ text: capitalize(formatLevelPrefix(score, analysis.splitColumns) + text), isWarning }];
}

/** @param {Analysis} analysis @returns {SummaryItem[]} */
export function summarizePrediction(analysis) {
  const { isRegression } = analysis;
  const scoresByBand = groupBy(analysis.getRows(isRegression ? "regression_scores" : "scores"), [
    ...analysis.splitColumns,
    "band",
  ]);
  if (scoresByBand.length === 0)
    return [{ text: "No parameter setting produced a usable cube, so there is no score.", isWarning: true }];
  const bandItems = scoresByBand.map((rows) => {
    const repeatScores = filterRows(rows.filter(isCubeMethod), { protocol: "nested" });
    const [cubeScore] = filterRows(repeatScores, { repeat: 1 });
    const [baselineScore] = filterRows(rows, { method: "baseline", protocol: "nested", repeat: 1 });
    const baselineText =
      baselineScore &&
      `The baseline model without a network (${baselineFeatureNames[analysis.dataKind]}) ` +
        `reached ${formatScore(analysis, baselineScore)}.` +
        (baselineScore.withheld ? ` Its test is withheld: ${baselineScore.withheld}.` : "");
    if (!cubeScore || repeatScores.some((row) => row.health)) {
      const text = joinSentences(
        "the cube was degenerate or invalid, so it has no result. See the notes for details.",
        describeBaselineResults(rows),
      );
      return {
        text: prefixWithSubset(analysis, rows[0], text),
        details: baselineScore ? [baselineText] : [],
        isWarning: true,
      };
    }
    const controlScores = filterRows(rows, { protocol: "nested", repeat: 1 }).filter(
      (row) => isSpikingControl(row) && !row.health,
    );
    const [paperScore] = filterRows(rows.filter(isCubeMethod), { protocol: "paper", repeat: 1 });
    const [column, format] = isRegression ? ["rmse", formatSignificant] : ["balanced_accuracy", formatPercent];
    const comparisons = filterRows(analysis.getRows("method_comparisons"), cubeScore, [
      ...analysis.splitColumns,
      "band",
      "repeat",
    ]);
    const text = joinSentences(
      `on held-out data the cube reached ${isRegression ? "" : "a balanced accuracy of "}` +
        `${formatScore(analysis, cubeScore)}` +
        `${isRegression ? "" : `, where the chance level is ${formatPercent(cubeScore.chance)}`}.`,
      cubeScore.scored_per === "subject" && "Each subject is counted once.",
      describePermutationTest(analysis, cubeScore, scoresByBand.length),
      !isPermutationSignificant(cubeScore.p_permutation) && describeBaselineResults(rows),
      comparisons.length > 0 && describeWinner(comparisons),
    );
    const controlTexts = controlScores.map(
      (row) => `${formatControlPhrase(row.method)} reached ${format(row[column])}`,
    );
    const repeatRange = computeColumnExtent(repeatScores, column).map((value) => format(value));
    const details = [
      typeof cubeScore.subject_accuracy === "number" &&
        `By the majority vote of each subject's samples, the balanced accuracy is ${formatPercent(cubeScore.subject_accuracy)}` +
          `${describeInterval(cubeScore, "subject", formatPercent)}.`,
      baselineScore
        ? joinSentences(
            baselineText,
            comparisons.length === 0 && compareWithBaseline(analysis, cubeScore, baselineScore),
          )
        : "No baseline model was run, so it is unknown whether the cube improves the prediction.",
      controlScores.length > 0 &&
        `${capitalize(formatList(controlTexts))}.` +
          (controlScores.some((row) => !isBetter(analysis, cubeScore, row))
            ? " These data therefore do not show that the trained cube improves the prediction."
            : ""),
      ...comparisons.map(describeDifference),
      repeatScores.length > 1 &&
        `This score is from the first of ${repeatScores.length} random seeds. The mean over seeds is ` +
          `${format(computeMean(getValues(repeatScores, column)))}, with a range of ${repeatRange.join(" to ")}.`,
      paperScore &&
        !paperScore.health &&
        `The “paper” protocol gives ${format(paperScore[column])}. It has data leakage, so it does not estimate ` +
          `performance on new data.`,
    ];
    return {
      text: prefixWithSubset(analysis, cubeScore, text),
      details: details.filter((line) => typeof line === "string"),
      isWarning: Boolean(cubeScore.withheld),
    };
  });
  // The covariates do not depend on the band, so one item per data subset suffices.
  const scoresBySubset = groupBy(scoresByBand.flat(), analysis.splitColumns);
  return [...bandItems, ...scoresBySubset.flatMap((scores) => describeCovariateModel(analysis, scores))];
}
