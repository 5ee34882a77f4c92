// Generates the methods text of an analysis from its resolved settings and the values that the run recorded.

import { formatCovariates } from "page/data/covariates.js";
import { describeAtlasMethods } from "page/text/atlas_methods.js";
import { describeChannelTestMethods } from "page/text/permutation_text.js";
import { describeConnectivityAnalysis } from "page/text/connectivity_methods.js";
import { describeCouplingMethods } from "page/text/coupling_text.js";
import {
  describeForecastFolds,
  describeForecastMetrics,
  describeForecastUnits,
  forecastFeatureName,
} from "page/text/forecast_text.js";
import {
  describeIzhikevichNeurons,
  describeLongDistanceSynapses,
  describeParameterMap,
} from "page/text/neuron_methods.js";
import { describePreprocessing } from "page/text/preprocessing_methods.js";
import { createReferenceList } from "page/text/references.js";
import { describeSelection } from "page/text/selection_text.js";
import { describeMultiplexEncoder, describePlacement } from "page/text/series_methods.js";
import { computeColumnExtent, getLevels } from "page/util/rows.js";
import { getMethodInfo } from "page/data/method_registry.js";
import { Settings } from "page/data/settings.js";
import { baselineFeatureNames, formatList, joinSentences } from "page/util/format.js";

/** @import {Analysis} from "page/data/analysis.js" */
/** @import {Content} from "page/util/dom.js" */

export const methodsTableNames = ["preprocessing", "decisions", "folds", "site_means", "model_weights"];

/** @param {Settings} settings */
function describeEncoder(settings) {
  const { analysis } = settings;
  const hasFixedThreshold = settings.isEnabled("encoder.threshold");
  const fixedThreshold = `${settings.formatSetting("encoder.threshold")} ${analysis.amplitudeUnit}`;
  const fittedThreshold =
    `the mean absolute change between consecutive time points ` + `plus ${settings.formatSetting("encoder.alpha")} SD`;
  const threshold = `threshold: ${hasFixedThreshold ? fixedThreshold : fittedThreshold}`;
  const fittedFullScale = `${settings.formatSetting("encoder.full_scale_sd")} SD`;
  const fullScale = `full scale: ${hasFixedThreshold ? fixedThreshold : fittedFullScale}`;
  /** @type {Record<string, string>} */
  const encoderDescriptions = {
    tbr: `threshold-based representation (${threshold})`,
    aer: `address-event representation (${threshold})`,
    step_forward: `step-forward encoding (${threshold})`,
    moving_window: `moving-window encoding over ${settings.formatSetting("encoder.window_steps")} steps (${threshold})`,
    rate: `rate encoding (${fullScale})`,
    multiplex: describeMultiplexEncoder(settings),
    bsa:
      `Ben's spiker algorithm (Hann filter of ${settings.formatSetting("encoder.filter_steps")} steps; filter ` +
      `threshold ${settings.formatSetting("encoder.filter_threshold")}; ${fullScale})`,
  };
  const perInput = `for each ${analysis.inputNoun}`;
  const fittingData = analysis.isPrediction ? "the training samples of each fold" : "all recordings";
  const heldOutCaveat = analysis.isPrediction ? ", which uses the held-out signal but not its labels" : "";
  /** @type {Record<string, string>} */
  const scopeDescriptions = {
    study: `${analysis.isSeries ? perInput : `as one value for all ${analysis.inputNoun}s`} on ${fittingData}`,
    training: `${perInput} on ${fittingData}`,
    subject: `${perInput} on each subject's own samples${heldOutCaveat}`,
    recording: `${perInput} on each recording's own samples${heldOutCaveat}`,
  };
  /** @type {Record<string, string>} */
  const whiteningScopeDescriptions = {
    study: fittingData,
    training: fittingData,
    subject: `each subject's own samples${heldOutCaveat}`,
    recording: `each recording's own samples${heldOutCaveat}`,
  };
  return joinSentences(
    describeSelection(settings),
    analysis.dataKind === "fmri" &&
      `Each volume was presented for ${settings.formatSetting("data.hold_steps")} simulation steps.`,
    analysis.isSeries &&
      `The mean and SD of ${settings.formatAlternatives("encoder.scope", whiteningScopeDescriptions)} were used to standardise each variable.`,
    analysis.isSeries &&
      settings.getValues("encoder.method").some((method) => ["rate", "bsa"].includes(method)) &&
      `Each time point was presented for ${settings.formatSetting("data.hold_steps")} simulation steps.`,
    settings.isEnabled("encoder.whiten") &&
      `${"encoder.whiten" in settings.sweep ? "In some settings, each" : "Each"} band's ${analysis.inputNoun}s were ` +
        "whitened with the inverse square root of their regularised mean covariance matrix (ZCA), which was " +
        `estimated on ${settings.formatAlternatives("encoder.scope", whiteningScopeDescriptions)}.`,
    `Each ${analysis.inputNoun} was converted to ON and OFF spike trains by ` +
      `${settings.formatAlternatives("encoder.method", encoderDescriptions)}.`,
    !hasFixedThreshold && `This scale was fitted ${settings.formatAlternatives("encoder.scope", scopeDescriptions)}.`,
  );
}

