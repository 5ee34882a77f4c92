// Cards that show the statistical tests of the weights, and the sample counts.

import { formatAdjustmentClause, formatCovariates, getAnovaName } from "page/data/covariates.js";
import { getSourceCaveat } from "page/plots/brain_plot.js";
import { groupBy, getLevels, filterRows, computeSum, getValues } from "page/util/rows.js";
import { createSymbol, renderTable, createTextColumns } from "page/components/table.js";
import { describeWithheldTest } from "page/text/withheld_tests.js";
import {
  createSharedFormatter,
  formatBounded,
  formatDegreesOfFreedom,
  formatEffectName,
  formatFixed,
  formatInterval,
  formatMeasureName,
  formatPValue,
  formatSignificant,
  formatTestLevels,
  getReportedTest,
  joinSentences,
} from "page/util/format.js";

/** @import {Card, CardContent} from "page/components/card.js" */
/** @import {Row} from "page/util/rows.js" */
/** @import {Column} from "page/components/table.js" */
/** @import {CardView} from "page/components/card_view.js" */

/**
 * Adds drop-down lists for the band and the measure, and returns the selected rows and measure.
 * @param {CardView} view @param {string} tableName
 */
export function selectBandAndMeasure(view, tableName) {
  const rows = view.selectBand(tableName);
  const measure = view.addSelect("Measure", getLevels(rows, "measure"), formatMeasureName);
  return { rows: filterRows(rows, { measure }), measure };
}

/** @type {Column} */
const effectColumn = ["Effect", (row) => formatEffectName(row.effect)];

/** @returns {Column[]} */
const createTestColumns = () => [
  [createSymbol("df", "1"), (row) => formatDegreesOfFreedom(getReportedTest(row).df1)],
  [createSymbol("df", "2"), (row) => formatDegreesOfFreedom(getReportedTest(row).df2)],
  [createSymbol("F"), (row) => formatFixed(row.F)],
  [createSymbol("p"), (row) => formatPValue(getReportedTest(row).p)],
  [createSymbol("η", "p", "2"), (row) => formatBounded(row.partial_eta2)],
  [createSymbol("η", "G", "2"), (row) => formatBounded(row.generalised_eta2)],
  [createSymbol("ε"), (row) => formatBounded(row.gg_epsilon)],
];

/** @param {Row[]} tests */
const countReportedTests = (tests) => tests.filter((test) => !test.withheld).length;

/** @param {Row[]} rows */
const describeAnovaTests = (rows) =>
  joinSentences(
    "Type III sums of squares; partial and generalised eta squared.",
    "Where ε is given, the degrees of freedom and p are Greenhouse–Geisser corrected.",
    countReportedTests(rows) > 1 && `The ${countReportedTests(rows)} p values are not corrected for multiple tests.`,
  );

/**
 * Returns the card of a table of tests at the sites, and the card of the same tests in the atlas's regions.
 * @param {string} title @param {string} tableName
 * @param {(view: CardView, tableName: string) => CardContent} render @param {Card["isApplicable"]} [isApplicable]
 * @returns {Card[]}
 */
export const createTestCards = (title, tableName, render, isApplicable) => [
  { title, requiredTables: [tableName], isApplicable, render: (view) => render(view, tableName) },
  {
    title: `${title} by region`,
    requiredTables: [`region_${tableName}`],
    isApplicable,
    render(view) {
      const content = render(view, `region_${tableName}`);
      return { ...content, caption: joinSentences(content.caption, getSourceCaveat(view.analysis)) };
    },
  },
];

/** @param {CardView} view @param {string} tableName @returns {CardContent} */
function renderAnova(view, tableName) {
  const { analysis } = view;
  const { rows, measure } = selectBandAndMeasure(view, tableName);
  const hasCovariates = analysis.covariates.length > 0;
  return {
    table: renderTable(rows, [effectColumn], createTestColumns(), describeWithheldTest),
    caption: joinSentences(
      `Analysis of ${hasCovariates ? "covariance" : "variance"} of the ${formatMeasureName(measure)}, ` +
        "with one model per subject and cell.",
      hasCovariates && `It includes ${formatCovariates(analysis)}, centred on the mean of the subjects.`,
      describeAnovaTests(rows),
    ),
  };
}

export const [[anova, regionAnova], [ancova, regionAncova]] = ["ANOVA", "ANCOVA"].map((title) =>
  createTestCards(title, "anova", renderAnova, (analysis) => getAnovaName(analysis) === title),
);

export const [simpleEffects, regionSimpleEffects] = createTestCards(
  "Simple effects",
  "simple_effects",
  (view, tableName) => {
    const selection = selectBandAndMeasure(view, tableName);
    const fixedFactors = view.addSelect("At each", getLevels(selection.rows, "at"), (name) =>
      formatEffectName(name ?? "all"),
    );
    const rows = filterRows(selection.rows, { at: fixedFactors });
    return {
      table: renderTable(
        rows,
        [[formatEffectName(fixedFactors ?? "at"), formatTestLevels], effectColumn],
        createTestColumns(),
        describeWithheldTest,
      ),
      caption:
        `Effects on the ${formatMeasureName(selection.measure)}${formatAdjustmentClause(view.analysis)}, each tested with the error term of its own subset. ` +
        `${describeAnovaTests(rows)}`,
    };
  },
);

