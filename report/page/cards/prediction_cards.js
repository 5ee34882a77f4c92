// Cards that compare the predictions of each method with the true values.

import { createCategoryAxis, computePaddedRange } from "page/plots/axes.js";
import { ColorScale, blue, bluePalette, referenceLineStyle, foregroundColor } from "page/plots/colors.js";
import { SubplotGrid } from "page/plots/subplot_grid.js";
import { escapeMarkup, measureTextWidth } from "page/plots/markup.js";
import { groupBy, getLevels, filterRows, computeSum, getValues } from "page/util/rows.js";
import { formatFixed, formatMethodName, formatPercent, joinSentences } from "page/util/format.js";
import {
  selectValidationRun,
  getScoreWarning,
  isScoredPerSubject,
  describeWeighting,
  describeControlMethods,
} from "page/cards/score_rows.js";

/** @import {Card} from "page/components/card.js" */
/** @import {Row} from "page/util/rows.js" */

/**
 * Returns the smallest number of columns that needs no more rows than `maxColumnCount` does.
 * @param {number} panelCount @param {number} maxColumnCount
 */
const countColumns = (panelCount, maxColumnCount) => Math.ceil(panelCount / Math.ceil(panelCount / maxColumnCount));

/** @param {SubplotGrid} plot @param {number} panelIndex */
const markDegeneratePanel = (plot, panelIndex) => {
  // plotly.js does not lay out axes that have no trace.
  plot.addTrace(panelIndex, { x: [null], y: [null] });
  plot.addCornerAnnotation(panelIndex, {
    x: 0.5,
    y: 0.5,
    xanchor: "center",
    yanchor: "middle",
    text: "Degenerate cube",
  });
};

/** @type {Card} */
export const confusionMatrices = {
  title: "Confusion matrices",
  requiredTables: ["confusion", "scores"],
  render(view) {
    const rows = selectValidationRun(view, view.selectBand("confusion"));
    const bandScores = filterRows(view.getRows("scores"), rows[0], ["band", "protocol", "repeat"]);
    const classes = getLevels(rows, "truth");
    const matrices = groupBy(rows, ["method"]);
    const hasLongNames = classes.some((name) => measureTextWidth(String(name)) > 100);
    const columnCount = countColumns(matrices.length, classes.length > 5 || hasLongNames ? 2 : 4);
    const axis = { ...createCategoryAxis(classes), showline: false, ticks: "", fixedrange: true };
    const plot = new SubplotGrid(
      matrices.map(([row]) => formatMethodName(row.method)),
      {
        columnCount,
        panelHeight: Math.min(260, 640 / columnCount),
        maxPanelWidth: 280,
        rowGap: 60,
        subtitles: matrices.map(([{ method }]) => {
          const [score] = filterRows(bandScores, { method });
          return score.health
            ? "degenerate"
            : `${formatPercent(score.balanced_accuracy)}; chance ${formatPercent(score.chance)}`;
        }),
        xAxis: { ...axis, title: { text: "Predicted class" } },
        yAxis: { ...axis, title: { text: "True class" }, range: [classes.length - 0.5, -0.5] },
      },
    );
    const scale = new ColorScale([0, 100], "Proportion of the true class (%)", bluePalette);
    matrices.forEach((matrix, panelIndex) => {
      if (filterRows(bandScores, matrix[0], ["method"])[0].health) return markDegeneratePanel(plot, panelIndex);
      plot.addTrace(panelIndex, { x: [null], y: [null] });
      for (const trueClassRows of groupBy(matrix, ["truth"])) {
        const total = computeSum(getValues(trueClassRows, "count"));
        for (const { truth, predicted, count } of trueClassRows) {
          const [x, y, percentage] = [
            classes.indexOf(predicted),
            classes.indexOf(truth),
            total && (100 * count) / total,
          ];
          const rectangle = { x0: x - 0.5, x1: x + 0.5, y0: y - 0.5, y1: y + 0.5, line: { color: "white", width: 1 } };
          plot.addShape(panelIndex, { type: "rect", fillcolor: scale.getColor(percentage), ...rectangle });
          if (classes.length <= 12)
            plot.addAnnotation(panelIndex, {
              x,
              y,
              text: `${count}`,
              font: { color: percentage < 50 ? foregroundColor : "white" },
            });
        }
      }
    });
    plot.addTrace(0, scale.colorbarTrace);
    return {
      plot,
      warning: getScoreWarning(bandScores),
      caption: joinSentences(
        "The numbers are counts of test samples. The balanced accuracy is shown above each matrix.",
        describeWeighting(view),
        describeControlMethods(view, bandScores),
      ),
    };
  },
};

/** @type {Card} */
export const predictedValues = {
  title: "Predicted versus true values",
  requiredTables: ["predictions", "regression_scores"],
  optionalTables: ["subject_predictions"],
  render(view) {
    const rows = view.selectBand(
      isScoredPerSubject(view.getRows("regression_scores")) ? "subject_predictions" : "predictions",
    );
    const bandScores = filterRows(view.getRows("regression_scores"), rows[0], ["band", "protocol", "repeat"]);
    const predictionsByMethod = groupBy(rows, ["method"]);
    /** @param {Row} row */
    const getScore = (row) => filterRows(bandScores, row, ["method"])[0];
    const target = escapeMarkup(view.analysis.settings.target);
    const range = computePaddedRange([...getValues(rows, "truth"), ...getValues(rows, "predicted")]);
    const columnCount = countColumns(predictionsByMethod.length, 4);
    const plot = new SubplotGrid(
      predictionsByMethod.map(([row]) => formatMethodName(row.method)),
      {
        columnCount,
        panelHeight: Math.min(280, 700 / columnCount),
        maxPanelWidth: 280,
        subtitles: predictionsByMethod.map(([row]) =>
          getScore(row).health ? "degenerate" : `R² = ${formatFixed(getScore(row).r2)}`,
        ),
        xAxis: { title: { text: `True ${target}` }, range },
        yAxis: { title: { text: `Predicted ${target}` }, range },
      },
    );
    predictionsByMethod.forEach((methodPredictions, panelIndex) => {
      if (getScore(methodPredictions[0]).health) return markDegeneratePanel(plot, panelIndex);
      plot.addTrace(panelIndex, { x: range, y: range, mode: "lines", line: referenceLineStyle });
      const [x, y] = [getValues(methodPredictions, "truth"), getValues(methodPredictions, "predicted")];
      const hovertext = methodPredictions.map((row) => escapeMarkup(row.subject));
      plot.addTrace(panelIndex, { x, y, mode: "markers", marker: { color: blue, size: 6, opacity: 0.7 }, hovertext });
    });
    return {
      plot,
      warning: getScoreWarning(bandScores),
      caption: joinSentences(
        isScoredPerSubject(bandScores)
          ? "Each point is one subject's held-out prediction, and R² is computed over these points."
          : "Each point is the mean held-out prediction for one subject and true value. " +
              `R² is computed over individual ${bandScores[0].scored_per ?? "sample"}s.`,
        "The dashed line marks perfect prediction.",
        getLevels(view.getRows("regression_scores"), "repeat").length > 1 && "The first repeat is shown.",
        describeControlMethods(view, bandScores),
      ),
    };
  },
};