/** @param {Settings} settings */
const hasMixedInputs = (settings) => settings.getValues("cube.inputs").includes("mixed");

/** @param {Settings} settings */
function describeInputWiring(settings) {
  /** @param {string} name */
  const formatParameter = (name) => settings.formatSetting(`cube.${name}`);
  const { inputNoun } = settings.analysis;
  const localText =
    `Each spike train projected to ${formatParameter("fan_out")} neurons near its ${inputNoun}, ` +
    `with initial weights between 0 and ${formatParameter("input_weight")}.`;
  if (!hasMixedInputs(settings)) return localText;
  return joinSentences(
    settings.getValues("cube.inputs").includes("local") && `Local inputs: ${localText} Mixed inputs:`,
    `Each neuron received up to ${formatParameter("fan_in")} ${inputNoun}s, drawn with probability proportional to`,
    `exp(−(d/${formatParameter("mixing_mm")} mm)²). ON and OFF spikes had opposite weights, with a random sign and a`,
    `magnitude of 0.5 to 1.5 times ${formatParameter("input_weight")} over the square root of the fan-in.`,
    settings.isEnabled("cube.learning") &&
      "Without using labels, these weights were adapted to increase the variance of each neuron's input amplitude " +
        `between the training samples of a subject (amount of learning: ${formatParameter("learning")}).`,
  );
}

/** @param {Settings} settings */
function describeLearning(settings) {
  /** @param {string} name */
  const formatParameter = (name) => settings.formatSetting(`cube.${name}`);
  const rateKey = settings.getValues("cube.stdp_rate").length > 0 ? "stdp_rate" : "learning";
  if (!settings.isEnabled(`cube.${rateKey}`))
    return `The learning rate was 0, so ${hasMixedInputs(settings) ? "STDP changed no synapse" : "no synapse changed"}.`;
  const rate = formatParameter(rateKey) + (rateKey === "learning" ? " divided by the number of training steps" : "");
  return joinSentences(
    `Excitatory synapses learned by spike-timing-dependent plasticity (STDP; rate ${rate}; time constant 10 steps;`,
    `depression ratio ${formatParameter("depression_ratio")}; passes over the samples: ${formatParameter("rounds")}),`,
    `with weights capped at ${formatParameter("cube_cap")} within the cube and at ${formatParameter("input_cap")} ` +
      `for input synapses.`,
    hasMixedInputs(settings) && "STDP did not change mixed input synapses.",
    rateKey === "learning" &&
      settings.isEnabled("cube.max_steps") &&
      `A training set of more than ${formatParameter("max_steps")} time steps was subsampled evenly for STDP.`,
  );
}

