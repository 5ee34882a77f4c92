// Accesses the atlas, and the regions of voxels.

import { Settings } from "page/data/settings.js";
import { filterRows, groupBy } from "page/util/rows.js";
import { formatTruncatedList } from "page/util/format.js";

/** @import {Analysis} from "page/data/analysis.js" */
/** @import {Row} from "page/util/rows.js" */

export const unlabelledRegionName = "unlabelled";

/** Returns "MNI" or "Talairach". @param {Analysis} analysis */
export const getAtlasSpaceName = (analysis) =>
  new Settings(analysis).getDecision("atlas_space").includes("talairach") ? "Talairach" : "MNI";

/**
 * Adds the `region` and the atlas coordinates of its `channel` to each row, if the channels are voxels with an atlas.
 * @param {Analysis} analysis @param {Row[]} rows Rows of one data subset. @returns {Row[]}
 */
export function joinChannelRegions(analysis, rows) {
  const subsetRow = rows.find((row) => row.channel);
  if (!analysis.hasTable("channel_regions") || !subsetRow) return rows;
  const regionRows = filterRows(analysis.getRows("channel_regions"), subsetRow, analysis.splitColumns);
  const regionsByChannel = new Map(regionRows.map((row) => [row.channel, row]));
  return rows.map((row) => {
    const regionRow = regionsByChannel.get(row.channel);
    return { ...regionRow, ...row, region: regionRow?.region || unlabelledRegionName };
  });
}

/**
 * Returns text such as "Calcarine_L (12), Cuneus_L (3) and 2 more": the most frequent regions, with their row counts.
 * @param {Row[]} rows
 */
export function formatRegionCounts(rows, maxRegionCount = 3) {
  /** @param {Row[]} regionRows */
  const isUnlabelled = ([row]) => row.region === unlabelledRegionName;
  const texts = groupBy(rows, ["region"])
    .sort((a, b) => Number(isUnlabelled(a)) - Number(isUnlabelled(b)) || b.length - a.length)
    .map((regionRows) => `${isUnlabelled(regionRows) ? "no region" : regionRows[0].region} (${regionRows.length})`);
  return formatTruncatedList(texts, maxRegionCount);
}