export const [pairwise, regionPairwise] = createTestCards("Pairwise comparisons", "pairwise", (view, tableName) => {
  const selection = selectBandAndMeasure(view, tableName);
  /** @param {Row} row */
  const getFamilyName = (row) => (row.at ? `${row.factor} at each ${row.at.replaceAll(":", " × ")}` : row.factor);
  const selectedFamily = view.addSelect("Compare", [...new Set(selection.rows.map(getFamilyName))]);
  const rows = selection.rows.filter((row) => getFamilyName(row) === selectedFamily);
  const format = createSharedFormatter(getValues(rows, "difference"));
  const isPaired = !view.analysis.betweenFactors.includes(rows[0].factor);
  const adjustmentClause = isPaired ? "" : formatAdjustmentClause(view.analysis);
  return {
    table: renderTable(
      rows,
      [
        [formatEffectName(rows[0].at ?? "at"), formatTestLevels],
        ["Contrast", (row) => `${row.a} − ${row.b}`],
      ],
      [
        ["Difference", (row) => format(row.difference)],
        ["95% CI", (row) => formatInterval(row.ci95_low, row.ci95_high, format)],
        [createSymbol("t"), (row) => formatFixed(row.t)],
        [createSymbol("df"), (row) => formatDegreesOfFreedom(row.df)],
        [createSymbol("p"), (row) => formatPValue(row.p)],
        [createSymbol("p", "Holm"), (row) => formatPValue(row.p_holm)],
        isPaired
          ? [createSymbol("d", "z"), (row) => formatFixed(row.cohen_dz)]
          : [createSymbol("g"), (row) => formatFixed(row.hedges_g)],
      ],
      describeWithheldTest,
    ),
    caption: joinSentences(
      `${isPaired ? "Paired" : adjustmentClause ? "ANCOVA" : "Welch's"} t tests of the ` +
        `${formatMeasureName(selection.measure)}${adjustmentClause}, ` +
        `with ${isPaired ? "Cohen's dz" : "Hedges' g"}.`,
      isPaired && view.analysis.covariates.length > 0 && "Paired tests do not include the covariates.",
      countReportedTests(rows) > 0 &&
        `Holm's correction covers all tests of this table. The intervals are not corrected.`,
    ),
  };
});

/** @type {Card} */
export const jackknife = {
  title: "Stability of the pooled models",
  requiredTables: ["jackknife"],
  render(view) {
    const { rows, measure } = selectBandAndMeasure(view, "jackknife");
    const siteColumns = rows[0].site === null ? [] : view.analysis.siteColumns;
    return {
      table: renderTable(rows, createTextColumns([...view.analysis.factors, ...siteColumns]), [
        ["Models", (row) => `${row.models}`],
        [createSymbol("M"), (row) => formatSignificant(row.mean, 4)],
        [createSymbol("SE"), (row) => formatSignificant(row.se, 2)],
        ["Range", (row) => formatInterval(row.minimum, row.maximum, (value) => formatSignificant(value, 4))],
      ]),
      warning: view.getHealthWarning("group"),
      caption: joinSentences(
        `The ${formatMeasureName(measure)} of leave-one-subject-out pooled models, ` +
          `with its jackknife standard error.`,
        "These models share most of their data, so they must not be used in a statistical test.",
      ),
    };
  },
};

/** @type {Card} */
export const sampleCounts = {
  title: "Samples",
  requiredTables: ["sample_counts"],
  render(view) {
    const { analysis } = view;
    const countRows = view.getRows("sample_counts");
    const factors = analysis.settings.type === "classification" ? [analysis.settings.target] : analysis.factors;
    const rows = groupBy(countRows, factors).map((cellRows) => ({ ...cellRows[0], samples: cellRows }));
    /** @param {string} column @returns {(row: Row) => string} */
    const createTotalFormatter = (column) => (row) => `${computeSum(getValues(row.samples, column))}`;
    return {
      table: renderTable(rows, createTextColumns(factors), [
        ["Subjects", (row) => `${getLevels(row.samples, "subject").length}`],
        ["Recordings", (row) => `${getLevels(row.samples, "recording").length}`],
        ["Retained", createTotalFormatter("kept")],
        ["Rejected", createTotalFormatter("rejected")],
        ["Outliers", createTotalFormatter("outlier")],
      ]),
      caption:
        `“Retained” and “Rejected” are numbers of ${analysis.sampleNoun}s. ` +
        (analysis.isSeries
          ? "A series is not checked for outliers."
          : "“Outliers” is the number of recordings with unusual amplitude, which remain in the analysis."),
    };
  },
};
