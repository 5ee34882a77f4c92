// Generates the sentences of the methods text about Izhikevich neurons, long-distance synapses and parameter maps.

/** @import {Settings} from "page/data/settings.js" */

/** Returns "" unless Izhikevich neurons were used. @param {Settings} settings */
export function describeIzhikevichNeurons(settings) {
  if (!settings.getValues("cube.model").includes("izhikevich")) return "";
  /** @param {string} path */
  const formatType = (path) => settings.formatSetting(path).replaceAll("_", " ");
  return (
    `The Izhikevich neurons (Izhikevich, 2003) had the firing type ${formatType("cube.excitatory_type")} if ` +
    `excitatory and ${formatType("cube.inhibitory_type")} if inhibitory. One step was 1 ms of the model's time, and ` +
    "the input current was 40 × (summed weights − leak) / threshold."
  );
}

/** Returns "" if there were no long-distance synapses. @param {Settings} settings */
export function describeLongDistanceSynapses(settings) {
  if (!settings.isEnabled("cube.long_distance_probability")) return "";
  return (
    `More distant neurons were connected with probability ` +
    `${settings.formatSetting("cube.long_distance_probability")}, with the initial weights of neurons 10 mm apart.`
  );
}

/** Returns "" if there was no parameter map. @param {Settings} settings */
export function describeParameterMap(settings) {
  if (!settings.isEnabled("cube.map")) return "";
  const fileNames = settings.getValues("cube.map").map((path) => path.split("/").at(-1) || "none");
  const columnText = settings.isEnabled("cube.map_column")
    ? `, column ${settings.formatSetting("cube.map_column")}`
    : "";
  return (
    `Each neuron's threshold and leak were multiplied by 2^(s·z), where z was its standardised value in a parameter ` +
    `map (${fileNames.join(" or ")}${columnText}), limited to ±3, and s was ` +
    `${settings.formatSetting("cube.map_threshold")} for the threshold and ` +
    `${settings.formatSetting("cube.map_leak")} for the leak. No gene dynamics were simulated.`
  );
}
