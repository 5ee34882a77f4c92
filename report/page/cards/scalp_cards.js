// Cards that map channel values, either on the scalp as seen from above or as voxels in the cube.

import { BrainPlot, brainCaption, voxelCaption, getSourceCaveat, joinChannelPositions } from "page/plots/brain_plot.js";
import { formatRegionCounts, joinChannelRegions } from "page/data/regions.js";
import { ColorScale, divergingPalette, foregroundColor, sequentialPalette } from "page/plots/colors.js";
import { escapeMarkup } from "page/plots/markup.js";
import {
  sortDescending,
  computeExtent,
  computeColumnExtent,
  groupBy,
  getRowKey,
  getLevels,
  filterRows,
  getValues,
  excludeNames,
} from "page/util/rows.js";
import { ScalpPlot } from "page/plots/scalp_plot.js";
import { getMeasureWarning } from "page/text/withheld_tests.js";
import {
  formatCount,
  formatMeasureLabel,
  formatMeasureName,
  joinSentences,
  formatSignificant,
} from "page/util/format.js";

/** @import {Card, CardContent} from "page/components/card.js" */
/** @import {SubplotGrid} from "page/plots/subplot_grid.js" */
/** @import {MapFacets} from "page/plots/scalp_plot.js" */
/** @import {Row} from "page/util/rows.js" */
/** @import {Facets, CardView} from "page/components/card_view.js" */

/** More panels of networks than this would not fit on a printed page. */
const maxNetworkPanelCount = 4;
/** Visible on both the lightest and the darkest colors of a map. */
const electrodeOutlineColor = "#4d4d4d";
/** Interpolation is unreliable with fewer channels than this. */
const minInterpolatedChannelCount = 16;

/**
 * Subtracts the estimate at the first level of `factor` from the estimate at each other level.
 * @param {Row[]} rows @param {string} factor @param {string[]} keyColumns @returns {Row[]}
 */
export function computeLevelDifferences(rows, factor, keyColumns) {
  const [referenceRows, ...otherLevelRows] = groupBy(rows, [factor]);
  const referenceEstimates = new Map(referenceRows.map((row) => [getRowKey(row, keyColumns), row.estimate]));
  return otherLevelRows.flat().flatMap((row) => {
    const referenceEstimate = referenceEstimates.get(getRowKey(row, keyColumns));
    const level = `${row[factor]} - ${referenceRows[0][factor]}`;
    return referenceEstimate === undefined
      ? []
      : [{ ...row, [factor]: level, estimate: row.estimate - referenceEstimate }];
  });
}

/**
 * Renders each channel's mean of one measure across subjects, or its difference between levels.
 * @param {CardView} view
 * @param {(view: CardView, facets: Facets, scale: ColorScale) => {plot: SubplotGrid, caption: string, scale?: ColorScale}} renderMaps
 * Receives rows that have a `channel` and its value in `estimate`. No factor can be named `estimate`. It returns a
 * `scale` if it replaced the one that it received.
 * @returns {CardContent}
 */
export function renderChannelValues(view, renderMaps) {
  const { analysis } = view;
  const bandRows = view.selectBand("channel_weights");
  const measure = view.addSelect("Measure", ["adjusted_weight", "weight", analysis.baselineMeasure], formatMeasureName);
  const means = bandRows.filter((row) => row[measure] !== null).map((row) => ({ ...row, estimate: row[measure] }));
  const varyingFactors = analysis.factors.filter((factor) => getLevels(means, factor).length > 1);
  const factor = view.addSelect("Show", [null, ...varyingFactors], (name) =>
    name ? `differences in ${name}` : "means",
  );
  const rows = factor
    ? computeLevelDifferences(means, factor, [...excludeNames(analysis.factors, factor), "channel"])
    : means;
  const facets = view.createFacets(rows, analysis.factors);
  const label = formatMeasureLabel(analysis, measure);
  const scale = new ColorScale(
    getValues(facets.cells.flat(), "estimate"),
    factor ? `Δ ${label[0].toLowerCase()}${label.slice(1)}` : label,
    factor || ["mean_amplitude", "mean_level"].includes(measure) ? divergingPalette : sequentialPalette,
  );
  const { plot, caption, scale: plottedScale = scale } = renderMaps(view, facets, scale);
  plot.addTrace(0, plottedScale.colorbarTrace);
  return {
    plot,
    warning: getMeasureWarning(view, measure),
    caption: joinSentences(
      `${analysis.countSubjects() > 1 ? "The mean across subjects of each" : "Each"} ${analysis.inputNoun}'s ${formatMeasureName(measure)}` +
        `${factor ? `, as a difference in ${factor}` : ""}.`,
      analysis.covariates.length > 0 && "The means are not adjusted for covariates.",
      measure === "weight" && "Raw weights depend on where an input lies in the cube; adjusted weights do not.",
      caption,
    ),
  };
}

