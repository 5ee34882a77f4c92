// Cards that list the results of the permutation tests of channels, voxels and atlas regions.

import { selectBandAndMeasure } from "page/cards/statistics_cards.js";
import { describeChannelLocations } from "page/cards/voxel_list_cards.js";
import { createSymbol, renderTable } from "page/components/table.js";
import { formatAdjustmentClause } from "page/data/covariates.js";
import {
  formatEffectWithContrast,
  getUnitNoun,
  hasSignificantCluster,
  isIndividuallySignificant,
  listClusters,
  listTests,
} from "page/data/permutation_tests.js";
import { getSourceCaveat } from "page/plots/brain_plot.js";
import { describeFamily, formatLocations, getClusterCaveat } from "page/text/permutation_text.js";
import { describeWithheldTest } from "page/text/withheld_tests.js";
import { getValues } from "page/util/rows.js";
import {
  createSharedFormatter,
  formatCount,
  formatFixed,
  formatMeasureLabel,
  formatMeasureName,
  formatPValue,
  joinSentences,
} from "page/util/format.js";

/** @import {Card, CardContent} from "page/components/card.js" */
/** @import {CardView} from "page/components/card_view.js" */
/** @import {Column} from "page/components/table.js" */
/** @import {TestUnit} from "page/data/permutation_tests.js" */
/** @import {Row} from "page/util/rows.js" */

/**
 * Returns the rows of each effect, each with its effect in `effectRow`. An effect without rows gets a placeholder.
 * @param {Row[]} effects @param {(effect: Row) => Row[]} listRows @param {string} placeholderText @returns {Row[]}
 */
const listRowsByEffect = (effects, listRows, placeholderText) =>
  effects.flatMap((effect) => {
    const rows = listRows(effect).map((row) => ({ ...row, effectRow: effect }));
    return rows.length > 0
      ? rows
      : [{ effectRow: effect, placeholder: describeWithheldTest(effect) ?? placeholderText }];
  });

/** @param {Row[]} rows From listRowsByEffect(). @param {Column[]} labelColumns @param {Column[]} numberColumns */
const renderEffectTable = (rows, labelColumns, numberColumns) =>
  renderTable(
    rows,
    [
      ["Effect", (row) => formatEffectWithContrast(row.effectRow)],
      ...labelColumns.map(
        ([heading, formatCell]) => /** @type {Column} */ ([heading, (row) => (row.placeholder ? "" : formatCell(row))]),
      ),
    ],
    numberColumns,
    (row) => row.placeholder,
  );

/** @type {Card} */
export const clusterTable = {
  title: "Clusters",
  requiredTables: ["channel_effects", "channel_positions"],
  optionalTables: ["channel_tests", "channel_clusters"],
  isApplicable: (analysis) => !analysis.isSeries,
  render(view) {
    const { analysis } = view;
    const { inputNoun } = analysis;
    const isVoxelTable = analysis.dataKind === "fmri";
    const { rows: effects, measure } = selectBandAndMeasure(view, "channel_effects");
    const clusters = listRowsByEffect(
      effects,
      (effect) =>
        listClusters(analysis, effect)
          .filter((cluster) => !isVoxelTable || hasSignificantCluster(cluster))
          .map((cluster) => ({ ...cluster, channel: cluster.peak_channel })),
      "No significant cluster.",
    );
    const { rows, labelColumns, positionColumns, caption } = describeChannelLocations(view, clusters, "Peak");
    if (!isVoxelTable || analysis.hasTable("channel_regions"))
      labelColumns.push([
        isVoxelTable ? "Regions (voxels)" : "Channels",
        (row) => formatLocations("channel", row.members),
      ]);
    return {
      table: renderEffectTable(rows, labelColumns, [
        ...positionColumns,
        ["Sign", (row) => (row.sign === null ? "—" : row.sign > 0 ? "positive" : "negative")],
        ["Size", (row) => `${row.channels}`],
        ["Mass", (row) => formatFixed(row.mass, 1)],
        [createSymbol("p", "cluster"), (row) => formatPValue(row.p_cluster)],
      ]),
      caption: joinSentences(
        `${isVoxelTable ? "Significant clusters" : "Clusters"} of neighbouring ${inputNoun}s whose ` +
          `${formatMeasureName(measure)} has an uncorrected p below .05${formatAdjustmentClause(analysis)}.`,
        `Size is the number of ${inputNoun}s. Mass is the sum of |t| if the effect has a sign, and otherwise of F.`,
        describeFamily(inputNoun),
        getClusterCaveat(inputNoun),
        caption,
      ),
    };
  },
};

/** @param {CardView} view @param {TestUnit} unit @returns {CardContent} */
function renderLocationTable(view, unit) {
  const { analysis } = view;
  const noun = getUnitNoun(analysis, unit);
  const { rows: effects, measure } = selectBandAndMeasure(view, `${unit}_effects`);
  const tests = listRowsByEffect(
    effects,
    (effect) => listTests(analysis, unit, effect).filter(isIndividuallySignificant),
    `None of ${formatCount(Math.max(...getValues(effects, `${unit}s`)), noun)} is significant.`,
  );
  /** @type {ReturnType<typeof describeChannelLocations>} */
  const { rows, labelColumns, positionColumns, caption } =
    unit === "channel"
      ? describeChannelLocations(view, tests)
      : { rows: tests, labelColumns: [["Region", (row) => row.region]], positionColumns: [], caption: "" };
  const formatEstimate = createSharedFormatter(getValues(rows, "estimate"));
  return {
    table: renderEffectTable(rows, labelColumns, [
      ...positionColumns,
      ["Estimate", (row) => formatEstimate(row.estimate)],
      [createSymbol("df"), (row) => `${row.effectRow.df1}, ${row.effectRow.df2}`],
      [createSymbol("F"), (row) => formatFixed(row.F)],
      [createSymbol("p", "max"), (row) => formatPValue(row.p_max)],
    ]),
    caption: joinSentences(
      `${formatMeasureLabel(analysis, measure)}: the ${noun}s that are significant in the maximum-statistic ` +
        `permutation test${formatAdjustmentClause(analysis)}. The estimate is the value of the effect's contrast.`,
      describeFamily(noun),
      caption,
      unit === "region" && getSourceCaveat(analysis),
    ),
  };
}

/** @param {string} title @param {boolean} isVoxelTable @returns {Card} */
const createChannelTableCard = (title, isVoxelTable) => ({
  title,
  requiredTables: ["channel_effects", "channel_positions"],
  optionalTables: ["channel_tests"],
  isApplicable: (analysis) => (analysis.dataKind === "fmri") === isVoxelTable,
  render: (view) => renderLocationTable(view, "channel"),
});

export const significantChannels = createChannelTableCard("Significant channels", false);
export const significantVoxels = createChannelTableCard("Significant voxels", true);

/** @type {Card} */
export const significantRegions = {
  title: "Significant regions",
  requiredTables: ["region_effects"],
  optionalTables: ["region_tests"],
  render: (view) => renderLocationTable(view, "region"),
};