/** @type {Record<string, string>} */
const positionTransformDescriptions = {
  stretched: "The input positions were rescaled to the extent of the cube.",
  centered: "The voxels were centred in the cube, and their positions were scaled down if they did not fit.",
  mni_to_talairach: "Voxel positions were converted from MNI to Talairach space (Lancaster et al., 2007).",
};

/** @param {Settings} settings */
function describeCube(settings) {
  const { cube } = settings.analysis.settings;
  /** @param {string} name */
  const formatParameter = (name, scale = 1) => settings.formatSetting(`cube.${name}`, scale);
  // Stores from before `cube.model` do not have the key.
  const neuronModel = settings.describeMethods("cube.model") || getMethodInfo("cube.model", "lif").description;
  const neuronLayout = settings.isEnabled("cube.box")
    ? "on a 10 mm grid"
    : cube.neurons
      ? "at custom coordinates"
      : "on a 10 mm grid in a brain template in Talairach space";
  return joinSentences(
    "The spikes drove a spiking neural network of the NeuCube type (Kasabov, 2014), the cube, with",
    !("cube.box" in settings.sweep) && settings.formatRecorded("neurons"),
    `${neuronModel} ${neuronLayout} (threshold ${formatParameter("threshold")}; leak ` +
      `${formatParameter("leak")} per step;`,
    settings.getValues("cube.model").join() !== "izhikevich" &&
      `refractory period ${formatParameter("refractory")} steps;`,
    `${formatParameter("inhibitory_fraction", 100)}% inhibitory).`,
    describeIzhikevichNeurons(settings),
    describeParameterMap(settings),
    `Neurons at a distance d of up to r = ${formatParameter("radius_mm")} mm were connected with probability ` +
      `exp(−(d/r)²),`,
    `with initial weights uniform between 0 and ${formatParameter("cube_weight")} × 10 mm/d,`,
    "multiplied by −2 for synapses from inhibitory neurons.",
    describeLongDistanceSynapses(settings),
    describePlacement(settings),
    describeInputWiring(settings),
    describeLearning(settings),
    ...settings.getDecision("position_transform").map((name) => positionTransformDescriptions[name]),
    settings.getDecision("input_scaling").length > 0 &&
      `Because of the large number of inputs, their ` +
        `${settings.getValues("cube.stdp_rate").length > 0 ? "weights and cap" : "weights, cap and learning rate"} ` +
        "were scaled down by fan-in.",
  );
}

/** @param {Settings} settings */
function describeReadout(settings) {
  /** @param {string} name */
  const formatParameter = (name) => settings.formatSetting(`readout.${name}`);
  /** @type {Record<string, string>} */
  const recallDescriptions = {
    knn: `a distance-weighted vote of the ${formatParameter("k")} nearest output neurons`,
    psp: `the first output neuron to reach ${formatParameter("c")} of its maximal potential`,
  };
  const mergingClause = settings.isEnabled("readout.similarity")
    ? `; output neurons merged within a distance of ${formatParameter("similarity")}`
    : "";
  const balancingClause =
    !settings.analysis.isRegression && settings.getValues("readout.class_weight").includes("balanced")
      ? ", with more neighbours and with votes weighted inversely to class size if the classes were imbalanced"
      : "";
  const penalty = settings.isEnabled("readout.penalty") ? formatParameter("penalty") : "chosen within the training set";
  /** @type {Record<string, string>} */
  const readoutDescriptions = {
    desnn:
      `a dynamic evolving spiking network (deSNN; Kasabov et al., 2013; mod ` +
      `${formatParameter("mod")}; drift ${formatParameter("drift_up")} up and ` +
      `${formatParameter("drift_down")} down${mergingClause}) whose prediction was determined by ` +
      `${settings.formatAlternatives("readout.recall", recallDescriptions)}${balancingClause}`,
    screened:
      "ridge regression on the standardised square roots of those spike counts, up to 128 per class, that correlated " +
      `most with the target in the training set (Fan & Lv, 2008; time bins: ${formatParameter("bins")}; penalty ` +
      `${settings.isEnabled("readout.penalty") ? formatParameter("penalty") : "equal to their number"})`,
    linear:
      `ridge regression on the standardised square roots of the neurons' spike counts ` +
      `(time bins: ${formatParameter("bins")}; penalty ${penalty})`,
  };
  const { target, bands, readout } = settings.analysis.settings;
  return joinSentences(
    `With the cube's weights frozen, ${target} was predicted from its activity by`,
    `${settings.describeMethods("readout.method", readoutDescriptions)}.`,
    hasMixedInputs(settings) &&
      settings.getValues("encoder.scope").includes("subject") &&
      settings.getValues("readout.method").some((method) => method !== "desnn") &&
      "With thresholds fitted per subject, ridge regression received each subject's features minus their mean.",
    Object.keys(bands).length > 1 &&
      `Each band had its own cube${readout.combine_bands ? ", and one readout combined them" : " and readout"}.`,
  );
}

