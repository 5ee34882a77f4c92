// Lists voxels with their coordinates and atlas regions.

import { createSymbol, renderTable } from "page/components/table.js";
import { getAtlasSpaceName, joinChannelRegions } from "page/data/regions.js";
import { Settings } from "page/data/settings.js";
import { joinChannelPositions } from "page/plots/brain_plot.js";
import { filterRows, sortDescending } from "page/util/rows.js";
import { capitalize, formatCount, formatFixed, formatPercent, joinSentences } from "page/util/format.js";
import { formatSelectionMethod } from "page/text/selection_text.js";

/** @import {Card} from "page/components/card.js" */
/** @import {CardView} from "page/components/card_view.js" */
/** @import {Column} from "page/components/table.js" */
/** @import {Analysis} from "page/data/analysis.js" */
/** @import {Row} from "page/util/rows.js" */

/** @param {Analysis} analysis */
function describeCoordinates(analysis) {
  if (analysis.hasTable("channel_regions")) return `x, y and z are ${getAtlasSpaceName(analysis)} coordinates (mm).`;
  if (!analysis.hasTable("decisions")) return "x, y and z are positions in the cube (mm).";
  const transforms = new Settings(analysis).getDecision("position_transform");
  return transforms.includes("stretched") || transforms.includes("centered")
    ? "The voxels were rescaled or moved to fit the cube, so x, y and z (mm) are not anatomical coordinates."
    : `x, y and z are Talairach coordinates (mm)${transforms.includes("mni_to_talairach") ? ", converted from MNI" : ""}.`;
}

/**
 * Adds the position and the region of its `channel` to each row, and returns the table columns and the caption for
 * them. Electrodes have only their name. The card must load `channel_positions`.
 * @param {CardView} view @param {Row[]} channelRows
 * @returns {{rows: Row[], labelColumns: Column[], positionColumns: Column[], caption: string}}
 */
export function describeChannelLocations(view, channelRows, heading = capitalize(view.analysis.inputNoun)) {
  const { analysis } = view;
  /** @type {Column[]} */
  const labelColumns = [[heading, (row) => row.channel]];
  if (analysis.dataKind !== "fmri") return { rows: channelRows, labelColumns, positionColumns: [], caption: "" };
  const hasAtlas = analysis.hasTable("channel_regions");
  if (hasAtlas) labelColumns.push(["Region", (row) => row.region]);
  return {
    rows: joinChannelRegions(analysis, joinChannelPositions(view, channelRows)),
    labelColumns,
    positionColumns: ["x", "y", "z"].map((axis) => [
      createSymbol(axis),
      (row) => formatFixed(row[hasAtlas ? `atlas_${axis}` : axis], 0),
    ]),
    caption: `Voxels are named by their indices in the image. ${describeCoordinates(analysis)}`,
  };
}

/** @type {Card} */
export const selectedVoxels = {
  title: "Selected voxels",
  requiredTables: ["selected_channels", "folds", "channel_positions"],
  isApplicable: (analysis) => analysis.dataKind === "fmri",
  render(view) {
    const selectedChannels = sortDescending(view.selectBand("selected_channels"), "count");
    const foldCount = filterRows(view.getRows("folds"), view.selectedLevels).length;
    const { rows, labelColumns, positionColumns, caption } = describeChannelLocations(view, selectedChannels);
    return {
      table: renderTable(rows, labelColumns, [
        ...positionColumns,
        ["Folds", (row) => `${row.count}`],
        ["Frequency", (row) => formatPercent(row.count / foldCount)],
      ]),
      caption: joinSentences(
        `The ${formatCount(rows.length, "voxel")} that were selected by ` +
          `${formatSelectionMethod(new Settings(view.analysis))} in any of ` +
          `${formatCount(foldCount, "training set")}. Selection is not a statistical test.`,
        caption,
      ),
    };
  },
};
