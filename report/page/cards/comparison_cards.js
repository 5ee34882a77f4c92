// Cards that show how the cube compares with each control, and which inputs its decisions depend on.

import { renderScalpMaps } from "page/cards/scalp_cards.js";
import { selectRepeat } from "page/cards/score_rows.js";
import { describeChannelLocations } from "page/cards/voxel_list_cards.js";
import { createSymbol, createTextColumns, renderTable } from "page/components/table.js";
import { ColorScale } from "page/plots/colors.js";
import { describeWinner, getDifferenceFormatter, measureNames } from "page/text/comparison_text.js";
import { beatsPersistence } from "page/text/forecast_text.js";
import { isPermutationSignificant } from "page/text/summary_items.js";
import { computeSum, filterRows, getValues, groupBy, sortDescending } from "page/util/rows.js";
import {
  formatCount,
  formatFixed,
  formatInterval,
  formatList,
  formatMethodName,
  formatPValue,
  formatPercent,
  isCubeMethod,
  joinSentences,
} from "page/util/format.js";

/** @import {Card} from "page/components/card.js" */
/** @import {CardView} from "page/components/card_view.js" */
/** @import {Row} from "page/util/rows.js" */

/** @type {Card} */
export const methodComparisons = {
  title: "The cube against each control",
  requiredTables: ["method_comparisons"],
  render(view) {
    const rows = selectRepeat(view, view.selectBand("method_comparisons"));
    const { isRegression } = view.analysis;
    const formatScore = isRegression ? formatFixed : formatPercent;
    const formatDifference = getDifferenceFormatter(rows[0]);
    return {
      table: renderTable(
        rows,
        [["Control", (row) => formatMethodName(row.control_method)]],
        [
          ["Cube", (row) => formatScore(row.score)],
          ["Control", (row) => formatScore(row.control_score)],
          ["Difference", (row) => formatDifference(row.difference)],
          ["95% CI", (row) => formatInterval(row.ci_low, row.ci_high, formatDifference)],
          [createSymbol("p", "Holm"), (row) => formatPValue(row.p_holm)],
          ["Winner", (row) => (row.winner === null ? "neither" : row.winner === row.method ? "cube" : "control")],
        ],
      ),
      caption: joinSentences(
        describeWinner(rows),
        isRegression
          ? `The scores are ${measureNames[rows[0].measure]}.`
          : "The scores are balanced accuracies, and differences are in points.",
        `The tests are paired by ${rows[0].paired_by} (${formatCount(rows[0].units, "unit")}).`,
        "The p-values are corrected over the controls, and the intervals are not.",
      ),
    };
  },
};

/** Returns the rows of `channel_importance` for one classifier. @param {CardView} view */
const selectImportanceRows = (view) =>
  view.analysis.settings.readout.combine_bands
    ? view.getRows("channel_importance")
    : view.selectBand("channel_importance");

/** @param {CardView} view @param {Row[]} rows Rows of `channel_importance`. */
function getImportanceWarning(view, rows) {
  if (view.analysis.isForecast)
    return filterRows(view.getRows("forecast_scores"), { repeat: 1 }).filter(isCubeMethod).some(beatsPersistence)
      ? undefined
      : "The cube was not shown to beat persistence, so these values may reflect only noise.";
  const band = view.analysis.settings.readout.combine_bands ? "all" : rows[0].band;
  const scores = [...view.getRows("scores"), ...view.getRows("regression_scores")].filter(isCubeMethod);
  const [score] = filterRows(scores, { band, protocol: "nested", repeat: 1 });
  return score && isPermutationSignificant(score.p_permutation)
    ? undefined
    : "The cube was not shown to predict better than chance, so these values may reflect only noise.";
}

/** @param {CardView} view */
const describeImportance = (view) =>
  "Importance is an input's share of the variance of the cube's decision values on held-out samples. " +
  `It describes the classifier, and does not ${view.analysis.isSeries ? "show a cause" : "locate a source in the brain"}.`;

/** @type {Card} */
export const importanceMaps = {
  title: "Channels and bands that the decision depends on",
  requiredTables: ["channel_importance", "channel_positions"],
  optionalTables: ["electrodes", "scores", "regression_scores"],
  isApplicable: (analysis) => analysis.hasElectrodes,
  render(view) {
    /** @type {Row[]} */
    const rows = selectImportanceRows(view).map((row) => ({ ...row, estimate: 100 * row.importance }));
    const facets = view.createFacets(rows, ["band"]);
    const scale = new ColorScale([0, ...getValues(rows, "estimate")], "Importance (%)");
    const { plot, caption } = renderScalpMaps(view, facets, scale);
    plot.addTrace(0, scale.colorbarTrace);
    const bandShares = groupBy(rows, ["band"]).map(
      (bandRows) => `${bandRows[0].band} ${formatPercent(computeSum(getValues(bandRows, "importance")))}`,
    );
    return {
      plot,
      warning: getImportanceWarning(view, rows),
      caption: joinSentences(
        describeImportance(view),
        bandShares.length > 1 && `By band: ${formatList(bandShares)}.`,
        caption,
      ),
    };
  },
};

/** @type {Card} */
export const importanceTable = {
  title: "Most important inputs",
  requiredTables: ["channel_importance"],
  optionalTables: ["channel_positions", "scores", "regression_scores", "forecast_scores"],
  render(view) {
    const rows = selectImportanceRows(view);
    const visibleCount = view.addSlider("Rows", 1, Math.min(rows.length, 500), Math.min(rows.length, 10));
    const locations = describeChannelLocations(view, sortDescending(rows, "importance").slice(0, visibleCount));
    return {
      table: renderTable(
        locations.rows,
        [...createTextColumns(["band"]), ...locations.labelColumns],
        [...locations.positionColumns, ["Importance", (row) => formatPercent(row.importance)]],
      ),
      warning: getImportanceWarning(view, rows),
      caption: joinSentences(
        describeImportance(view),
        `Equal shares would be ${formatPercent(1 / rows.length)}.`,
        locations.caption,
      ),
    };
  },
};
