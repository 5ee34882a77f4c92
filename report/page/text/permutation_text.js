// The summary and the methods text of the permutation tests of channels, voxels and atlas regions.

import { formatAdjustmentClause, selectAdjustedMeans } from "page/data/covariates.js";
import {
  getUnitNoun,
  hasSignificantCluster,
  isIndividuallySignificant,
  listClusters,
  listTests,
} from "page/data/permutation_tests.js";
import { formatRegionCounts } from "page/data/regions.js";
import { getSourceCaveat } from "page/plots/brain_plot.js";
import { rankLevels } from "page/text/effect_direction.js";
import {
  describeBonferroniResult,
  isPermutationSignificant,
  prefixWithSubset,
  truncateDetails,
} from "page/text/summary_items.js";
import { explainWithheldTests } from "page/text/withheld_tests.js";
import { computeColumnExtent, filterRows, getLevels, getValues, groupBy } from "page/util/rows.js";
import {
  capitalize,
  formatContrast,
  formatCount,
  formatEffectName,
  formatList,
  formatMeasureName,
  formatPStatement,
  formatTruncatedList,
  joinSentences,
} from "page/util/format.js";

/** @import {Analysis} from "page/data/analysis.js" */
/** @import {TestUnit} from "page/data/permutation_tests.js" */
/** @import {SummaryItem} from "page/text/summary_items.js" */
/** @import {Row} from "page/util/rows.js" */

const maxNamedLocationCount = 6;
const maxDescribedClusterCount = 3;

/** @param {string} noun */
export const describeFamily = (noun) =>
  `The p values control the family-wise error over the ${noun}s of one effect, band and measure.`;

/** @param {string} noun */
export const getClusterCaveat = (noun) => `A cluster's p does not make each of its ${noun}s significant.`;

/**
 * Names the levels with the highest and the lowest mean over the locations of `tests`, if `effect` is a main effect.
 * @param {Analysis} analysis @param {Row} effect @param {Row[]} tests
 */
function describeLevelOrder(analysis, { effect: factor, measure }, tests) {
  const unit = tests[0]?.channel ? "channel" : "region";
  const locations = new Set(getValues(tests, unit));
  const rows =
    unit === "channel"
      ? analysis.getRows("channel_weights")
      : filterRows(analysis.getRows("region_means"), { measure });
  const means = filterRows(
    rows.filter((row) => locations.has(row[unit])),
    tests[0],
    [...analysis.splitColumns, "band"],
  ).map((row) => (unit === "channel" ? { ...row, mean: row[measure] } : row));
  if (!analysis.factors.includes(factor) || means.length === 0) return "a difference";
  const adjustment = selectAdjustedMeans(means);
  const levels = rankLevels(adjustment.means, factor);
  const caveat = analysis.covariates.length > 0 && !adjustment.isAdjusted ? " (unadjusted means)" : "";
  return `highest for ${levels[0]} and lowest for ${levels.at(-1)}${caveat}`;
}

/**
 * Returns text such as "higher for T2 than for T1".
 * @param {Analysis} analysis @param {Row} effect @param {Row[]} tests The tests of the described locations.
 * @param {number | null} sign The sign of the contrast, or null if `effect` has none.
 */
function describeSign(analysis, effect, tests, sign) {
  if (!sign) return describeLevelOrder(analysis, effect, tests);
  const levels = effect.effect.includes(":") ? [] : (effect.contrast?.split(" - ") ?? []);
  if (levels.length === 2) return `${sign > 0 ? "higher" : "lower"} for ${levels[0]} than for ${levels[1]}`;
  return `a ${sign > 0 ? "positive" : "negative"} ${effect.contrast ? formatContrast(effect.contrast) : "estimate"}`;
}

/** Names `tests`' locations, or the regions of voxels. @param {TestUnit} unit @param {Row[]} tests */
export const formatLocations = (unit, tests) =>
  unit === "channel" && tests[0]?.region
    ? formatRegionCounts(tests)
    : formatTruncatedList(getValues(tests, unit), maxNamedLocationCount);