/** @param {ScalpPlot} plot */
const isInterpolated = (plot) => plot.channelPositions.size >= minInterpolatedChannelCount;

/**
 * Draws the `estimate` of each row's `channel`.
 * @param {ScalpPlot} plot @param {number} panelIndex @param {Row[]} rows @param {ColorScale} scale
 * @param {number} electrodeSize The diameter in pixels on an interpolated map.
 */
export function addScalpMap(plot, panelIndex, rows, scale, electrodeSize = rows.length > 40 ? 4 : 6) {
  const points = plot.joinProjectedPositions(rows);
  const shouldInterpolate = isInterpolated(plot);
  if (shouldInterpolate) plot.addInterpolatedMap(panelIndex, points, scale);
  plot.addTrace(panelIndex, {
    x: getValues(points, "x"),
    y: getValues(points, "y"),
    mode: shouldInterpolate ? "markers" : "markers+text",
    text: points.map((point) => escapeMarkup(point.channel)),
    textposition: points.map((point) => (point.y > 0 ? "bottom center" : "top center")),
    hovertext: points.map((point) => `${escapeMarkup(point.channel)}: ${formatSignificant(point.estimate)}`),
    marker: {
      ...scale.markerAttributes,
      color: getValues(points, "estimate"),
      size: shouldInterpolate ? electrodeSize : 20,
      line: { color: shouldInterpolate ? electrodeOutlineColor : foregroundColor, width: 0.7 },
    },
  });
}

/** @param {ScalpPlot} plot */
export const describeScalpMaps = (plot) =>
  joinSentences(
    "The head is seen from above, with the nose up. L, left; R, right. Circles are electrodes.",
    isInterpolated(plot) && "Values elsewhere are from a thin-plate spline, clipped to the electrodes' range.",
  );

/** @param {CardView} view @param {MapFacets} facets @param {ColorScale} scale */
export function renderScalpMaps(view, facets, scale) {
  const plot = new ScalpPlot(view, facets);
  facets.cells.forEach((cell, panelIndex) => addScalpMap(plot, panelIndex, cell, scale));
  return { plot, caption: describeScalpMaps(plot) };
}

/** @param {CardView} view @param {Facets} facets @param {ColorScale} fullScale The scale of all voxels. */
function renderVoxelMaps(view, facets, fullScale) {
  const [, voxelCount] = computeExtent(facets.cells.map((cell) => cell.length));
  const visibleCount = view.addSlider("Voxels", 1, Math.min(voxelCount, 5000), Math.min(voxelCount, 200));
  const plot = new BrainPlot(view, facets, view.getRows("channel_positions"));
  const visibleCells = facets.cells.map((cell) =>
    [...cell].sort((a, b) => Math.abs(b.estimate) - Math.abs(a.estimate)).slice(0, visibleCount),
  );
  const scale = new ColorScale(getValues(visibleCells.flat(), "estimate"), fullScale.title, fullScale.palette);
  visibleCells.forEach((cell, panelIndex) =>
    plot.addColoredDiscs(panelIndex, joinChannelPositions(view, cell), "estimate", scale, 3),
  );
  const regionNote =
    view.analysis.hasTable("channel_regions") &&
    `Counted over all panels, they lie in ${formatRegionCounts(joinChannelRegions(view.analysis, visibleCells.flat()))}.`;
  const criterion = scale.isDiverging ? "have the largest absolute values" : "have the largest values";
  const selectionNote = `The maps show the ${visibleCount} of ${formatCount(voxelCount, "voxel")} that ${criterion}.`;
  return { plot, scale, caption: joinSentences(selectionNote, regionNote, voxelCaption, brainCaption) };
}

/** @type {Card} */
export const scalpMaps = {
  title: "Scalp maps",
  requiredTables: ["channel_weights", "channel_positions"],
  optionalTables: ["electrodes"],
  isApplicable: (analysis) => analysis.hasElectrodes,
  render: (view) => renderChannelValues(view, renderScalpMaps),
};

/** @type {Card} */
export const voxelMaps = {
  title: "Voxel maps",
  requiredTables: ["channel_weights", "channel_positions", "neuron_positions"],
  isApplicable: (analysis) => analysis.dataKind === "fmri",
  render: (view) => renderChannelValues(view, renderVoxelMaps),
};

/**
 * Divides the stored totals by the number of samples, so that a larger group does not appear to interact more.
 * @param {CardView} view @param {Row[]} rows Rows of the `interactions` table. @returns {Row[]}
 */
