import { createCategoryAxis, computePaddedRange } from "page/plots/axes.js";
import { blue, gray } from "page/plots/colors.js";
import { SubplotGrid } from "page/plots/subplot_grid.js";
import { escapeMarkup } from "page/plots/markup.js";
import { selectValidationRun, getScoreWarning } from "page/cards/score_rows.js";
import { computeExtent, groupBy, filterRows, getValues, sortDescending } from "page/util/rows.js";
import { formatCount, formatLevels, formatPercent, joinSentences } from "page/util/format.js";

/** @import {Card} from "page/components/card.js" */
/** @import {CardView} from "page/components/card_view.js" */
/** @import {Row} from "page/util/rows.js" */

const maxPointCount = 1000;
const traceStyles = {
  evaluated: { mode: "markers", marker: { color: gray, size: 5, opacity: 0.6 } },
  selected: { mode: "markers", marker: { color: blue, size: 10, symbol: "diamond-open", line: { width: 1.5 } } },
  best: { mode: "lines", line: { color: blue, width: 1.2 } },
};

/** Returns the rows of the selected band and validation run. `rows` has the scored ones, with the best first.
 * @param {CardView} view */
function selectSweepRows(view) {
  const { isRegression } = view.analysis;
  const sweepRows = selectValidationRun(view, view.selectBand("sweep"));
  /** @type {Row[]} */
  const rows = filterRows(sweepRows, { status: "scored" })
    .map((row) => ({ ...row, y: isRegression ? row.score : 100 * row.score }))
    .sort((a, b) => (isRegression ? a.y - b.y : b.y - a.y));
  return { sweepRows, rows, isNested: sweepRows[0].protocol === "nested" };
}

/** @param {Row[]} rows From selectSweepRows(). @param {boolean} isRegression */
function createScoreAxis(rows, isRegression) {
  const metricName = isRegression ? "RMSE" : "balanced accuracy (%)";
  // The range has a minimum width, because a narrow range would make noise look like an effect.
  const range = computePaddedRange([...getValues(rows, "y"), isRegression ? 1.1 * rows[0].y : rows[0].y - 10]);
  return { title: { text: `${rows[0].protocol === "nested" ? "Inner CV" : "Non-nested"} ${metricName}` }, range };
}

/** @param {Row[]} rows */
const subsampleRows = (rows) => rows.filter((_, i) => i % Math.ceil(rows.length / maxPointCount) === 0);

/** Formats the parameters at `paths` that the setting in `row` uses. @param {Row} row @param {string[]} paths */
const formatSetting = (row, paths) =>
  escapeMarkup(
    formatLevels(
      row,
      paths.filter((path) => row[path] !== null),
    ),
  );

/**
 * Returns an axis with evenly spaced positions for the values of the parameter at `path`. At most eight are labeled.
 * @param {Row[]} rows @param {string} path
 */
function createParameterAxis(rows, path) {
  const values = [...new Set(getValues(rows, path))].filter((value) => value !== null);
  if (values.every((value) => typeof value === "number")) values.sort((a, b) => a - b);
  const { tickvals, ticktext, range } = createCategoryAxis(
    values.map((value) => (typeof value === "number" ? Number(value.toPrecision(4)) : value)),
  );
  /** @param {unknown} _ @param {number} i */
  const isLabeled = (_, i) => i % Math.ceil(values.length / 8) === 0;
  const axis = {
    tickvals: tickvals.filter(isLabeled),
    ticktext: ticktext.filter(isLabeled),
    range,
    title: { text: escapeMarkup(path) },
  };
  return { axis, positions: new Map(values.map((value, i) => [value, i])) };
}

/** @type {Card} */
export const parameterSweep = {
  title: "Parameter sweep",
  requiredTables: ["sweep"],
  render(view) {
    const { isRegression, settings } = view.analysis;
    const paths = Object.keys(settings.sweep);
    const { sweepRows, rows, isNested } = selectSweepRows(view);
    const unscoredGroups = groupBy(
      sweepRows.filter((row) => row.status !== "scored").map((row) => ({ status: row.status.split(":")[0] })),
      ["status"],
    );
    const unscoredNote =
      unscoredGroups.length > 0 &&
      `Not shown: ${unscoredGroups.map((statusRows) => `${statusRows.length} ${statusRows[0].status}`).join(", ")}.`;
    if (rows.length === 0)
      return {
        warning: "There is no result, because no parameter setting could be scored.",
        caption: joinSentences(unscoredNote),
      };

    const plot = new SubplotGrid(
      paths.map(() => ""),
      {
        columnCount: paths.length === 4 ? 2 : Math.min(paths.length, 3),
        panelHeight: 220,
        rowGap: 55,
        maxPanelWidth: 400,
        xAxis: {},
        yAxis: createScoreAxis(rows, isRegression),
      },
    );
    const visibleRows = subsampleRows(rows);
    paths.forEach((path, panelIndex) => {
      const { axis, positions } = createParameterAxis(sweepRows, path);
      plot.setXAxis(panelIndex, axis);
      /** @param {Row[]} settingRows */
      const getPoints = (settingRows) => {
        const usedRows = settingRows.filter((row) => row[path] !== null);
        return {
          x: usedRows.map((row) => positions.get(row[path])),
          y: getValues(usedRows, "y"),
          hovertext: usedRows.map((row) => formatSetting(row, paths)),
        };
      };
      const bestRows = groupBy(rows, [path]).map(([row]) => row);
      bestRows.sort((a, b) => (positions.get(a[path]) ?? 0) - (positions.get(b[path]) ?? 0));
      plot.addTrace(panelIndex, { ...getPoints(bestRows), ...traceStyles.best });
      plot.addTrace(panelIndex, { ...getPoints(visibleRows), ...traceStyles.evaluated });
      plot.addTrace(panelIndex, { ...getPoints(rows.filter((row) => row.chosen > 0)), ...traceStyles.selected });
    });
    plot.addLegendEntry("Setting", traceStyles.evaluated);
    plot.addLegendEntry("Best at each value", traceStyles.best);
    plot.addLegendEntry(isNested ? "Selected in a fold" : "Reported", traceStyles.selected);
    return {
      plot,
      warning: getScoreWarning(sweepRows),
      caption: joinSentences(
        `The scores of ${formatCount(rows.length, "setting")}, plotted against each swept parameter that they use.`,
        isNested &&
          "These scores are from cross-validation (CV) within the training sets and were used for model selection, " +
            "so the best score is optimistically biased. Report the held-out score instead.",
        visibleRows.length < rows.length &&
          `The grey points are an evenly spaced subsample of ${visibleRows.length} settings.`,
        unscoredNote,
      ),
    };
  },
};

