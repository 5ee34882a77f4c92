// Interprets the permutation tests of each channel, voxel or atlas region.

import { joinChannelRegions } from "page/data/regions.js";
import { isPermutationSignificant } from "page/text/summary_items.js";
import { filterRows, sortDescending } from "page/util/rows.js";
import { formatContrast, formatEffectName } from "page/util/format.js";

/** @import {Analysis} from "page/data/analysis.js" */
/** @import {Row} from "page/util/rows.js" */

/** @typedef {"channel" | "region"} TestUnit The prefix of the tables' names, and the column that names a location. */

/** @param {Analysis} analysis @param {TestUnit} unit */
export const getUnitNoun = (analysis, unit) => (unit === "region" ? unit : analysis.inputNoun);

/** @param {Analysis} analysis @param {string} tableName @param {Row} effect */
const getEffectRows = (analysis, tableName, effect) =>
  filterRows(analysis.getRows(tableName), effect, [...analysis.splitColumns, "band", "measure", "effect"]);

/**
 * Returns the tests of one effect, in descending order of F. Of many voxels, the page has only the significant ones.
 * @param {Analysis} analysis @param {TestUnit} unit @param {Row} effect A row of `channel_effects` or `region_effects`.
 */
export function listTests(analysis, unit, effect) {
  const tests = getEffectRows(analysis, `${unit}_tests`, effect).filter((test) => test.F !== null);
  return sortDescending(unit === "channel" ? joinChannelRegions(analysis, tests) : tests, "F");
}

/** @param {Row} test */
export const isIndividuallySignificant = (test) => isPermutationSignificant(test.p_max);

/** @param {Row} row A channel's test, or a cluster. */
export const hasSignificantCluster = (row) => isPermutationSignificant(row.p_cluster ?? null);

/**
 * Returns the clusters of one effect, the largest mass first. Each has the tests of its channels in `members`.
 * @param {Analysis} analysis @param {Row} effect @returns {Row[]}
 */
export function listClusters(analysis, effect) {
  const tests = listTests(analysis, "channel", effect);
  return sortDescending(getEffectRows(analysis, "channel_clusters", effect), "mass").map((cluster) => ({
    ...cluster,
    members: filterRows(tests, cluster, ["cluster"]),
  }));
}

/** Returns t for an effect with one degree of freedom, and otherwise F. @param {Row} effect @param {Row} test */
export const getStatistic = (effect, test) => (effect.df1 > 1 ? test.F : Math.sign(test.estimate) * Math.sqrt(test.F));

/** Returns text such as "Time: T2 − T1". @param {Row} effect */
export const formatEffectWithContrast = (effect) =>
  formatEffectName(effect.effect) + (effect.contrast ? `: ${formatContrast(effect.contrast)}` : "");
