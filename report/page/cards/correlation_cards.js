// Cards that show the correlations between the weights and the subjects' scores.

import { createTestCards, selectBandAndMeasure } from "page/cards/statistics_cards.js";
import { computePaddedRange } from "page/plots/axes.js";
import { getSeriesStyle } from "page/plots/colors.js";
import { SubplotGrid } from "page/plots/subplot_grid.js";
import { escapeMarkup } from "page/plots/markup.js";
import { groupBy, getRowKey, getLevels, filterRows, getValues } from "page/util/rows.js";
import { createSymbol, renderTable, createTextColumns } from "page/components/table.js";
import { describeWithheldTest, explainWithheldTests } from "page/text/withheld_tests.js";
import {
  capitalize,
  formatBounded,
  formatInterval,
  formatLevels,
  formatMeasureLabel,
  formatMeasureName,
  formatPStatement,
  formatPValue,
  joinSentences,
} from "page/util/format.js";

/** @import {Card} from "page/components/card.js" */
/** @import {Row} from "page/util/rows.js" */
/** @import {Column} from "page/components/table.js" */
/** @import {CardView} from "page/components/card_view.js" */

/** @type {Record<string, string>} */
const coefficientNames = { kendall: "Kendall's τ", spearman: "Spearman's ρ", pearson: "Pearson's r" };

/** Selects one family of correlations. Holm's correction applies within a family. @param {CardView} view */
function selectCorrelationFamily(view, tableName = "correlations") {
  const { rows, measure } = selectBandAndMeasure(view, tableName);
  const scoreRows = view.selectLevels(rows, ["score"]);
  const method = view.addSelect("Method", getLevels(scoreRows, "method"), (name) => coefficientNames[name]);
  const poolingCaveat =
    view.analysis.betweenFactors.length > 0 &&
    "All groups are pooled, so a difference between them can produce a spurious correlation.";
  const caption = joinSentences(
    `${coefficientNames[method]} between the subjects' ${formatMeasureName(measure)} and their ` +
      `${view.selectedLevels.score}.`,
    `Holm's correction covers the tests of all cells and ${tableName === "correlations" ? "sites" : "regions"}, for one score and method.`,
    poolingCaveat,
    view.analysis.covariates.length > 0 && "The correlations are not adjusted for covariates.",
  );
  return { rows: filterRows(scoreRows, { method }), measure, method, caption };
}

export const [correlations, regionCorrelations] = createTestCards("Correlations", "correlations", (view, tableName) => {
  const { rows, method, caption } = selectCorrelationFamily(view, tableName);
  /** @type {Column[]} */
  const intervalColumns =
    method === "pearson" ? [["95% CI", (row) => formatInterval(row.ci95_low, row.ci95_high, formatBounded)]] : [];
  return {
    table: renderTable(
      rows,
      createTextColumns([
        ...view.analysis.withinFactors,
        ...(tableName === "correlations" ? view.analysis.siteColumns : ["region"]),
      ]),
      [
        [createSymbol("n"), (row) => `${row.n}`],
        [createSymbol(coefficientNames[method].slice(-1)), (row) => formatBounded(row.estimate)],
        ...intervalColumns,
        [createSymbol("p"), (row) => formatPValue(row.p)],
        [createSymbol("p", "Holm"), (row) => formatPValue(row.p_holm)],
      ],
      describeWithheldTest,
    ),
    caption,
  };
});

/** @type {Card} */
export const correlationScatter = {
  title: "Scores versus weights",
  requiredTables: ["correlations", "subject_scores", "site_weights"],
  render(view) {
    const { analysis } = view;
    const { rows, measure, method, caption } = selectCorrelationFamily(view);
    const facets = view.createFacets(view.selectLevels(rows, analysis.withinFactors), ["hemisphere", "site"]);
    const { score, ...cell } = view.selectedLevels;
    const keyColumns = ["subject", ...analysis.withinFactors];
    const scores = new Map(
      filterRows(view.getRows("subject_scores"), { score }).map((row) => [getRowKey(row, keyColumns), row.score_value]),
    );
    /** @type {Row[]} */
    const points = filterRows(view.getRows("site_weights"), cell).map((row) => ({
      ...row,
      x: scores.get(getRowKey(row, keyColumns)),
    }));
    const columnCount = facets.cells.length === 10 ? 5 : facets.columnCount;
    const [low, high] = computePaddedRange(getValues(points, measure));
    const plot = new SubplotGrid(
      facets.cells.map(([row]) => (analysis.isSeries ? row.site : `${capitalize(row.hemisphere[0])} ${row.site}`)),
      {
        columnCount,
        panelHeight: 180,
        rowGap: 40,
        maxPanelWidth: 320,
        xAxis: { title: { text: escapeMarkup(score) }, range: computePaddedRange(getValues(points, "x")) },
        yAxis: {
          title: { text: formatMeasureLabel(analysis, measure) },
          range: [low, high + 0.25 * (high - low)],
        },
      },
    );
    const groups = groupBy(points, analysis.betweenFactors).map(([row]) => row);
    facets.cells.forEach(([test], panelIndex) => {
      const text = test.withheld
        ? "Test withheld"
        : `${coefficientNames[method].slice(-1)} = ${formatBounded(test.estimate)}<br>Holm ` +
          `${escapeMarkup(formatPStatement(test.p_holm))}`;
      plot.addCornerAnnotation(panelIndex, { text, align: "left", font: { size: 11 } });
      groups.forEach((group, i) => {
        const groupPoints = filterRows(
          filterRows(points, test, ["hemisphere", "site"]),
          group,
          analysis.betweenFactors,
        );
        const marker = { ...getSeriesStyle(i), size: 5, opacity: 0.8 };
        const hovertext = groupPoints.map((row) => escapeMarkup(row.subject));
        plot.addTrace(panelIndex, {
          x: getValues(groupPoints, "x"),
          y: getValues(groupPoints, measure),
          mode: "markers",
          marker,
          hovertext,
        });
        if (panelIndex === 0 && groups.length > 1)
          plot.addLegendEntry(formatLevels(group, analysis.betweenFactors), { marker });
      });
    });
    return {
      plot,
      warning: explainWithheldTests(facets.cells.flat(), () => "The correlations are"),
      caption: `Each point is a subject. ${analysis.isSeries ? "" : "L, left; R, right. "}${caption}`,
    };
  },
};
