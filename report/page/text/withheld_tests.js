// Describes withheld tests. The row of such a test has its reason in the `withheld` column, and has no statistics.

import { groupBy, getLevels, filterRows } from "page/util/rows.js";
import { formatEffectName, formatList, joinSentences } from "page/util/format.js";

/** @import {Row} from "page/util/rows.js" */
/** @import {CardView} from "page/components/card_view.js" */

/** Returns the withheld tests, grouped by reason. @param {Row[]} tests */
export const groupWithheldTests = (tests) =>
  groupBy(
    tests.filter((test) => test.withheld),
    ["withheld"],
  );

/** Returns the text that replaces a withheld test's numbers in a table. @param {Row} test */
export const describeWithheldTest = (test) => (test.withheld ? `Withheld: ${test.withheld}.` : undefined);

/**
 * Returns one sentence for each reason for withholding among `tests`.
 * @param {Row[]} tests @param {(withheldWarning: Row[]) => string} getSentenceStart
 */
export const explainWithheldTests = (tests, getSentenceStart) =>
  joinSentences(
    ...groupWithheldTests(tests).map(
      (withheldTests) => `${getSentenceStart(withheldTests)} withheld: ${withheldTests[0].withheld}.`,
    ),
  );

/**
 * Returns the warning for a figure of `measure`, whose differences may be due to degenerate models or to a nuisance
 * variable.
 * @param {CardView} view @param {string} measure
 * @param {"subject" | "group"} modelLevel The models that the figure shows.
 * @param {string} tableName The table of the tests.
 */
export function getMeasureWarning(view, measure, modelLevel = "subject", tableName = "anova") {
  const tests = filterRows(view.getRows(tableName), { band: view.selectedLevels.band, measure });
  const withheldWarning = explainWithheldTests(
    tests,
    (withheldTests) => `Tests of ${formatList(getLevels(withheldTests, "effect").map(formatEffectName))} are`,
  );
  // The baseline measure does not depend on the models.
  return (measure !== view.analysis.baselineMeasure && view.getHealthWarning(modelLevel)) || withheldWarning;
}
