// Cards that show what each fold selected and encoded.

import { BrainPlot, brainCaption, voxelCaption, joinChannelPositions } from "page/plots/brain_plot.js";
import { ColorScale } from "page/plots/colors.js";
import { sortDescending, computeColumnExtent, filterRows, getValues } from "page/util/rows.js";
import { renderTable, createTextColumns } from "page/components/table.js";
import { formatSelectionMethod } from "page/text/selection_text.js";
import { Settings } from "page/data/settings.js";
import { formatCount, formatList, formatPercent, formatSignificant, joinSentences } from "page/util/format.js";
import { selectRepeat } from "page/cards/score_rows.js";

/** @import {Card} from "page/components/card.js" */
/** @import {Column} from "page/components/table.js" */

/** @type {Card} */
export const selectedInputs = {
  title: "Selected inputs",
  requiredTables: ["selected_channels", "folds", "channel_positions", "neuron_positions"],
  isApplicable: (analysis) => !analysis.isSeries,
  render(view) {
    const { analysis } = view;
    const selectedChannels = view.selectBand("selected_channels");
    const foldCount = filterRows(view.getRows("folds"), view.selectedLevels).length;
    const rows = joinChannelPositions(view, selectedChannels).map((row) => ({
      ...row,
      percentage: (100 * row.count) / foldCount,
    }));
    const scale = new ColorScale([0, 100], "Selection frequency (% of folds)");
    const plot = new BrainPlot(view, { cells: [rows], factors: [], columnCount: 1 }, rows);
    plot.addColoredDiscs(0, rows, "percentage", scale, 4.5);
    plot.addTrace(0, scale.colorbarTrace);
    const [, maxCount] = computeColumnExtent(rows, "count");
    const topChannels = getValues(
      sortDescending(rows, "count").filter((row) => row.count === maxCount),
      "channel",
    );
    return {
      plot,
      caption: joinSentences(
        `The ${formatCount(rows.length, analysis.inputNoun)} that were selected by ` +
          `${formatSelectionMethod(new Settings(analysis))} in any of ${formatCount(foldCount, "training set")}.`,
        topChannels.length <= 8 && `Selected most often: ${formatList(topChannels)}.`,
        analysis.dataKind === "fmri" && voxelCaption,
        brainCaption,
      ),
    };
  },
};

/** @type {Card} */
export const folds = {
  title: "Folds",
  requiredTables: ["folds"],
  render(view) {
    const sweptPaths = Object.keys(view.analysis.settings.sweep ?? {});
    const rows = selectRepeat(view, view.selectBand("folds"));
    /** @type {Column[]} */
    const settingColumns = sweptPaths.map((path) => [path, (row) => `${row[path] ?? "unused"}`]);
    return {
      table: renderTable(rows, createTextColumns(["fold"]), [
        ["Test samples", (row) => `${row.samples}`],
        ...settingColumns,
        ["Input spikes", (row) => formatPercent(row.spike_rate)],
        ["Reconstruction error", (row) => formatSignificant(row.reconstruction_error)],
      ]),
      caption: joinSentences(
        `The held-out ` +
          `folds${sweptPaths.length > 0 ? ", with the hyperparameters selected on each fold's training data" : ""}.`,
        `The input spike rate is per ${view.analysis.inputNoun} and time step.`,
        "The reconstruction error is the error of the signal decoded from the spikes, divided by the signal's " +
          "variance.",
      ),
    };
  },
};
