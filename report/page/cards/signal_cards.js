// The card that shows an example signal and its spikes.

import { computePaddedRange } from "page/plots/axes.js";
import { blue, foregroundColor, vermilion } from "page/plots/colors.js";
import { SubplotGrid } from "page/plots/subplot_grid.js";
import { computeColumnExtent, groupBy, filterRows, getValues } from "page/util/rows.js";
import { capitalize, joinSentences } from "page/util/format.js";

/** @import {Card} from "page/components/card.js" */

/** @type {Card} */
export const encoding = {
  title: "Example signal and its spike encoding",
  requiredTables: ["example_signal"],
  render(view) {
    const { analysis } = view;
    const rows = view.selectLevels(view.selectBand("example_signal"), analysis.factors);
    const channels = groupBy(rows, ["channel"]);
    const [low, high] = computePaddedRange(getValues(rows, "amplitude"));
    const rasterHeight = 0.12 * (high - low);
    const [timeUnit, msPerUnit] = analysis.isSeries ? ["s", 1000] : ["ms", 1];
    /** @param {import("page/util/rows.js").Row[]} timePoints */
    const getTimes = (timePoints) => timePoints.map((row) => row.time_ms / msPerUnit);
    const plot = new SubplotGrid(
      channels.map(([row]) => `${capitalize(analysis.inputNoun)} ${row.channel}`),
      {
        columnCount: 1,
        panelHeight: 190,
        rowGap: 35,
        xAxis: {
          title: { text: `Time (${timeUnit})` },
          range: computeColumnExtent(rows, "time_ms").map((timeMs) => timeMs / msPerUnit),
        },
        yAxis: {
          title: { text: `Amplitude (${analysis.amplitudeUnit})` },
          range: [low - rasterHeight, high + rasterHeight],
        },
      },
    );
    const spikeTrains = [
      { name: "ON spike", spike: 1, rasterY: high + rasterHeight / 2, color: vermilion },
      { name: "OFF spike", spike: -1, rasterY: low - rasterHeight / 2, color: blue },
    ];
    /** @param {string} color */
    const createTickMarker = (color) => ({ symbol: "line-ns", size: 10, line: { color, width: 1.2 } });
    channels.forEach((timePoints, panelIndex) => {
      const [x, y] = [getTimes(timePoints), getValues(timePoints, "amplitude")];
      // Each fMRI volume is held for several time steps.
      const line = { color: foregroundColor, width: 1, shape: analysis.dataKind === "fmri" ? "hv" : "linear" };
      plot.addTrace(panelIndex, { x, y, mode: "lines", line, hoverinfo: "x+y" });
      for (const { spike, rasterY, color } of spikeTrains) {
        const times = getTimes(filterRows(timePoints, { spike }));
        plot.addTrace(panelIndex, {
          x: times,
          y: times.map(() => rasterY),
          mode: "markers",
          marker: createTickMarker(color),
        });
      }
    });
    spikeTrains.forEach(({ name, spike, color }) =>
      plot.addLegendEntry(`${name} (${spike > 0 ? "above" : "below"})`, { marker: createTickMarker(color) }),
    );
    return {
      plot,
      caption: joinSentences(
        "The start of the cell's first sample, as input to the encoder, and the resulting spikes that the cube " +
          "received.",
        channels.length > 1 && `Of all ${analysis.inputNoun}s, (a) has the most spikes and (b) the median number.`,
      ),
    };
  },
};
