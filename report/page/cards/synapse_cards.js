// Cards that show the synapses of the pooled models in three dimensions.

import { selectContrasts } from "page/data/contrasts.js";
import { BrainPlot, describeBrainPlot } from "page/plots/brain_plot.js";
import { ColorScale, divergingPalette, sequentialPalette } from "page/plots/colors.js";
import {
  computeExtent,
  computeColumnExtent,
  groupBy,
  filterRows,
  parseNumberList,
  computeSum,
  getValues,
} from "page/util/rows.js";
import { getMeasureWarning } from "page/text/withheld_tests.js";
import { formatCount, formatCompact, joinSentences } from "page/util/format.js";

/** @import {Card, CardContent} from "page/components/card.js" */
/** @import {Row} from "page/util/rows.js" */
/** @import {CardView} from "page/components/card_view.js" */

const scaleTitles = {
  weighted_activity: "Weight × spikes per step (a.u.)",
  weight: "Weight (a.u.)",
  difference: "Difference in weight (a.u.)",
};

/**
 * Plots the first synapses of each cell. `rows` must be sorted with the strongest first.
 * @param {CardView} view @param {Row[]} rows @param {keyof scaleTitles} column
 */
function createSynapsePlot(view, rows, column) {
  const facets = view.createFacets(rows, view.analysis.factors);
  const [, storedCount] = computeExtent(facets.cells.map((cell) => cell.length));
  const count = view.addSlider("Synapses", 1, storedCount, Math.min(storedCount, 300));
  const visibleCells = facets.cells.map((cell) => cell.slice(0, count));
  const scale = new ColorScale(
    getValues(visibleCells.flat(), column),
    scaleTitles[column],
    column === "difference" ? divergingPalette : sequentialPalette,
  );
  const plot = new BrainPlot(view, facets);
  visibleCells.forEach((cell, panelIndex) => plot.addLines(panelIndex, cell, column, scale));
  const [minimum, maximum] = computeExtent(getValues(visibleCells.flat(), column));
  if (minimum < maximum || column === "difference") plot.addTrace(0, scale.colorbarTrace);
  return { plot, count, visibleCells };
}

/** Stores of version 0.2.0 rank `connections` by weight alone. @param {Row[]} synapses */
const isRankedByActivity = (synapses) => "weighted_activity" in synapses[0];

/**
 * Returns whether the top-ranked synapses have equal weights, so that their order is arbitrary.
 * @param {Row[]} synapses The synapses of one model.
 */
const hasTiedWeights = (synapses) => !isRankedByActivity(synapses) && synapses[0].weight === synapses[1]?.weight;

/** @param {CardView} view @param {Row[]} rows Rows of the `connections` table. */
function renderSingleSynapses(view, rows) {
  const { plot, count, visibleCells } = createSynapsePlot(
    view,
    rows,
    isRankedByActivity(rows) ? "weighted_activity" : "weight",
  );
  const [, maxWeight] = computeColumnExtent(visibleCells.flat(), "weight");
  const caption = joinSentences(
    `The strongest ${formatCount(count, "synapse")} between cube neurons, in a model of each cell's pooled samples.`,
    isRankedByActivity(rows) &&
      "Many weights reach their cap during training, so synapses are ranked by their weight times the geometric " +
        "mean of " +
        "their two neurons' spikes per step in training.",
    visibleCells.some(hasTiedWeights) &&
      `Many synapses have the maximum weight, ${formatCompact(maxWeight, 3)}, and their order is random.`,
  );
  return { plot, caption };
}

/**
 * Plots each neuron's number of synapses near the weight cap, because there are too many to draw as lines.
 * @param {CardView} view
 */
function renderSynapsesPerNeuron(view) {
  const neurons = view.getRows("neuron_positions");
  const facets = view.createFacets(
    filterRows(view.getRows("strong_synapses"), view.selectedLevels),
    view.analysis.factors,
  );
  const counts = facets.cells.map(([model]) => parseNumberList(model.neuron_counts));
  const scale = new ColorScale([0, computeExtent(counts.flat())[1]], "Strong synapses per neuron");
  const minSynapseCount = view.addSlider("Minimum count", 1, scale.high, Math.ceil(scale.high / 3));
  const plot = new BrainPlot(view, facets);
  counts.forEach((neuronCounts, panelIndex) => {
    const visibleNeurons = neuronCounts.flatMap((count, i) =>
      count >= minSynapseCount ? [{ ...neurons[i], count }] : [],
    );
    plot.addColoredDiscs(panelIndex, visibleNeurons, "count", scale);
    // Each synapse is counted at both of its ends.
    plot.addCornerAnnotation(panelIndex, {
      text: formatCount(computeSum(neuronCounts) / 2, "synapse"),
      font: { size: 11 },
    });
  });
  plot.addTrace(0, scale.colorbarTrace);
  const caption = joinSentences(
    `A synapse between cube neurons is strong if its weight is ` +
      `${formatCompact(facets.cells[0][0].least_weight, 3)} or more,`,
    "near the cap, in a model of the cell's pooled samples. Each panel gives the number of strong synapses.",
    `Neurons with at least ${minSynapseCount} incoming or outgoing strong synapses are coloured.`,
  );
  return { plot, caption };
}

/** @type {Card} */
export const connections = {
  title: "Strongest connections",
  requiredTables: ["connections", "strong_synapses", "neuron_positions"],
  render(view) {
    const rows = view.selectBand("connections");
    const displayModes = ["single synapses", "synapses per neuron"];
    if (groupBy(rows, view.analysis.factors).some(hasTiedWeights)) displayModes.reverse();
    const showsSingleSynapses = view.addSelect("Show", displayModes) === "single synapses";
    const { plot, caption } = showsSingleSynapses ? renderSingleSynapses(view, rows) : renderSynapsesPerNeuron(view);
    const connectivityCaveat =
      "All models start from the same random connectivity, which accounts for part of the pattern.";
    return {
      plot,
      warning: view.getHealthWarning("group"),
      caption: joinSentences(caption, connectivityCaveat, describeBrainPlot(view.analysis)),
    };
  },
};

/** @param {CardView} view @param {string} tableName @param {string[]} factors @returns {CardContent} */
function renderDifferences(view, tableName, factors) {
  const rows = view.selectBand(tableName);
  const { contrastRows } = selectContrasts(view, rows, factors);
  const { plot, count } = createSynapsePlot(view, contrastRows, "difference");
  return {
    plot,
    warning: getMeasureWarning(view, "weight", "group"),
    caption: joinSentences(
      `The ${formatCount(count, "synapse")} whose weights differ most between two pooled models with the same ` +
        `initial connectivity.`,
      (tableName === "group_differences" || "local_difference" in rows[0]) &&
        "Equal differences are ranked by the mean difference of all synapses at their two neurons.",
      "Red synapses are stronger in the level named first, and blue synapses are weaker. This figure is " +
        "descriptive and is not a statistical test.",
      describeBrainPlot(view.analysis),
    ),
  };
}

/** @type {Card} */
export const connectionChanges = {
  title: "Changes in connections",
  requiredTables: ["connection_differences", "neuron_positions"],
  render: (view) => renderDifferences(view, "connection_differences", view.analysis.withinFactors),
};

/** @type {Card} */
export const groupDifferences = {
  title: "Differences between groups",
  requiredTables: ["group_differences", "neuron_positions"],
  render: (view) => renderDifferences(view, "group_differences", view.analysis.betweenFactors),
};
