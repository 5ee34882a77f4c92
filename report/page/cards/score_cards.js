// Cards that show classification and regression scores together with their controls.

import { createCategoryAxis } from "page/plots/axes.js";
import { blue, referenceLineStyle, vermilion } from "page/plots/colors.js";
import { SubplotGrid, createErrorBars } from "page/plots/subplot_grid.js";
import { groupBy, getLevels, filterRows } from "page/util/rows.js";
import { createSymbol, renderTable, createTextColumns } from "page/components/table.js";
import {
  formatBounded,
  formatCount,
  formatFixed,
  formatInterval,
  formatMethodName,
  formatPValue,
  formatPercent,
  formatSignificant,
  joinSentences,
} from "page/util/format.js";
import {
  selectRepeat,
  selectValidationRun,
  getScoreWarning,
  describeWeighting,
  describeControlMethods,
} from "page/cards/score_rows.js";

/** @import {Card} from "page/components/card.js" */
/** @import {Row} from "page/util/rows.js" */
/** @import {Column} from "page/components/table.js" */

/** @type {Card} */
export const accuracy = {
  title: "Accuracy compared with controls and chance",
  requiredTables: ["scores"],
  render(view) {
    const repeatScores = selectRepeat(view, view.getRows("scores"));
    const protocols = getLevels(repeatScores, "protocol");
    const showsBothProtocols = view.addSelect(
      "Protocol",
      protocols.length > 1 ? [false, true] : [false],
      (includesPaper) => (includesPaper ? "held out and paper (data leakage)" : "held out"),
    );
    const rows = showsBothProtocols ? repeatScores : filterRows(repeatScores, { protocol: "nested" });
    const methods = getLevels(rows, "method");
    const facets = view.createFacets(rows, ["band"]);
    const plot = SubplotGrid.fromFacets(facets, {
      panelHeight: (showsBothProtocols ? 42 : 32) * methods.length + 20,
      maxPanelWidth: 480,
      xAxis: { title: { text: "Balanced accuracy (%)" }, range: [-2, 102], dtick: 25, tick0: 0 },
      yAxis: { ...createCategoryAxis(methods.map(formatMethodName)), range: [methods.length - 0.5, -0.5] },
    });
    const protocolMarkers = {
      nested: { color: blue, size: 9 },
      paper: { color: vermilion, size: 9, symbol: "diamond-open" },
    };
    facets.cells.forEach((cell, panelIndex) => {
      plot.addReferenceLine(panelIndex, "x", 100 * cell[0].chance);
      /** @param {Row} row */
      const getY = (row) =>
        methods.indexOf(row.method) + (!showsBothProtocols ? 0 : row.protocol === "nested" ? -0.15 : 0.2);
      for (const row of cell.filter((score) => score.health)) {
        plot.addAnnotation(panelIndex, {
          x: 0,
          y: getY(row),
          xanchor: "left",
          text: "degenerate",
          font: { size: 11, color: vermilion },
        });
      }
      plot.addTrace(panelIndex, { x: [null], y: [null] });
      for (const protocolScores of groupBy(
        cell.filter((score) => !score.health),
        ["protocol"],
      )) {
        const isNested = protocolScores[0].protocol === "nested";
        const marker = isNested ? protocolMarkers.nested : protocolMarkers.paper;
        plot.addTrace(panelIndex, {
          x: protocolScores.map((row) => 100 * row.balanced_accuracy),
          y: protocolScores.map(getY),
          mode: "markers",
          marker,
          ...(isNested && {
            error_x: createErrorBars(protocolScores, ["balanced_accuracy", "ci_low", "ci_high"], blue, 100),
          }),
          hovertext: protocolScores.map(
            (row) => `${formatMethodName(row.method)}: ${formatPercent(row.balanced_accuracy)}`,
          ),
        });
      }
    });
    plot.addLegendEntry("Held out, with 95% CI", { marker: protocolMarkers.nested });
    if (showsBothProtocols) plot.addLegendEntry("“Paper” protocol (data leakage)", { marker: protocolMarkers.paper });
    plot.addLegendEntry("Chance", { mode: "lines", line: referenceLineStyle });
    return {
      plot,
      warning: getScoreWarning(rows),
      caption: joinSentences(
        `Classification of ${view.analysis.settings.target}. All methods use the same folds.`,
        `The confidence intervals are based on ${formatCount(rows[0].units, "independent unit")}, ` +
          `not on the ${formatCount(rows[0].samples, "sample")}.`,
        describeWeighting(view),
        describeControlMethods(view, rows),
      ),
    };
  },
};

