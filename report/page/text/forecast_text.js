// The summary and the methods text of a forecast.

import { describeDifference, describeWinner } from "page/text/comparison_text.js";
import { describeBonferroniResult, isSignificant, prefixWithSubset } from "page/text/summary_items.js";
import { computeColumnExtent, filterRows, getLevels, groupBy } from "page/util/rows.js";
import {
  formatFixed,
  formatInterval,
  formatList,
  formatMethodName,
  formatPStatement,
  formatSignificant,
  isCubeMethod,
  joinSentences,
} from "page/util/format.js";

/** @import {Analysis} from "page/data/analysis.js" */
/** @import {SummaryItem} from "page/text/summary_items.js" */
/** @import {Row} from "page/util/rows.js" */

export const forecastFeatureName = "the recent values of all variables (linear autoregression)";

export const skillDefinition =
  "Skill is 1 minus the mean squared error divided by that of persistence, which forecasts the last observed value.";

/** @param {Row} score A row of `forecast_scores`. */
export const beatsPersistence = (score) => score.skill > 0 && isSignificant(score.p);

/** @param {Row} score */
const formatSkill = (score) =>
  `a skill of ${formatFixed(score.skill)}` +
  (score.p === null ? "" : `, 95% CI ${formatInterval(score.ci_low, score.ci_high, formatFixed)}`);

/** @param {Row} score @param {number} testCount */
function describeSkillTest(score, testCount) {
  if (score.withheld) return `The test is withheld, so this skill is not evidence of prediction: ${score.withheld}.`;
  const pText = formatPStatement(score.p);
  if (!isSignificant(score.p)) return `There is no evidence that it beats persistence (${pText}).`;
  return beatsPersistence(score)
    ? joinSentences(`It beats persistence (${pText}).`, describeBonferroniResult(score.p, testCount))
    : `It is worse than persistence (${pText}).`;
}

/** @param {Analysis} analysis @returns {SummaryItem[]} */
export function summarizeForecast(analysis) {
  const keyColumns = [...analysis.splitColumns, "band"];
  const scoresBySubset = groupBy(filterRows(analysis.getRows("forecast_scores"), { repeat: 1 }), keyColumns);
  if (scoresBySubset.length === 0)
    return [{ text: "No parameter setting produced a usable cube, so there is no score.", isWarning: true }];
  return scoresBySubset.map((scores) => {
    const cubeScore = scores.find(isCubeMethod);
    const [persistenceScore] = filterRows(scores, { method: "persistence" });
    const controlTexts = scores
      .filter((row) => row !== cubeScore && row !== persistenceScore)
      .map((row) => `${formatMethodName(row.method)}: ${formatSkill(row)}.`);
    if (!cubeScore || cubeScore.health) {
      const text = "the cube was degenerate or invalid, so it has no result. See the notes for details.";
      return { text: prefixWithSubset(analysis, scores[0], text), details: controlTexts, isWarning: true };
    }
    const comparisons = filterRows(analysis.getRows("method_comparisons"), cubeScore, [...keyColumns, "repeat"]);
    const text = joinSentences(
      `on later, held-out data the cube reached ${formatSkill(cubeScore)}. Its RMSE was`,
      `${formatSignificant(cubeScore.rmse)}, and that of persistence ${formatSignificant(persistenceScore.rmse)}.`,
      describeSkillTest(cubeScore, scoresBySubset.length),
      comparisons.length > 1 && describeWinner(comparisons),
    );
    const { repeats } = analysis.settings.validation;
    return {
      text: prefixWithSubset(analysis, cubeScore, text),
      details: [
        skillDefinition,
        ...controlTexts,
        ...comparisons.filter((row) => row.control_method !== "persistence").map(describeDifference),
        ...(repeats > 1 ? [`These scores are from the first of ${repeats} random seeds.`] : []),
      ],
      isWarning: Boolean(cubeScore.withheld),
    };
  });
}

/** @param {Analysis} analysis */
export function describeForecastFolds(analysis) {
  const { target, horizon_s: horizon } = analysis.settings;
  const [, foldCount] = computeColumnExtent(analysis.getRows("folds"), "fold");
  return joinSentences(
    `Each window predicted the change in ${target} over the ${horizon} s after its last time point.`,
    `Performance was estimated by forward-chaining cross-validation${foldCount > 0 ? ` (${foldCount} folds)` : ""}:`,
    "each fold tested one period, and its scaling, cube and readout were fitted only on windows whose targets",
    "preceded that period (Tashman, 2000).",
  );
}

/** Returns the units of the tests, or "" if all tests are withheld. @param {Analysis} analysis */
export const describeForecastUnits = (analysis) =>
  formatList(
    getLevels(
      analysis.getRows("forecast_scores").filter((row) => row.p !== null),
      "paired_by",
    ).map((unit) => (unit === "subject" ? "subjects" : "contiguous blocks of time")),
    "disjunction",
  );

/** @param {Analysis} analysis */
export function describeForecastMetrics(analysis) {
  const units = describeForecastUnits(analysis);
  return joinSentences(
    "We report the root mean squared error and the skill, with equal weight for each window.",
    skillDefinition,
    units
      ? `Its 95% interval and two-sided test were from a jackknife over ${units}.`
      : "Its interval and test were withheld.",
  );
}
