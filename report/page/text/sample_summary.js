// Describes the subjects and samples of an analysis, for the summary and the methods text.

import { groupBy, getLevels, filterRows, computeSum, getValues } from "page/util/rows.js";
import { formatCount, formatList } from "page/util/format.js";

/** @import {Analysis} from "page/data/analysis.js" */

/** @param {Analysis} analysis */
export function summarizeSamples(analysis) {
  const allCounts = analysis.getRows("sample_counts");
  // A sweep repeats the same counts for every setting, so only the first setting is used.
  const counts = analysis.splitColumns.includes("setting")
    ? filterRows(allCounts, allCounts[0], ["setting"])
    : allCounts;
  const groupSizes = groupBy(counts, analysis.betweenFactors).map(
    (groupCounts) =>
      `${analysis.betweenFactors.map((factor) => groupCounts[0][factor]).join(" ")}: ` +
      `${getLevels(groupCounts, "subject").length}`,
  );
  const groupSizeText = groupSizes.length > 1 && groupSizes.length <= 8 ? ` (${groupSizes.join("; ")})` : "";
  return {
    subjectText: formatCount(analysis.countSubjects(), "subject") + groupSizeText,
    recordingCount: getLevels(counts, "recording").length,
    retainedCount: computeSum(getValues(counts, "kept")),
    rejectedCount: computeSum(getValues(counts, "rejected")),
  };
}

/** Returns text such as ", with time T1, without subject 07, separately for each group". @param {Analysis} analysis */
export function describeSelection({ settings }) {
  /**
   * @param {string} preposition @param {Record<string, string[]>} levelsByFactor
   * @param {"conjunction" | "disjunction"} type
   */
  const formatClauses = (preposition, levelsByFactor, type) =>
    Object.entries(levelsByFactor).map(
      ([factor, factorLevels]) => `, ${preposition} ${factor} ${formatList(factorLevels, type)}`,
    );
  const splitClauses = settings.split_by.length > 0 ? [`, separately for each ${formatList(settings.split_by)}`] : [];
  return [
    ...formatClauses("with", settings.where, "disjunction"),
    ...formatClauses("without", settings.exclude, "conjunction"),
    ...splitClauses,
  ].join("");
}
