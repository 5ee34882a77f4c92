// Generates the sentences of the methods text that apply only to a series.

import { joinSentences } from "page/util/format.js";

/** @import {Settings} from "page/data/settings.js" */

/** @param {Settings} settings */
export const describeMultiplexEncoder = (settings) =>
  `multiplex encoding, which presented each sample in ${settings.formatSetting("data.hold_steps")} passes: its ` +
  "level, the sizes of its changes and of its deviations from its mean (full scale: " +
  `${settings.formatSetting("encoder.full_scale_sd")} SD), and its fluctuations with a different delay per variable`;

/** Returns false unless the data are a series. @param {Settings} settings */
export function describePlacement(settings) {
  const { analysis } = settings;
  if (!analysis.isSeries) return false;
  const hasPositions = settings.isEnabled("data.positions");
  const samples = analysis.isPrediction ? "the training samples of each fold" : "all recordings";
  const descriptions = {
    graph_matching:
      `by graph matching, so that those with similar spike trains in ${samples} lay close together ` +
      "(Tu et al., 2016)",
    random: "at random",
  };
  // The resolved settings omit the default.
  const placement = settings.formatAlternatives("cube.placement", descriptions) || descriptions.graph_matching;
  return joinSentences(
    hasPositions && "The positions of variables were read from a table.",
    `${hasPositions ? "Any other" : "The"} variables were assigned to evenly spread positions in the cube ${placement}.`,
  );
}
