// The summary and the methods text of the coupling between channels.

import { formatPair, listSignificantPairs } from "page/data/coupling.js";
import { formatAdjustmentClause, getAnovaName } from "page/data/covariates.js";
import { formatLevelPrefix, prefixWithSubset, truncateDetails } from "page/text/summary_items.js";
import { groupWithheldTests } from "page/text/withheld_tests.js";
import { computeSum, filterRows, getLevels, getValues, groupBy } from "page/util/rows.js";
import {
  formatCompact,
  formatContrast,
  formatCount,
  formatEffectName,
  formatFixed,
  formatList,
  formatMeasureName,
  formatPStatement,
  joinSentences,
} from "page/util/format.js";

/** @import {Analysis} from "page/data/analysis.js" */
/** @import {SummaryItem} from "page/text/summary_items.js" */
/** @import {Row} from "page/util/rows.js" */

/** @param {Row[]} effects @param {string} column */
const sumColumn = (effects, column) => computeSum(getValues(effects, column));

/**
 * Describes the most significant pair of one row of `coupling_effects`, which must have one.
 * @param {Analysis} analysis @param {Row} effect
 */
function describeSignificantEffect(analysis, effect) {
  const [pair, ...otherPairs] = listSignificantPairs(analysis, effect);
  const pairText =
    pair.estimate === null
      ? `the direction of ${formatPair(pair, effect.measure)} differs`
      : `${pair.source} leads ${pair.target}${effect.contrast ? ` more in the contrast ${formatContrast(effect.contrast)}` : " on average"}`;
  return joinSentences(
    `${formatEffectName(effect.effect)}${effect.band === "broadband" ? ", broadband" : `, band ${effect.band}`}: ${pairText},`,
    `F(${effect.df1}, ${effect.df2}) = ${formatFixed(pair.F)}, family-wise ${formatPStatement(pair.p_fwe)}.`,
    otherPairs.length > 0 && `${formatCount(otherPairs.length, "more pair is", "more pairs are")} significant.`,
  );
}

/** Summarizes one data subset, whose bands form one family. @param {Analysis} analysis @param {Row[]} effects @returns {SummaryItem[]} */
function describeSubsetTests(analysis, effects) {
  const testedEffects = effects.filter((effect) => !effect.withheld);
  if (testedEffects.length === 0) return [];
  const directionEffects = filterRows(testedEffects, { measure: "direction" });
  const significantCount = sumColumn(directionEffects, "significant_pairs");
  const otherCounts = groupBy(testedEffects, ["measure"])
    .filter(([effect]) => effect.measure !== "direction")
    .map((rows) => `${sumColumn(rows, "significant_pairs") || "none"} for ${formatMeasureName(rows[0].measure)}`);
  const text = joinSentences(
    `${formatLevelPrefix(effects[0], analysis.splitColumns)}Coupling:`,
    directionEffects.length > 0
      ? `${significantCount || "none"} of ${formatCount(sumColumn(directionEffects, "pairs"), "test")} of direction reached p ≤ .05, with the family-wise error controlled over pairs, effects and bands.`
      : "direction was not tested.",
    directionEffects.length > 0 && significantCount === 0 && "This is not evidence that there is no effect.",
    otherCounts.length > 0 &&
      `Significant tests of the other measures, each a separate family: ${formatList(otherCounts)}.`,
  );
  // A difference between conditions is listed before a lead that all conditions share.
  const significantEffects = directionEffects
    .filter((effect) => effect.significant_pairs > 0)
    .sort((a, b) => Number(a.effect === "mean") - Number(b.effect === "mean") || a.p_fwe - b.p_fwe);
  return [
    { text, details: truncateDetails(significantEffects.map((effect) => describeSignificantEffect(analysis, effect))) },
  ];
}

/** @param {Analysis} analysis @returns {SummaryItem[]} */
export function summarizeCoupling(analysis) {
  const effects = analysis.getRows("coupling_effects");
  const warnings = groupBy(effects, [...analysis.splitColumns, "band"])
    .flatMap(groupWithheldTests)
    .map((rows) => {
      const text =
        `tests of coupling are withheld for ${formatList(getLevels(rows, "measure").map(formatMeasureName))}: ${rows[0].withheld}. ` +
        `This applies to ${formatList(getLevels(rows, "effect").map(formatEffectName))}.`;
      return { text: prefixWithSubset(analysis, rows[0], text), isWarning: true };
    });
  return [
    ...warnings,
    ...groupBy(effects, analysis.splitColumns).flatMap((rows) => describeSubsetTests(analysis, rows)),
  ];
}

/** Returns the paragraph of the methods text, if the analysis has coupling. @param {Analysis} analysis @returns {string[]} */
export function describeCouplingMethods(analysis) {
  const models = analysis.getRows("coupling_models");
  if (models.length === 0) return [];
  const { inputNoun } = analysis;
  /** @param {Row[]} rows @param {string} column */
  const formatValues = (rows, column) =>
    formatList(
      getLevels(rows, column).map((value) => formatCompact(value, 3)),
      "disjunction",
    );
  const bandTexts = groupBy(models, ["low_hz", "high_hz"]).map(
    (rows) =>
      `${formatValues(rows, "step_rate_hz")} steps per second for ${formatValues(rows, "low_hz")}–${formatValues(rows, "high_hz")} Hz`,
  );
  const effects = analysis.getRows("coupling_effects");
  const testedEffects = effects.filter((effect) => !effect.withheld);
  const paragraph = joinSentences(
    `Coupling between ${inputNoun}s was measured in a separate cube for each subject and cell${analysis.dataKind === "erp" ? ", from single trials where the files held them" : ""}.`,
    `The signals were resampled to ${formatList(bandTexts)}, and encoded by threshold-based representation with one threshold for each ${inputNoun} and ${analysis.sampleNoun}, so that amplitude had no effect.`,
    `Each spike train projected through weak synapses to three neurons driven by each other ${inputNoun}. These synapses learned by STDP with equal potentiation and depression, from the spikes presented forwards and backwards in time.`,
    "Strength was the sum of a pair's weight changes in both directions, averaged over the two presentations. Direction was the part of their difference that changed sign under time reversal, and was positive if the source led.",
    `For comparison, coherence and imaginary coherency were estimated by Welch's method (Hann windows of ${formatValues(models, "welch_s")} s, 50% overlap) and averaged over the band.`,
    analysis.hasTable("site_coupling") &&
      `The coupling between two sites was the mean over their pairs of ${inputNoun}s.`,
    testedEffects.length > 0 &&
      joinSentences(
        analysis.factors.length > 0 &&
          `Each pair was analysed by an ${getAnovaName(analysis)} of ${formatList(analysis.factors)}${formatAdjustmentClause(analysis)} (type III sums of squares).`,
        "The means of direction and imaginary coherency were tested against 0.",
        `The maximum F over all pairs was compared with its distribution under ${formatList(getLevels(testedEffects, "permutations"), "disjunction")} sign flips of the subjects' residuals.`,
        testedEffects.some((effect) => effect.df1 > 1 || analysis.betweenFactors.includes(effect.effect)) &&
          "Effects of groups and of factors with more than two levels were also tested by permutation, and the larger p-value was used.",
        "A Bonferroni correction for the effects and bands then controlled the family-wise error of each measure at .05.",
      ),
    models.some((model) => model.health !== "healthy") &&
      "Subjects with a degenerate model were excluded from the tests of strength and direction.",
    testedEffects.length < effects.length &&
      "Tests that the design, a nuisance variable or degenerate models made invalid were withheld.",
  );
  return [paragraph];
}