/** @param {Analysis} analysis @param {Row} effect */
function describeClusters(analysis, effect) {
  const clusters = listClusters(analysis, effect).filter(hasSignificantCluster);
  const texts = clusters.slice(0, maxDescribedClusterCount).map((cluster) => {
    const { members } = cluster;
    const isNamed = members.length > 0 && (analysis.dataKind !== "fmri" || members[0].region);
    return (
      `${describeSign(analysis, effect, members, cluster.sign)} in a cluster of ${formatCount(cluster.channels, analysis.inputNoun)} ` +
      `with its peak at ${cluster.peak_channel} (${isNamed ? `${formatLocations("channel", members)}; ` : ""}` +
      `cluster ${formatPStatement(cluster.p_cluster)})`
    );
  });
  if (clusters.length > texts.length) texts.push(formatCount(clusters.length - texts.length, "more cluster"));
  return texts.length > 0 ? `${texts.join("; ")}.` : "no cluster is significant.";
}

/** @param {Analysis} analysis @param {TestUnit} unit @param {Row} effect */
function describeSignificantLocations(analysis, unit, effect) {
  const tests = listTests(analysis, unit, effect)
    .filter(isIndividuallySignificant)
    .map((test) => ({ ...test, sign: Math.sign(test.estimate) }));
  const texts = groupBy(tests, ["sign"]).map(
    (rows) =>
      `${describeSign(analysis, effect, rows, rows[0].sign)} ${rows[0].region ? "in" : "at"} ${formatLocations(unit, rows)}`,
  );
  return `${texts.join("; ") || "see the table"} (smallest family-wise ${formatPStatement(effect.p_max)}).`;
}

/** @param {Row} effect */
const getSmallestP = (effect) => Math.min(effect.p_max ?? 1, effect.p_cluster ?? 1);

/** @param {Analysis} analysis @param {TestUnit} unit @param {Row} effect An effect with a significant result. */
function describeEffect(analysis, unit, effect) {
  const measureEffects = filterRows(analysis.getRows(`${unit}_effects`), effect, ["measure"]);
  const testCount = measureEffects.filter((row) => !row.withheld).length;
  const hasLocations = isIndividuallySignificant(effect);
  const locationText = hasLocations && describeSignificantLocations(analysis, unit, effect);
  const { inputNoun } = analysis;
  return joinSentences(
    `${formatEffectName(effect.effect)}, ${formatMeasureName(effect.measure)}` +
      `${effect.measure === analysis.baselineMeasure ? " (without a network)" : ""}:`,
    ...(unit === "region"
      ? [locationText]
      : [
          !analysis.isSeries && describeClusters(analysis, effect),
          hasSignificantCluster(effect) && describeBonferroniResult(effect.p_cluster, testCount, "The cluster test"),
          hasLocations
            ? `${formatCount(effect.significant_channels, `${inputNoun} is`, `${inputNoun}s are`)} significant ` +
              `individually: ${locationText}`
            : `No ${inputNoun} is significant individually.`,
        ]),
    hasLocations && describeBonferroniResult(effect.p_max, testCount, "The smallest p"),
  );
}

/**
 * Summarizes the tests of the weights and of the baseline measure, for each data subset and band.
 * @param {Analysis} analysis @param {TestUnit} unit @returns {SummaryItem[]}
 */