/** @type {Record<string, string>} */
const unitNames = { subject: "subjects", file: "recordings", run: "runs", block: "blocks of consecutive trials" };

/** @type {Record<string, string>} */
const permutationUnitDescriptions = {
  subject: "between subjects",
  condition: "between each subject's conditions",
  recording: "between recordings",
  label_run: "between whole runs of consecutive trials with the same label",
  trial: "between trials",
};

/** @param {Settings} settings @param {string} decision */
const describeUnits = (settings, decision) =>
  formatList(
    settings.getDecision(decision).map((unit) => unitNames[unit] ?? `levels of ${unit}`),
    "disjunction",
  );

/** @param {Settings} settings */
function describeMetrics(settings) {
  const { analysis } = settings;
  if (analysis.isForecast) return describeForecastMetrics(analysis);
  const units = describeUnits(settings, "interval_unit");
  const weightingNote =
    settings.getDecision("interval_unit").includes("subject") && "All subjects were weighted equally.";
  if (!analysis.isRegression) {
    return joinSentences(
      "We report balanced accuracy with a 95% Wilson interval at an effective sample size" +
        `${units ? ` that treats ${units} as the independent units` : ""}.`,
      weightingNote,
    );
  }
  if (!units) return "We report the root mean squared error and R².";
  const scoringUnit = getLevels(analysis.getRows("regression_scores"), "scored_per").includes("subject")
    ? "subject"
    : "recording";
  const hasInterval = analysis.getRows("regression_scores").some((row) => row.r2_ci_low !== null);
  return joinSentences(
    `We report the root mean squared error and R² of the mean prediction for each ${scoringUnit}` +
      `${hasInterval ? `, with a 95% jackknife interval over ${units}` : ""}.`,
    weightingNote,
  );
}

