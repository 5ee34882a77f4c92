// Summarizes the results of an analysis. The text claims only what the tests support, and reports no result of a
// degenerate cube.

import { testTableNames } from "page/data/analysis.js";
import { couplingTableNames } from "page/data/coupling.js";
import { formatAdjustmentClause } from "page/data/covariates.js";
import { summarizeSamples, describeSelection } from "page/text/sample_summary.js";
import { summarizeConnectivity } from "page/text/connectivity_summary.js";
import { summarizeForecast } from "page/text/forecast_text.js";
import { formatLevelPrefix } from "page/text/summary_items.js";
import { summarizePrediction } from "page/text/prediction_summary.js";
import { groupBy } from "page/util/rows.js";
import { formatCount, formatList, joinSentences } from "page/util/format.js";

/** @import {Analysis} from "page/data/analysis.js" */
/** @import {SummaryItem} from "page/text/summary_items.js" */

const requiredTableNames = [
  ...testTableNames,
  ...couplingTableNames,
  "scores",
  "regression_scores",
  "forecast_scores",
  "method_comparisons",
  "notes",
  "model_weights",
  "channel_effects",
  "region_effects",
];

/** Beyond `requiredTableNames`, a table that exceeds the row limit only makes the summary less detailed. */
export const summaryTableNames = [
  ...requiredTableNames,
  "site_means",
  "site_weights",
  "channel_regions",
  "channel_tests",
  "channel_clusters",
  "region_tests",
  "channel_weights",
  "region_means",
];

/** States the research question and the data that were analysed. @param {Analysis} analysis */
export function describeResearchQuestion(analysis) {
  const { settings, factors } = analysis;
  const { subjectText, retainedCount } = summarizeSamples(analysis);
  const predictionQuestion = analysis.isForecast
    ? `Can ${settings.target} be forecast ${settings.horizon_s} s ahead better than by its last value?`
    : `Can ${settings.target} be predicted from the recordings?`;
  const question = analysis.isPrediction
    ? predictionQuestion
    : factors.length > 0
      ? `Do the weights that the cube learns differ by ${formatList(factors, "disjunction")}${formatAdjustmentClause(analysis)}?`
      : "Which weights does the cube learn?";
  return joinSentences(
    question,
    `Data: ${formatCount(retainedCount, `usable ${analysis.sampleNoun}`)} from ` +
      `${subjectText}${describeSelection(analysis)}.`,
  );
}

/** @param {Analysis} analysis @returns {SummaryItem[]} */
export function summarizeAnalysis(analysis) {
  const oversizedTable = requiredTableNames.find((tableName) => analysis.exceedsRowLimit(tableName));
  if (oversizedTable)
    return [
      {
        text: `The table ${oversizedTable} has too many rows for the report, so there is no summary.`,
        isWarning: true,
      },
    ];
  if (analysis.isForecast) return summarizeForecast(analysis);
  return analysis.isPrediction ? summarizePrediction(analysis) : summarizeConnectivity(analysis);
}

/**
 * Lists the notes of the planner and the jobs. A note that all data subsets share is listed once.
 * @param {Analysis} analysis
 */
export function listNotes(analysis) {
  const subsetCount = analysis.getSubsets().length;
  return groupBy(analysis.getRows("notes"), ["note"]).flatMap((noteRows) =>
    noteRows.length >= subsetCount
      ? [noteRows[0].note]
      : noteRows.map((row) => formatLevelPrefix(row, analysis.splitColumns) + row.note),
  );
}