export function summarizePermutationTests(analysis, unit) {
  const noun = getUnitNoun(analysis, unit);
  const weightMeasure = unit === "region" ? "weight_change" : "weight";
  return groupBy(analysis.getRows(`${unit}_effects`), [...analysis.splitColumns, "band"]).map((effects) => {
    const weightEffects = filterRows(effects, { measure: weightMeasure });
    const testedEffects = weightEffects.filter((effect) => !effect.withheld);
    const [significantWeightEffects, significantBaselineEffects] = [weightMeasure, analysis.baselineMeasure].map(
      (measure) =>
        filterRows(effects, { measure })
          .filter((effect) => !effect.withheld && isPermutationSignificant(getSmallestP(effect)))
          .sort((a, b) => getSmallestP(a) - getSmallestP(b)),
    );
    const significantEffects = [...significantWeightEffects, ...significantBaselineEffects];
    const text = joinSentences(
      testedEffects.length > 0 &&
        `in the ${noun}-wise permutation tests, ${significantWeightEffects.length || "none"} of ` +
          `${formatCount(testedEffects.length, "effect")} on the weights reached p ≤ .05, with the ` +
          `family-wise error controlled over ${formatCount(computeColumnExtent(testedEffects, `${unit}s`)[1], noun)}.`,
      testedEffects.length > 0 &&
        significantWeightEffects.length === 0 &&
        "This is not evidence that there is no effect.",
      explainWithheldTests(
        weightEffects,
        (rows) =>
          `${capitalize(noun)}-wise tests of ${formatList(getValues(rows, "effect").map(formatEffectName))} are`,
      ),
      significantEffects.some(hasSignificantCluster) && getClusterCaveat(noun),
      unit === "region" && significantEffects.length > 0 && getSourceCaveat(analysis),
    );
    return {
      text: prefixWithSubset(analysis, effects[0], text),
      details: truncateDetails(significantEffects.map((effect) => describeEffect(analysis, unit, effect))),
    };
  });
}

/** @param {Analysis} analysis @param {TestUnit} unit */
function describeResampling(analysis, unit) {
  const testedEffects = analysis.getRows(`${unit}_effects`).filter((effect) => !effect.withheld);
  const counts = getLevels(testedEffects, "permutations");
  const isPermuted = testedEffects.some(
    (effect) => effect.df1 > 1 || analysis.betweenFactors.some((factor) => effect.effect.split(":").includes(factor)),
  );
  return joinSentences(
    `The permutation distributions came from ${counts.length > 1 ? "up to " : ""}${formatCount(Math.max(...counts), "sign flip")}`,
    "of the subjects' residuals from the model without the tested effect (Freedman & Lane, 1983).",
    isPermuted &&
      "Effects that involved groups or had more than one degree of freedom were also tested by permuting subjects or " +
        "levels, and the larger p-value was used.",
  );
}

/** @param {Analysis} analysis @param {TestUnit} unit */
const hasTestedEffects = (analysis, unit) => analysis.getRows(`${unit}_effects`).some((effect) => !effect.withheld);

/** Returns "" if no channel was tested. @param {Analysis} analysis */
export function describeChannelTestMethods(analysis) {
  if (!hasTestedEffects(analysis, "channel")) return "";
  const { inputNoun } = analysis;
  if (analysis.isSeries) {
    return joinSentences(
      `Each effect was also tested at every variable${formatAdjustmentClause(analysis)}, by comparing its F with the`,
      "permutation distribution of the largest F (Nichols & Holmes, 2002).",
      describeResampling(analysis, "channel"),
      "This controlled the family-wise error at .05 over the variables of one effect, band and measure.",
    );
  }
  return joinSentences(
    `Each effect was also tested at every ${inputNoun}${formatAdjustmentClause(analysis)}, by two permutation tests.`,
    `The maximum-statistic test compared each ${inputNoun}'s F with the permutation distribution of the largest F`,
    "(Nichols & Holmes, 2002).",
    `In the cluster-based test (Maris & Oostenveld, 2007), ${inputNoun}s with an uncorrected p below .05 were joined if`,
    analysis.dataKind === "fmri" ? "they shared a face" : "they were neighbours in a Delaunay triangulation",
    "and, for effects with one degree of freedom, had the same sign. A cluster's mass was the sum of its |t| for",
    "those effects and of its F for the others, and was compared with the distribution of the largest mass.",
    describeResampling(analysis, "channel"),
    `Each test controlled the family-wise error at .05 over the ${inputNoun}s of one effect, band and measure.`,
  );
}

/** Returns "" if no region was tested. @param {Analysis} analysis */
export const describeRegionTestMethods = (analysis) =>
  hasTestedEffects(analysis, "region")
    ? `Each effect was tested in every region${formatAdjustmentClause(analysis)}, by a maximum-statistic test ` +
      `(Nichols & Holmes, 2002), which controlled the family-wise ` +
      "error at .05 over the regions of one effect, band and measure. " +
      (hasTestedEffects(analysis, "channel") ? "The resampling was the same." : describeResampling(analysis, "region"))
    : "";
