// Cards that show the scores of a forecast, and its values over time.

import { selectRepeat } from "page/cards/score_rows.js";
import { createSymbol, renderTable } from "page/components/table.js";
import { computePaddedRange } from "page/plots/axes.js";
import { blue, foregroundColor, vermilion } from "page/plots/colors.js";
import { escapeMarkup } from "page/plots/markup.js";
import { SubplotGrid } from "page/plots/subplot_grid.js";
import { forecastFeatureName, skillDefinition } from "page/text/forecast_text.js";
import { filterRows, getLevels, getValues } from "page/util/rows.js";
import {
  formatCount,
  formatFixed,
  formatInterval,
  formatMethodName,
  formatPValue,
  formatSignificant,
  joinSentences,
} from "page/util/format.js";

/** @import {Card} from "page/components/card.js" */

/** @type {Card} */
export const forecastScores = {
  title: "Forecast skill",
  requiredTables: ["forecast_scores"],
  render(view) {
    const rows = selectRepeat(view, view.selectBand("forecast_scores"));
    const [persistenceScore] = filterRows(rows, { method: "persistence" });
    return {
      table: renderTable(
        rows,
        [["Method", (row) => formatMethodName(row.method)]],
        [
          ["Skill", (row) => formatFixed(row.skill)],
          ["95% CI", (row) => formatInterval(row.ci_low, row.ci_high, formatFixed)],
          [createSymbol("p"), (row) => (row.withheld ? "withheld" : formatPValue(row.p))],
          ["RMSE", (row) => formatSignificant(row.rmse)],
          ["MAE", (row) => formatSignificant(row.mae)],
        ],
        (row) => (row.health ? "Degenerate cube: no result." : undefined),
      ),
      warning: persistenceScore.withheld ? `The tests are withheld, because ${persistenceScore.withheld}.` : undefined,
      caption: joinSentences(
        skillDefinition,
        `Errors are in the unit of ${view.analysis.settings.target}.`,
        !persistenceScore.withheld &&
          `The tests are two-sided, uncorrected, and based on ${formatCount(rows[0].units, rows[0].paired_by)}, ` +
            `not on the ${formatCount(rows[0].samples, "forecast")}.`,
        getLevels(rows, "method").includes("baseline") &&
          `The baseline model is ridge regression on ${forecastFeatureName}.`,
      ),
    };
  },
};

/** @type {Card} */
export const forecastsOverTime = {
  title: "Forecasts over time",
  requiredTables: ["forecasts", "forecast_scores"],
  render(view) {
    const subjectRows = view.selectLevels(view.selectBand("forecasts"), ["subject"]);
    const recordings = getLevels(subjectRows, "recording");
    const rows = filterRows(subjectRows, { recording: view.addSelect("Recording", recordings) });
    const methods = getLevels(rows, "method").filter((name) => name !== "persistence");
    const method = view.addSelect("Method", methods, formatMethodName);
    const showsChanges = view.addSelect("Show", [false, true], (isChange) => (isChange ? "changes" : "values"));
    const forecasts = filterRows(rows, { method });
    const lastValues = getValues(filterRows(rows, { method: "persistence" }), "predicted");
    const series = [
      { name: "Observed", values: getValues(forecasts, "truth"), line: { color: foregroundColor } },
      { name: "Persistence", values: lastValues, line: { color: vermilion, dash: "dot" } },
      { name: formatMethodName(method), values: getValues(forecasts, "predicted"), line: { color: blue } },
    ].map((entry) => ({ ...entry, y: entry.values.map((value, i) => value - (showsChanges ? lastValues[i] : 0)) }));
    const x = getValues(forecasts, "target_s");
    const { target, horizon_s: horizon } = view.analysis.settings;
    const plot = new SubplotGrid([""], {
      columnCount: 1,
      panelHeight: 280,
      xAxis: { title: { text: "Time of the forecast value (s)" }, range: computePaddedRange(x) },
      yAxis: {
        title: { text: `${showsChanges ? "Change in " : ""}${escapeMarkup(target)}` },
        range: computePaddedRange(series.flatMap(({ y }) => y)),
      },
    });
    for (const { name, y, line } of series) {
      const style = { mode: x.length > 1 ? "lines" : "markers", line: { ...line, width: 1.2 } };
      plot.addTrace(0, { x, y, hoverinfo: "x+y", ...style });
      plot.addLegendEntry(name, style);
    }
    const isDegenerate = filterRows(view.getRows("forecast_scores"), { method, repeat: 1 }).some((row) => row.health);
    return {
      plot,
      warning: isDegenerate ? "The cube is degenerate, so these forecasts are not valid." : undefined,
      caption: joinSentences(
        `Held-out forecasts, each made ${horizon} s earlier.`,
        "Any forecast of a slowly changing series follows its values closely, so judge it by the changes from the",
        "last observed value.",
        view.analysis.settings.validation.repeats > 1 && "The first repeat is shown.",
      ),
    };
  },
};