/** @param {Settings} settings */
function describeValidation(settings) {
  const { analysis } = settings;
  const { validation, search } = analysis.settings;
  const heldOutUnits = describeUnits(settings, "fold_unit");
  const permutationUnits = formatList(
    settings.getDecision("permutation_unit").map((unit) => permutationUnitDescriptions[unit]),
    "disjunction",
  );
  const [, foldCount] = computeColumnExtent(analysis.getRows("folds"), "fold");
  /** @type {Record<string, string>} */
  const searchDescriptions = {
    grid: "grid search",
    random: `random search of up to ${search.trials} settings`,
    tpe: `a multivariate tree-structured Parzen estimator with up to ${search.trials} settings`,
    evolution:
      `differential evolution of up to ${search.trials} settings (population ${search.population}; ` +
      `mutation ${search.mutation}; crossover ${search.crossover})`,
  };
  const features = analysis.isForecast ? forecastFeatureName : baselineFeatureNames[analysis.dataKind];
  // A sweep with a single setting performs no model selection, and has no `sweep` table.
  const sweepText = analysis.hasTable("sweep") && settings.formatSweep();
  const foldCountText = joinSentences(
    settings.getDecision("fold_scheme").join() === "leave_one_out" && "one at a time;",
    analysis.splitColumns.length > 0 && "up to",
    `${foldCount} folds`,
  );
  const scores = ["scores", "regression_scores", "forecast_scores"].flatMap((name) => analysis.getRows(name));
  const isTested = scores.some((row) => typeof row.p_permutation === "number");
  const comparisonUnits = analysis.isForecast
    ? describeForecastUnits(analysis)
    : describeUnits(settings, "interval_unit");
  const comparedModels = validation.compare.filter((/** @type {string} */ name) => name !== "tangent");
  const halvingClause = search.halving ? " with successive halving" : "";
  return joinSentences(
    analysis.isForecast
      ? describeForecastFolds(analysis)
      : `Performance was estimated by cross-validation${heldOutUnits ? ` that held out whole ${heldOutUnits}` : ""}` +
          `${foldCount > 0 ? ` (${foldCountText})` : ""}; ` +
          "the cube and the readout were trained from scratch in each fold.",
    sweepText &&
      `The hyperparameters (${sweepText}) were selected by ${settings.describeMethods("search.method", searchDescriptions)}${halvingClause} ` +
        `in an inner ${analysis.isForecast ? "forward-chaining " : ""}cross-validation of each training set.`,
    describeMetrics(settings),
    validation.permutations > 0 && !isTested && "The test against chance was withheld.",
    isTested &&
      `The readout was refitted to ${validation.permutations} permutations of the labels` +
        `${permutationUnits ? ` ${permutationUnits}` : ""} to test against chance.`,
    scores.some((row) => Number(row.p_exact) > 0) &&
      "Because the labels were used to select hyperparameters or inputs, we report the larger of that p-value and " +
        "the p-value of a maximum-statistic test in which the selection was repeated for each permutation.",
    validation.controls &&
      `On the same folds we ran ridge regression on ${features}, and the readout ` +
        `on the input spikes and on an untrained cube.`,
    getLevels(scores, "method").includes("tangent") &&
      `As a covariance method, we ran ${getMethodInfo("validation.compare", "tangent").description} ` +
        "(Barachant et al., 2012).",
    getLevels(scores, "method").includes("covariates") &&
      `As a control for confounding, ${analysis.settings.target} was also predicted from ` +
        `${formatCovariates(analysis)} alone, on the same folds.`,
    analysis.hasTable("method_comparisons") &&
      comparisonUnits &&
      `The cube was compared with each control by a paired jackknife t test over ${comparisonUnits}, ` +
        "with Holm's correction.",
    comparedModels.length > 0 &&
      `We also ran ` +
        `${formatList(comparedModels.map((/** @type {string} */ name) => getMethodInfo("validation.compare", name).description))} on ` +
        `${features}.`,
    validation.repeats > 1 && `The analysis was repeated with ${validation.repeats} consecutive seeds.`,
    validation.protocol === "paper" &&
      `For comparison with earlier work we also report the leave-one-sample-out score` +
        `${sweepText ? " of the best setting" : ""}, which can be optimistic ` +
        `because training and test samples come from the same subject or recording.`,
  );
}

/** @param {Analysis} analysis @returns {Content[]} The paragraphs, followed by the reference list. */
export function createMethodsParagraphs(analysis) {
  const settings = new Settings(analysis);
  const softwareSentence =
    `The analysis was run with spikestudy ${analysis.study.version} ` + `(seed ${settings.formatSetting("seed")}).`;
  const sweepSentence =
    !analysis.isPrediction &&
    analysis.settings.sweep &&
    `Each setting of the parameter sweep (${settings.formatSweep()}) was analysed separately.`;
  const paragraphs = [
    describePreprocessing(settings),
    joinSentences(describeEncoder(settings), describeCube(settings)),
    analysis.isPrediction
      ? joinSentences(describeReadout(settings), describeValidation(settings), softwareSentence)
      : joinSentences(describeConnectivityAnalysis(settings), sweepSentence, softwareSentence),
    describeChannelTestMethods(analysis),
    describeAtlasMethods(settings),
    ...describeCouplingMethods(analysis),
  ].filter(Boolean);
  return [...paragraphs, ...createReferenceList(paragraphs)];
}
