// Cards that show the trees along which an input's spikes spread in the pooled models.

import { createTextColumns, renderTable } from "page/components/table.js";
import { BrainPlot, describeBrainPlot, getSourceCaveat } from "page/plots/brain_plot.js";
import { ColorScale, foregroundColor } from "page/plots/colors.js";
import { formatCount, formatFixed, formatPercent, joinSentences } from "page/util/format.js";
import { computeColumnExtent, getValues } from "page/util/rows.js";

/** @import {Card} from "page/components/card.js" */
/** @import {CardView} from "page/components/card_view.js" */
/** @import {Row} from "page/util/rows.js" */

/** @param {CardView} view */
const selectRoutes = (view) => view.selectLevels(view.selectBand("routes"), ["channel"]);

/** @param {Row} edge @param {"pre" | "post"} end */
const getPosition = (edge, end) => ({ x: edge[`${end}_x`], y: edge[`${end}_y`], z: edge[`${end}_z`] });

/** @param {CardView} view */
const describeRoutes = ({ analysis, selectedLevels }) =>
  `A model of each cell's pooled samples received only the spikes of ${selectedLevels.channel}. A neuron is in the ` +
  `tree if at least ${formatPercent(analysis.settings.routes.min_share)} of its parent's spikes made it fire. The ` +
  "tree is descriptive, and depends on the random connectivity.";

/** @type {Card} */
export const routeTrees = {
  title: "Information routes",
  requiredTables: ["routes", "neuron_positions"],
  render(view) {
    const edges = selectRoutes(view);
    const facets = view.createFacets(edges, view.analysis.factors);
    const [, maxDepth] = computeColumnExtent(edges, "depth");
    const visibleDepth = view.addSlider("Depth", 1, maxDepth, maxDepth);
    const scale = new ColorScale([0, ...getValues(edges, "depth")], "Depth (synapses from the input)");
    const inputPosition = getPosition(edges[0], "pre");
    const plot = new BrainPlot(view, facets, [inputPosition]);
    facets.cells.forEach((cell, panelIndex) => {
      const visibleEdges = cell.filter((edge) => edge.depth <= visibleDepth);
      plot.addLines(panelIndex, visibleEdges, "depth", scale);
      const [x, y] = plot.projectPoint(inputPosition, panelIndex);
      plot.addTrace(panelIndex, { x: [x], y: [y], mode: "markers", marker: { color: foregroundColor, size: 9 } });
      plot.addCornerAnnotation(panelIndex, { text: formatCount(visibleEdges.length, "neuron"), font: { size: 11 } });
    });
    plot.addTrace(0, scale.colorbarTrace);
    return {
      plot,
      warning: view.getHealthWarning("group"),
      caption: joinSentences(describeRoutes(view), "The black dot is the input.", describeBrainPlot(view.analysis)),
    };
  },
};

/** @type {Card} */
export const routeTable = {
  title: "Edges of the information routes",
  requiredTables: ["routes"],
  render(view) {
    const edges = view.selectLevels(selectRoutes(view), view.analysis.factors);
    const regionColumns = "post_region" in edges[0] ? createTextColumns(["region"]) : [];
    return {
      table: renderTable(
        edges.map((edge) => ({ ...edge, parent: edge.pre ?? edge.channel, region: edge.post_region ?? "" })),
        [...createTextColumns(["depth", "parent"]), ["Child", (edge) => `${edge.post}`], ...regionColumns],
        [
          ["Spikes", (edge) => formatFixed(edge.spikes, 1)],
          ["Share", (edge) => formatPercent(edge.share)],
        ],
      ),
      caption: joinSentences(
        describeRoutes(view),
        "Neurons are given by their numbers.",
        getSourceCaveat(view.analysis),
      ),
    };
  },
};