/** @type {Card} */
export const parameterImportance = {
  title: "Importance of the swept parameters",
  requiredTables: ["parameter_importance"],
  render(view) {
    const allRows = selectValidationRun(view, view.selectBand("parameter_importance"));
    const rows = sortDescending(
      allRows.filter((row) => row.importance !== null),
      "importance",
    );
    if (rows.length === 0) return { caption: "The scores are too few, or too similar, to estimate the importance." };
    const plot = new SubplotGrid([""], {
      columnCount: 1,
      panelHeight: 40 + 28 * rows.length,
      maxPanelWidth: 450,
      xAxis: { title: { text: "Explained variance of the scores (%)" }, range: [0, 100] },
      yAxis: { ...createCategoryAxis(getValues(rows, "parameter")), range: [rows.length - 0.5, -0.5] },
    });
    plot.addTrace(0, {
      type: "bar",
      orientation: "h",
      x: rows.map((row) => 100 * row.importance),
      y: rows.map((_, i) => i),
      hovertext: rows.map((row) => formatPercent(row.importance)),
      marker: { color: blue },
    });
    return {
      plot,
      caption:
        "The share of the variance across the search space that each parameter explains by itself. The " +
        "remainder is due to interactions and noise. A share depends on the range that was searched.",
    };
  },
};

/** @type {Card} */
export const searchProgress = {
  title: "Progress and cost of the search",
  // A store that has `parameter_importance` also has the columns `trial_number` and `estimated_s`.
  requiredTables: ["sweep", "parameter_importance"],
  render(view) {
    const { isRegression, settings } = view.analysis;
    const { sweepRows, rows } = selectSweepRows(view);
    if (rows.length === 0) return { caption: "No parameter setting could be scored." };
    const plot = new SubplotGrid(["", ""], {
      columnCount: 2,
      panelHeight: 220,
      maxPanelWidth: 400,
      xAxis: {},
      yAxis: createScoreAxis(rows, isRegression),
    });
    const axisTitles = { trial_number: "Trial", estimated_s: "Estimated time per fold (s)" };
    Object.entries(axisTitles).forEach(([column, text], panelIndex) => {
      const [, maximum] = computeExtent(getValues(rows, column));
      plot.setXAxis(panelIndex, { title: { text }, range: computePaddedRange([0, maximum]) });
      /** @param {Row[]} settingRows */
      const getPoints = (settingRows) => ({
        x: getValues(settingRows, column),
        y: getValues(settingRows, "y"),
        hovertext: settingRows.map((row) => formatSetting(row, Object.keys(settings.sweep))),
      });
      // `rows` starts with the best, so a row is a record if all better ones come later or cost more.
      /** @type {Row[]} */
      const recordRows = [];
      for (const row of rows) {
        if (recordRows.length === 0 || row[column] < recordRows[0][column]) recordRows.unshift(row);
      }
      plot.addTrace(panelIndex, { ...getPoints(subsampleRows(rows)), ...traceStyles.evaluated });
      plot.addTrace(panelIndex, {
        ...getPoints([...recordRows, { ...rows[0], [column]: maximum }]),
        ...traceStyles.best,
        line: { ...traceStyles.best.line, shape: "hv" },
      });
    });
    plot.addLegendEntry("Setting", traceStyles.evaluated);
    plot.addLegendEntry("Best up to this trial or time", traceStyles.best);
    return {
      plot,
      warning: getScoreWarning(sweepRows),
      caption:
        "(a) Each score against the first trial in which a fold's search evaluated its setting. The best score also " +
        "rises by chance. (b) Each score against the estimated time to train and test its setting on one core.",
    };
  },
};
