// Summarizes the statistical tests of the weights.

import { testTableNames } from "page/data/analysis.js";
import { getAnovaName } from "page/data/covariates.js";
import { summarizeCoupling } from "page/text/coupling_text.js";
import { describeEffectDirection } from "page/text/effect_direction.js";
import { summarizePermutationTests } from "page/text/permutation_text.js";
import { prefixWithSubset, describeBonferroniResult, isSignificant, truncateDetails } from "page/text/summary_items.js";
import { groupBy, getLevels, filterRows } from "page/util/rows.js";
import {
  capitalize,
  createSharedFormatter,
  formatBounded,
  formatCount,
  formatDegreesOfFreedom,
  formatEffectName,
  formatFixed,
  formatInterval,
  formatLevels,
  formatList,
  formatMeasureName,
  formatPStatement,
  formatTestLevels,
  getReportedTest,
  joinSentences,
} from "page/util/format.js";

/** @import {Analysis} from "page/data/analysis.js" */
/** @import {SummaryItem} from "page/text/summary_items.js" */
/** @import {Row} from "page/util/rows.js" */

/**
 * @typedef {object} TestFamily Defines how the summary describes the tests of one table.
 * @property {Row[]} rows The tests of all measures.
 * @property {string[]} keyColumns The columns that identify a test within its data subset, band and measure.
 * @property {(test: Row) => number | null} getP
 * @property {(count: number) => string} describeCount
 * @property {string} correctionText
 * @property {(test: Row) => string} getName
 * @property {(test: Row) => string} describeTest
 */

/** @param {Analysis} analysis @returns {TestFamily} */
function getAnovaFamily(analysis) {
  const rows = analysis.getRows("anova");
  const testCounts = new Map(
    groupBy(rows, ["measure"]).map((measureTests) => [
      measureTests[0].measure,
      measureTests.filter((test) => !test.withheld).length,
    ]),
  );
  return {
    rows,
    keyColumns: ["effect"],
    getP: (test) => getReportedTest(test).p,
    describeCount: (count) => `the ${getAnovaName(analysis)}'s ${formatCount(count, "effect")}`,
    correctionText: ", uncorrected for multiple tests",
    getName: (test) => formatEffectName(test.effect),
    describeTest(test) {
      const { df1, df2, p } = getReportedTest(test);
      return joinSentences(
        `F(${formatDegreesOfFreedom(df1)}, ${formatDegreesOfFreedom(df2)}) = ${formatFixed(test.F)}, ` +
          `${formatPStatement(p)},`,
        `partial η² = ${formatBounded(test.partial_eta2)}.`,
        describeEffectDirection(analysis, test),
        describeBonferroniResult(p, testCounts.get(test.measure) ?? 1, "The effect"),
      );
    },
  };
}

const holmCorrection = {
  getP: (/** @type {Row} */ test) => test.p_holm,
  correctionText: " (Holm-corrected within each table, not across tables)",
};

/** @param {Analysis} analysis @returns {TestFamily} */
const getPairwiseFamily = (analysis) => ({
  ...holmCorrection,
  rows: analysis.getRows("pairwise"),
  keyColumns: ["factor", "at", "at_level", "a", "b"],
  describeCount: (count) => formatCount(count, "pairwise comparison"),
  getName: (test) => `${test.a} − ${test.b}${test.at ? ` at ${formatTestLevels(test)}` : ""}`,
  describeTest(test) {
    const format = createSharedFormatter([test.difference]);
    const bounds = formatInterval(test.ci95_low, test.ci95_high, format);
    return `${format(test.difference)}, 95% CI ${bounds}, Holm ${formatPStatement(test.p_holm)}.`;
  },
});

/** @param {Analysis} analysis @returns {TestFamily} */
const getCorrelationFamily = (analysis) => ({
  ...holmCorrection,
  rows: filterRows(analysis.getRows("correlations"), { method: "kendall" }),
  keyColumns: ["score", "hemisphere", "site", ...analysis.withinFactors],
  describeCount: (count) =>
    formatCount(count, `${analysis.covariates.length > 0 ? "unadjusted " : ""}Kendall correlation`),
  getName: (test) =>
    `${test.score} with the ${analysis.siteColumns.map((column) => test[column]).join(" ")} ` +
    `${test.measure === analysis.baselineMeasure ? formatMeasureName(test.measure) : "weight"}` +
    `${analysis.withinFactors.length > 0 ? ` at ${formatLevels(test, analysis.withinFactors)}` : ""}`,
  describeTest: (test) => `τ = ${formatBounded(test.estimate)}, n = ${test.n}, Holm ${formatPStatement(test.p_holm)}.`,
});

/**
 * Summarizes one data subset and band: the tests of the adjusted weights, and the tests that are significant only for
 * the baseline measure.
 * @param {Analysis} analysis @param {TestFamily} family @param {Row[]} tests @returns {SummaryItem[]}
 */
