// Describes how the inputs of a prediction were selected.

import { formatList } from "page/util/format.js";

/** @import {Settings} from "page/data/settings.js" */

/** A store omits each of these keys if it has this value. */
const swarmDefaults = { particles: 20, iterations: 30 };

/**
 * Lists the entry of `descriptions` for each selection method that was used. A store omits the method `snr`.
 * @param {Settings} settings @param {{snr: string, swarm: string}} descriptions
 */
function formatSelectionAlternatives(settings, descriptions) {
  return settings.formatAlternatives("selection.method", descriptions) || descriptions.snr;
}

/** @param {Settings} settings */
export function formatSelectionMethod(settings) {
  return formatSelectionAlternatives(settings, { snr: "signal-to-noise ratio", swarm: "particle swarm optimisation" });
}

/** Returns the sentences of the methods text, or an empty string if all inputs were used. @param {Settings} settings */
export function describeSelection(settings) {
  const allCounts = settings.getDecision("selection_count");
  const counts = allCounts.filter((count) => count !== "all");
  if (counts.length === 0) return "";
  const inputs = `${settings.analysis.inputNoun}s`;
  const effort = Object.entries(swarmDefaults).map(
    ([key, defaultValue]) => `${settings.formatSetting(`selection.${key}`) || defaultValue} ${key}`,
  );
  const criterion = formatSelectionAlternatives(settings, {
    snr: "the highest signal-to-noise ratio",
    swarm: "the best joint fitness",
  });
  const summary =
    `In each fold, the ${formatList(counts, "disjunction")} ${inputs} with ${criterion} in the training samples ` +
    `were selected${allCounts.includes("all") ? `, or all ${inputs} were used` : ""}.`;
  if (!settings.getValues("selection.method").includes("swarm")) return summary;
  return (
    `${summary} The fitness, a regularised Hotelling–Lawley trace summed over blocks of correlated ${inputs}, was ` +
    `maximised by binary particle swarm optimisation (Kennedy & Eberhart, 1997; ${effort.join("; ")}), which started ` +
    `from the best single ${inputs} and the best groups of correlated ones.`
  );
}
