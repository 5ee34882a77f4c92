// Cards for the variables of a series, which have no anatomical positions.

import { renderChannelValues } from "page/cards/scalp_cards.js";
import { foregroundColor } from "page/plots/colors.js";
import { escapeMarkup } from "page/plots/markup.js";
import { SubplotGrid, getPanelTitles } from "page/plots/subplot_grid.js";
import { computeExtent, getLevels, getValues } from "page/util/rows.js";

/** @import {Card} from "page/components/card.js" */
/** @import {CardView, Facets} from "page/components/card_view.js" */
/** @import {ColorScale} from "page/plots/colors.js" */

/** @param {CardView} _view @param {Facets} facets @param {ColorScale} scale */
function renderVariablePoints(_view, facets, scale) {
  const rows = facets.cells.flat();
  const names = getLevels(rows, "channel");
  const plot = new SubplotGrid(getPanelTitles(facets), {
    columnCount: facets.columnCount,
    panelHeight: Math.max(150, 16 * names.length),
    xAxis: { range: computeExtent([0, ...getValues(rows, "estimate")]).map((limit) => 1.05 * limit) },
    yAxis: {
      tickvals: names.map((_, i) => i),
      ticktext: names.map((name) => escapeMarkup(name)),
      range: [names.length - 0.5, -0.5],
      automargin: true,
    },
  });
  facets.cells.forEach((cell, panelIndex) => {
    for (const [color, colorRows] of scale.groupByColor(cell, "estimate")) {
      plot.addTrace(panelIndex, {
        x: getValues(colorRows, "estimate"),
        y: colorRows.map((row) => names.indexOf(row.channel)),
        mode: "markers",
        marker: { size: 10, color, line: { color: foregroundColor, width: 0.7 } },
      });
    }
  });
  return { plot, caption: "The position and the colour of a point both show its value." };
}

/** @type {Card} */
export const variableValues = {
  title: "Values by variable",
  requiredTables: ["channel_weights"],
  isApplicable: (analysis) => analysis.isSeries,
  render: (view) => renderChannelValues(view, renderVariablePoints),
};