function describeTestFamily(analysis, family, tests) {
  const { keyColumns, getP, getName, describeTest, correctionText } = family;
  const [weightTests, baselineTests] = ["adjusted_weight", analysis.baselineMeasure].map((measure) =>
    tests.filter((test) => test.measure === measure && !test.withheld),
  );
  /** @param {Row[]} rows */
  const selectSignificant = (rows) =>
    rows.filter((test) => isSignificant(getP(test))).sort((a, b) => Number(getP(a)) - Number(getP(b)));
  const baselineMeasureName = formatMeasureName(analysis.baselineMeasure);
  const significantTests = selectSignificant(weightTests);
  const undefinedCount = weightTests.filter((test) => getP(test) === null).length;
  const weightItem = {
    text: joinSentences(
      `${significantTests.length || "none"} of ${family.describeCount(weightTests.length)} on the adjusted weights ` +
        `reached p < .05${correctionText}.`,
      undefinedCount > 0 && `${undefinedCount} of them could not be computed.`,
      significantTests.length === 0 && "This is not evidence that there is no effect.",
    ),
    details: significantTests.map((test) => {
      const [baselineTest] = filterRows(baselineTests, test, keyColumns);
      const comparison =
        baselineTest &&
        `${capitalize(baselineMeasureName)}, without a network, gives ${formatPStatement(getP(baselineTest))}.`;
      return joinSentences(
        `${getName(test)}: ${describeTest(test)}`,
        getP(baselineTest ?? test) !== null && comparison,
      );
    }),
  };
  const baselineOnlyTests = selectSignificant(baselineTests).filter(
    (test) => filterRows(significantTests, test, keyColumns).length === 0,
  );
  const baselineItem = {
    text:
      `only ${baselineMeasureName}, without a network, reached p < .05${correctionText}, ` +
      `for ${baselineOnlyTests.map(getName).join("; ")}.`,
    details: baselineOnlyTests.map((test) => `${getName(test)}: ${describeTest(test)}`),
  };
  return [...(weightTests.length > 0 ? [weightItem] : []), ...(baselineOnlyTests.length > 0 ? [baselineItem] : [])].map(
    ({ text, details }) => ({ text: prefixWithSubset(analysis, tests[0], text), details: truncateDetails(details) }),
  );
}

/**
 * Returns one warning for each data subset, band and reason for withholding.
 * @param {Analysis} analysis @returns {SummaryItem[]}
 */
function describeWithheldTests(analysis) {
  const testNouns = { simple_effects: "simple effect", pairwise: "pairwise comparison", correlations: "correlation" };
  const tests = testTableNames.flatMap((tableName) =>
    analysis
      .getRows(tableName)
      .filter((test) => test.withheld)
      // No factor can be named `model`, so this key cannot overwrite a column.
      .map((test) => ({ ...test, model: tableName })),
  );
  return groupBy(tests, [...analysis.splitColumns, "band", "withheld"]).map((withheldTests) => {
    const measures = getLevels(withheldTests, "measure");
    const effects = getLevels(filterRows(withheldTests, { model: "anova" }), "effect").map(formatEffectName);
    const otherTestCounts = Object.entries(testNouns).flatMap(([tableName, noun]) => {
      const rows = filterRows(withheldTests, { model: tableName });
      return rows.length > 0 ? [formatCount(filterRows(rows, rows[0], ["measure"]).length, noun)] : [];
    });
    const text =
      `tests are withheld for ${formatList(measures.map(formatMeasureName))}: ` +
      `${withheldTests[0].withheld}. ` +
      `They are neither significant nor non-significant. This applies to ` +
      `${formatList([...effects, ...otherTestCounts])}.`;
    return { text: prefixWithSubset(analysis, withheldTests[0], text), isWarning: true };
  });
}

/** @param {Analysis} analysis @returns {SummaryItem[]} */
export function summarizeConnectivity(analysis) {
  const degeneracyWarnings = groupBy(analysis.getRows("model_weights"), [...analysis.splitColumns, "band"]).flatMap(
    (models) => {
      const [subjectModels, groupModels] = [
        analysis.findDegenerateModels(models[0], "subject"),
        analysis.findDegenerateModels(models[0], "group"),
      ];
      const text =
        `${subjectModels.length + groupModels.length} of ${formatCount(models.length, "model")} are degenerate, so ` +
        `the ` +
        `${subjectModels.length > 0 ? "weights" : "figures of the pooled models"} ` +
        `must not be interpreted. See the notes for the settings to change.`;
      return subjectModels.length + groupModels.length > 0
        ? [{ text: prefixWithSubset(analysis, models[0], text), isWarning: true }]
        : [];
    },
  );
  const testItems = [getAnovaFamily, getPairwiseFamily, getCorrelationFamily].flatMap((getFamily) => {
    const family = getFamily(analysis);
    return groupBy(family.rows, [...analysis.splitColumns, "band"]).flatMap((tests) =>
      describeTestFamily(analysis, family, tests),
    );
  });
  const missingAnovaItems = analysis.hasTable("anova")
    ? []
    : [{ text: "No ANOVA was run, so the figures are descriptive only." }];
  return [
    ...degeneracyWarnings,
    ...describeWithheldTests(analysis),
    ...missingAnovaItems,
    ...testItems,
    ...summarizePermutationTests(analysis, "channel"),
    ...summarizePermutationTests(analysis, "region"),
    ...summarizeCoupling(analysis),
  ];
}