function normalizeBySampleCount(view, rows) {
  const keyColumns = ["band", ...view.analysis.factors];
  const pooledModels = filterRows(view.getRows("model_weights"), { subject: null });
  const sampleCounts = new Map(pooledModels.map((model) => [getRowKey(model, keyColumns), model.samples]));
  return rows.map((row) => {
    const sampleCount = sampleCounts.get(getRowKey(row, keyColumns));
    return { ...row, spikes: row.spikes / sampleCount, mean: row.mean / sampleCount };
  });
}

/** @type {Card} */
export const interactions = {
  title: "Feature interaction network",
  requiredTables: ["interactions", "clusters", "channel_positions", "model_weights"],
  optionalTables: ["electrodes"],
  render(view) {
    const { factors } = view.analysis;
    const bandRows = normalizeBySampleCount(view, view.selectBand("interactions"));
    const hasManyCells = factors.length > 1 && groupBy(bandRows, factors).length > maxNetworkPanelCount;
    const facets = view.createFacets(view.selectLevels(bandRows, hasManyCells ? [factors[0]] : []), factors);
    const measureTitles = { spikes: "Spikes per sample", mean: "Spikes per sample and synapse" };
    const column = view.addSelect(
      "Measure",
      /** @type {(keyof measureTitles)[]} */ (Object.keys(measureTitles)),
      (name) => measureTitles[name].toLowerCase(),
    );
    const [, pairCount] = computeExtent(facets.cells.map((cell) => cell.length));
    const visibleCount = view.addSlider("Lines", 1, Math.min(pairCount, 500), Math.min(pairCount, 40));
    /** @param {Row[]} cell */
    const selectVisiblePairs = (cell) => sortDescending(cell, column).slice(0, visibleCount);
    const visibleCells = facets.cells.map(selectVisiblePairs);
    // The scale covers every cell, so that the figures of different levels are comparable.
    const scale = new ColorScale(
      getValues(groupBy(bandRows, factors).flatMap(selectVisiblePairs), column),
      measureTitles[column],
    );
    const plot = new ScalpPlot(view, { ...facets, columnCount: Math.min(facets.columnCount, 2) }, 440);
    const clusters = filterRows(view.getRows("clusters"), view.selectedLevels, ["band"]).filter(
      (row) => row.channel !== null,
    );
    const [, maxClusterSize] = computeColumnExtent(clusters, "count");
    visibleCells.forEach((cell, panelIndex) => {
      for (const [color, rows] of scale.groupByColor(cell, column)) {
        const endpoints = rows.flatMap((row) => [
          plot.channelPositions.get(row.channel_a),
          plot.channelPositions.get(row.channel_b),
          undefined,
        ]);
        const line = { color, width: 1 + scale.palette.indexOf(color) / 2 };
        plot.addTrace(panelIndex, {
          x: endpoints.map((endpoint) => endpoint?.x),
          y: endpoints.map((endpoint) => endpoint?.y),
          mode: "lines",
          line,
        });
      }
      const clusterSizes = new Map(filterRows(clusters, cell[0], factors).map((row) => [row.channel, row.count]));
      const nodes = plot.joinProjectedPositions(
        [...plot.channelPositions.keys()].map((channel) => ({ channel, size: clusterSizes.get(channel) ?? 0 })),
      );
      plot.addTrace(panelIndex, {
        x: getValues(nodes, "x"),
        y: getValues(nodes, "y"),
        mode: "markers+text",
        text: nodes.map((node) => escapeMarkup(node.channel)),
        textposition: "top center",
        textfont: { size: nodes.length > 40 ? 9 : 11, shadow: "auto" },
        hovertext: nodes.map((node) => `${escapeMarkup(node.channel)}: ${formatCount(node.size, "neuron")}`),
        marker: {
          size: nodes.map((node) => Math.max(3, 13 * Math.sqrt(node.size / maxClusterSize))),
          color: foregroundColor,
          opacity: 1,
        },
      });
    });
    plot.addTrace(0, scale.colorbarTrace);
    return {
      plot,
      warning: view.getHealthWarning("group"),
      caption: joinSentences(
        "Each cube neuron belongs to the cluster of the channel that drives it most strongly;",
        "a node's area shows the cluster's size.",
        `Lines join the ${formatCount(visibleCount, "pair")} of clusters that exchanged the most ` +
          `${measureTitles[column].toLowerCase()}`,
        "during the training of the pooled model. Only neighbouring clusters share synapses.",
        getSourceCaveat(view.analysis),
      ),
    };
  },
};