/** @param {string} tableName @param {string} caption @param {(rows: Row[]) => Column[]} getColumns @returns {Card} */
const createScoreTableCard = (tableName, caption, getColumns) => ({
  title: "Scores",
  requiredTables: [tableName],
  render(view) {
    const rows = selectValidationRun(view, view.getRows(tableName));
    /** @type {Column} */
    const methodColumn = ["Method", (row) => formatMethodName(row.method)];
    return {
      table: renderTable(
        rows,
        [...createTextColumns(["band"]), methodColumn],
        [
          ...getColumns(rows),
          [createSymbol("p"), (row) => (row.withheld ? "withheld" : formatPValue(row.p_permutation))],
        ],
        (row) => (row.health ? "Degenerate cube: no result." : undefined),
      ),
      warning: getScoreWarning(rows),
      caption: joinSentences(
        caption,
        rows.some((row) => typeof row.subject_accuracy === "number") &&
          "“Per subject” is the balanced accuracy of the majority vote of each subject's samples.",
        describeWeighting(view),
        "The p-value is from a permutation test and is not corrected for multiple tests.",
        describeControlMethods(view, rows),
      ),
    };
  },
});

/**
 * Returns the table columns whose key has a value in any of `rows`.
 * @param {Row[]} rows @param {Record<string, Column>} columns
 */
const selectRecordedColumns = (rows, columns) =>
  Object.entries(columns).flatMap(([key, column]) =>
    rows.some((row) => typeof row[key] === "number") ? [column] : [],
  );

export const scores = createScoreTableCard("scores", "Balanced accuracy is the mean recall of the classes.", (rows) => [
  ["Accuracy", (row) => formatPercent(row.accuracy)],
  ["Balanced", (row) => formatPercent(row.balanced_accuracy)],
  ["95% CI", (row) => formatInterval(row.ci_low, row.ci_high, formatPercent)],
  ["Chance", (row) => formatPercent(row.chance)],
  ["Macro F1", (row) => formatBounded(row.macro_f1)],
  ["κ", (row) => formatBounded(row.kappa)],
  ...selectRecordedColumns(rows, {
    auc: ["AUC", (row) => formatBounded(row.auc)],
    subject_accuracy: ["Per subject", (row) => formatPercent(row.subject_accuracy)],
  }),
]);

/**
 * Returns no column for a store of version 0.2.0, which does not have these confidence intervals.
 * @param {Row[]} rows @param {string} column @param {(value: number) => string} format @returns {Column[]}
 */
const getIntervalColumns = (rows, column, format) =>
  `${column}_ci_low` in rows[0]
    ? [["95% CI", (row) => formatInterval(row[`${column}_ci_low`], row[`${column}_ci_high`], format)]]
    : [];

export const regressionScores = createScoreTableCard(
  "regression_scores",
  "Errors are in the target's unit. R² is negative for predictions that are worse than the mean of the true values.",
  (rows) => [
    ["RMSE", (row) => formatSignificant(row.rmse)],
    ["MAE", (row) => formatSignificant(row.mae)],
    [createSymbol("r"), (row) => formatBounded(row.r)],
    ...getIntervalColumns(rows, "r", formatBounded),
    [createSymbol("R", "", "2"), (row) => formatFixed(row.r2)],
    ...getIntervalColumns(rows, "r2", formatFixed),
  ],
);
