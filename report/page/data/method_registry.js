// Accesses the labels and descriptions of the methods that are registered in the program that wrote the report.

/**
 * @typedef {object} MethodInfo
 * @property {string} label A few words, for figures.
 * @property {string} description A noun phrase, for the methods text.
 * @property {string[]} parameters The names of the study-file keys that the descriptor declares.
 */

/** @type {Record<string, Record<string, MethodInfo>>} Indexed by study-file key, then by method name. */
const registry = JSON.parse(document.getElementById("methods")?.textContent ?? "");

/** @param {string} key A study-file key such as "readout.method", or "format". @param {string} name */
export const isRegisteredMethod = (key, name) => Object.keys(registry[key]).includes(name);

/**
 * Uses `name` as the label and description of a method that this program does not have.
 * @param {string} key @param {string} name @returns {MethodInfo}
 */
export const getMethodInfo = (key, name) =>
  isRegisteredMethod(key, name) ? registry[key][name] : { label: name, description: name, parameters: [] };
