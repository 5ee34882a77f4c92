// States which method won the paired comparisons of the cube with its controls.

import { sortDescending } from "page/util/rows.js";
import {
  capitalize,
  formatFixed,
  formatInterval,
  formatList,
  formatMethodName,
  formatPStatement,
  joinSentences,
} from "page/util/format.js";

/** @import {Row} from "page/util/rows.js" */

/** @type {Record<string, string>} */
const controlPhrases = {
  no_cube: "the input spikes without a cube",
  untrained: "an untrained cube",
  baseline: "the baseline model",
  covariates: "the covariate model",
  persistence: "persistence",
  tangent: "the tangent-space model",
};

/** @type {Record<string, string>} The measures that are not percentages. */
export const measureNames = { r2: "R²", skill: "skill" };

/** Returns the name of a control method for use in a sentence. @param {string} method */
export const formatControlPhrase = (method) => controlPhrases[method] ?? `the ${formatMethodName(method)}`;

/** @param {Row[]} comparisons */
const formatControlList = (comparisons) =>
  formatList(comparisons.map((row) => formatControlPhrase(row.control_method)));

/**
 * Returns a formatter of the differences in a row of `method_comparisons`: percentage points, R² or skill.
 * @param {Row} comparison @returns {(value: number) => string}
 */
export const getDifferenceFormatter = (comparison) =>
  comparison.measure in measureNames ? formatFixed : (value) => formatFixed(100 * value, 1);

/** @param {Row} comparison A row of `method_comparisons`. */
export function describeDifference(comparison) {
  const format = getDifferenceFormatter(comparison);
  const measureName = measureNames[comparison.measure];
  const difference = `${format(comparison.difference)} ${measureName ? `in ${measureName}` : "points"}`;
  return (
    `The cube minus ${formatControlPhrase(comparison.control_method)}: ${difference}` +
    (comparison.p === null
      ? "."
      : `, 95% CI ${formatInterval(comparison.ci_low, comparison.ci_high, format)}, ` +
        `Holm-corrected ${formatPStatement(comparison.p_holm)}.`)
  );
}

/** @param {Row[]} comparisons The rows of `method_comparisons` for one data subset, band and repeat. */
export function describeWinner(comparisons) {
  const [bestControl] = sortDescending(comparisons, "control_score");
  const ranking =
    bestControl.difference > 0
      ? "The cube had the highest score."
      : bestControl.difference === 0
        ? `The cube shared the highest score with ${formatControlList(comparisons.filter((row) => row.difference === 0))}.`
        : `${capitalize(formatControlPhrase(bestControl.control_method))} had the highest score.`;
  if (bestControl.p === null) return `${ranking} There are too few independent units to test the differences.`;
  const wins = comparisons.filter((row) => row.winner === row.method);
  const losses = comparisons.filter((row) => row.winner === row.control_method);
  const ties = comparisons.filter((row) => row.winner === null);
  if (wins.length === comparisons.length)
    return `The cube won: it was significantly better than ${formatControlList(wins)}.`;
  if (ties.length === comparisons.length)
    return `${ranking} No method won: the cube did not differ significantly from any control.`;
  return joinSentences(
    ranking,
    losses.length > 0 && `${capitalize(formatControlList(losses))} won against the cube.`,
    wins.length > 0 && `The cube won against ${formatControlList(wins)}.`,
    ties.length > 0 && `It did not differ significantly from ${formatControlList(ties)}.`,
  );
}
