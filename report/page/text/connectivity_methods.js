// Generates the paragraph of the methods text that describes the models and the tests of a connectivity analysis.

import { formatCovariates, getAnovaName } from "page/data/covariates.js";
import { getLevels } from "page/util/rows.js";
import { formatList, joinSentences } from "page/util/format.js";

/** @import {Settings} from "page/data/settings.js" */

/** @param {Settings} settings */
export function describeConnectivityAnalysis({ analysis }) {
  const { withinFactors, betweenFactors } = analysis;
  const options = analysis.settings;
  const effects = getLevels(analysis.getRows("anova"), "effect");
  const hasExclusions = analysis
    .getRows("anova")
    .some(
      (row) =>
        row.measure === "weight" && row.withheld === null && analysis.findDegenerateModels(row, "subject").length > 0,
    );
  const repeatedFactors = [...withinFactors, ...["hemisphere", "site"].filter((factor) => effects.includes(factor))];
  const sites = getLevels(analysis.getRows("site_means"), "site").filter((site) => site !== "all");
  /** @param {string[]} names @param {string} factorType */
  const describeFactors = (names, factorType) =>
    names.length > 0
      ? [`${formatList(names)} as ${names.length > 1 ? `${factorType} factors` : `a ${factorType} factor`}`]
      : [];
  const factorTexts = [
    ...describeFactors(repeatedFactors, "within-subject"),
    ...describeFactors(betweenFactors, "between-subject"),
  ];
  const anovaName = getAnovaName(analysis);
  const hasCovariates = analysis.covariates.length > 0;
  const cellNoun = withinFactors.length > 1 ? "combination" : "level";
  return joinSentences(
    `One model was trained for each subject` +
      `${withinFactors.length > 0 ? ` and each ${cellNoun} of ${formatList(withinFactors)}` : ""},`,
    "with random initial connectivity that was specific to that subject.",
    `The weight of a ${analysis.inputNoun} was the mean weight of its input synapses. To remove the effect of its`,
    "position, we subtracted the pattern that a model with the same initial connectivity learned when the",
    `${analysis.inputNoun}s were shuffled (adjusted weight).`,
    sites.length > 0 &&
      `Weights were averaged ${analysis.isSeries ? "" : "within each hemisphere "}at the ${formatList(sites)} sites.`,
    analysis.hasTable("anova") &&
      `The weights were analysed by an ${anovaName} with ${factorTexts.join(" and ")} (type III sums of squares), ` +
        "with Greenhouse–Geisser correction of every within-subject effect of more than one " +
        "degree of freedom, and no correction for multiple tests. " +
        `For comparison, the same ${anovaName} was run on ${analysis.dataKind === "eeg" ? "log power" : analysis.isSeries ? "the mean level, in SDs of each variable" : "mean amplitude"}.`,
    analysis.hasTable("anova") &&
      hasCovariates &&
      `As in the R package afex, the model included ${formatCovariates(analysis)}, centred on the mean of the ` +
        "subjects, and the interactions with the within-subject factors. Adjusted means were estimated at that mean.",
    hasExclusions && "Subjects with a degenerate model were excluded from the tests of that band's weights.",
    analysis.getRows("anova").some((row) => row.withheld) &&
      "Tests were withheld if a nuisance variable or a degenerate model would have determined their outcome.",
    analysis.hasTable("simple_effects") &&
      "Simple effects used the error term of their own subset and were not corrected.",
    analysis.hasTable("pairwise") &&
      `Pairwise comparisons were two-sided paired ` +
        `${hasCovariates ? "t tests within subjects, and t tests of the adjusted means between groups" : "or Welch t tests"}, with Holm's correction within each family.`,
    analysis.hasTable("correlations") &&
      `Site weights were correlated with ${formatList(options.correlate)} over ` +
        `${options.split_by.length > 0 ? "the subjects of each data subset" : "all subjects"} (Kendall, Spearman ` +
        `and Pearson), with Holm's correction over cells and sites${hasCovariates ? " and no adjustment for covariates" : ""}.`,
    options.group_models &&
      "For illustration only, models that all shared one initial connectivity " +
        "were trained on the pooled samples of each cell.",
    analysis.hasTable("difference_waves") &&
      "Waveforms and difference waves are shown with pointwise 95% t intervals, which are not corrected for the " +
        "number of time points.",
    analysis.hasTable("routes") &&
      `Information routes were traced to a depth of ${analysis.settings.routes.depth} by driving each pooled model ` +
        "with one input alone and attributing each spike to the last excitatory spikes that reached the neuron.",
    analysis.hasTable("jackknife") &&
      "The stability of pooled models was estimated by a leave-one-subject-out jackknife.",
  );
}
