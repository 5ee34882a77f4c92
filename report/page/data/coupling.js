// Interprets the tables of an analysis with `"coupling": true`.

import { filterRows } from "page/util/rows.js";

/** @import {Analysis} from "page/data/analysis.js" */
/** @import {Row} from "page/util/rows.js" */

export const couplingMeasures = ["direction", "strength", "imaginary_coherency", "coherence"];

/** The tables that the summary and the methods text read. The page's `coupling_tests` has only significant pairs. */
export const couplingTableNames = ["coupling_effects", "coupling_tests", "coupling_models"];

/** Returns whether `measure` changes its sign if the source and the target are exchanged. @param {string} measure */
export const isDirected = (measure) => measure === "direction" || measure === "imaginary_coherency";

/** Returns whether `measure` is learned by the cube. @param {string} measure */
export const dependsOnCube = (measure) => measure === "direction" || measure === "strength";

/**
 * Exchanges the source and the target of a directed pair if that makes its `estimate` positive.
 * @param {Row} pair @param {string} measure @returns {Row}
 */
export const orientPair = (pair, measure) =>
  isDirected(measure) && pair.estimate < 0
    ? { ...pair, source: pair.target, target: pair.source, estimate: -pair.estimate }
    : pair;

/** Returns a key that is the same for both orders of a pair. @param {Row} pair */
export const getPairKey = (pair) => JSON.stringify([pair.source, pair.target].sort());

/**
 * Returns the significant pairs of one row of `coupling_effects`, in descending order of F.
 * @param {Analysis} analysis @param {Row} effect @returns {Row[]}
 */
export const listSignificantPairs = (analysis, effect) =>
  filterRows(analysis.getRows("coupling_tests"), effect, [...analysis.splitColumns, "band", "measure", "effect"])
    .sort((a, b) => b.F - a.F)
    .map((test) => orientPair(test, effect.measure));

/**
 * Returns "F3 → P4" for a directed pair that has an estimate, and otherwise "F3 – P4".
 * @param {Row} pair @param {string} measure
 */
export const formatPair = (pair, measure) =>
  `${pair.source} ${isDirected(measure) && pair.estimate !== null ? "→" : "–"} ${pair.target}`;
