// Selects and describes the rows of score tables, for the cards of predictions.

import { getMethodInfo, isRegisteredMethod } from "page/data/method_registry.js";
import { getLevels, filterRows } from "page/util/rows.js";
import { explainWithheldTests } from "page/text/withheld_tests.js";
import { baselineFeatureNames, formatList, formatMethodName, joinSentences, leakageWarning } from "page/util/format.js";

/** @import {Row} from "page/util/rows.js" */
/** @import {CardView} from "page/components/card_view.js" */

/** @type {Record<string, string>} */
const protocolNames = { nested: "held out", paper: "paper (data leakage)" };

/**
 * Adds a drop-down list if there are several repeats, and returns the rows of the selected repeat.
 * @param {CardView} view @param {Row[]} rows
 */
export const selectRepeat = (view, rows) =>
  getLevels(rows, "repeat").length > 1 ? view.selectLevels(rows, ["repeat"]) : rows;

/**
 * Adds drop-down lists for the protocol and the repeat, and returns the selected rows.
 * @param {CardView} view @param {Row[]} rows
 */
export function selectValidationRun(view, rows) {
  const protocol = view.addSelect("Protocol", getLevels(rows, "protocol"), (name) => protocolNames[name]);
  return selectRepeat(view, filterRows(rows, { protocol }));
}

/** @param {Row[]} scores */
export const getScoreWarning = (scores) =>
  joinSentences(
    scores.some((row) => row.health) && "A cube is degenerate, so its score is not shown.",
    explainWithheldTests(
      scores.filter((row) => !row.health),
      (withheldScores) =>
        `The permutation test of ` + `${formatList(getLevels(withheldScores, "method").map(formatMethodName))} is`,
    ),
    scores.some((row) => row.protocol === "paper") && leakageWarning,
  ) || undefined;

/** @param {Row[]} scores */
export const isScoredPerSubject = (scores) => scores[0].scored_per === "subject";

/**
 * Returns a note if subjects are weighted equally, because scores then differ from those computed from the pooled
 * sample counts.
 * @param {CardView} view
 */
export const describeWeighting = (view) =>
  filterRows(view.getRows("decisions"), { decision: "interval_unit", decision_value: "subject" }).length > 0 &&
  "All subjects are weighted equally in each score.";

/** @param {CardView} view @param {Row[]} scores */
export function describeControlMethods(view, scores) {
  const methods = getLevels(scores, "method");
  const features = baselineFeatureNames[view.analysis.dataKind];
  const comparedModels = methods.filter(
    (method) =>
      !["baseline", "tangent", "covariates"].includes(method) && isRegisteredMethod("validation.compare", method),
  );
  return joinSentences(
    methods.includes("baseline") && `The baseline model is ridge regression on ${features}.`,
    methods.includes("no_cube") &&
      "“Spikes, no cube” applies the readout directly to the input spikes, and “Untrained cube” omits learning.",
    methods.includes("tangent") && `“Tangent space” is ${getMethodInfo("validation.compare", "tangent").description}.`,
    methods.includes("covariates") &&
      "“Covariates only” is ridge regression on the covariates, without the recordings.",
    comparedModels.length > 0 &&
      `${formatList(comparedModels.map(formatMethodName))} also ${comparedModels.length > 1 ? "use" : "uses"} ${features}.`,
  );
}
