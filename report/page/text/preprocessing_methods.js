// Generates the paragraph of the methods text that describes how recordings were converted to samples.

import { getMethodInfo } from "page/data/method_registry.js";
import { summarizeSamples, describeSelection } from "page/text/sample_summary.js";
import { formatCount, formatList, joinSentences } from "page/util/format.js";

/** @import {Settings} from "page/data/settings.js" */

/** @param {string[]} channels */
function describeReference(channels) {
  if (channels.length === 0) return "the original reference of the recording";
  if (channels[0] === "average") return "the common average";
  return channels.length === 1 ? channels[0] : `the mean of ${formatList(channels)}`;
}

/** @param {Settings} settings */
function describeRecordings(settings) {
  const { analysis } = settings;
  const { subjectText, recordingCount } = summarizeSamples(analysis);
  const recordingText = formatCount(
    recordingCount,
    analysis.isSeries ? "recording" : analysis.hasElectrodes ? "EEG recording" : "fMRI recording",
  );
  const formatLabels = analysis.storedAnalysis.formats.map((name) => getMethodInfo("format", name).label);
  const inputCountText = settings.formatRecorded("channels");
  const samplingVerb = settings.isEnabled("data.resample_hz") ? "resampled to" : "sampled at";
  const endText = settings.isEnabled("data.to_s") ? `${settings.formatSetting("data.to_s")} s` : "its end";
  const countsRows =
    analysis.isSeries &&
    !settings.isEnabled("data.rate_hz") &&
    !settings.isEnabled("data.resample_hz") &&
    analysis.storedAnalysis.formats.join() === "csv";
  const bandwidths = settings.getDecision("bandwidth_hz");
  const references = settings.getValues("data.reference").map((channels) => describeReference([channels].flat()));
  return joinSentences(
    `We analysed ${recordingText} from ${subjectText}${describeSelection(analysis)}.`,
    formatLabels.length > 0 && `The recordings were read from ${formatList(formatLabels)} files.`,
    inputCountText && countsRows && `We used ${inputCountText} variables, and counted each row as one second.`,
    inputCountText &&
      !countsRows &&
      `We used ${inputCountText} ${analysis.inputNoun}s, ${samplingVerb} ` +
        `${settings.formatEffective("data.resample_hz", "rate_hz")} Hz.`,
    bandwidths.length > 0 &&
      `As the sampling rates differed, all recordings were low-pass filtered at ` +
        `${formatList(bandwidths, "disjunction")} Hz.`,
    (settings.isEnabled("data.from_s") || settings.isEnabled("data.to_s")) &&
      `Each recording was used from ${settings.formatSetting("data.from_s")} s to ${endText}.`,
    settings.isEnabled("data.reference") && `Signals were re-referenced to ${formatList(references, "disjunction")}.`,
    analysis.dataKind === "fmri" && "Each voxel was detrended and standardised within each run.",
  );
}

/** @param {Settings} settings */
function describeFilters(settings) {
  const { data, bands } = settings.analysis.settings;
  const isLowPass = settings.formatRecorded("filter_low_hz") === "0" && !("data.filter_hz" in settings.sweep);
  const cutoffText = settings.formatEffective(
    "data.filter_hz",
    ...(isLowPass ? [] : ["filter_low_hz"]),
    "filter_high_hz",
  );
  const sentenceStart = data.filter_each_epoch ? "Each epoch was" : "The data were";
  const bandDescriptions = Object.keys(bands)
    .filter((name) => bands[name].length > 0)
    .map((name) => `${name} (${bands[name].join("–")} Hz)`);
  const filterDescription = settings
    .formatEffective("data.band_filter", "band_filter")
    .replace("fft", "an FFT")
    .replace("butterworth", "a zero-phase Butterworth");
  return joinSentences(
    cutoffText &&
      `${sentenceStart} ${isLowPass ? "low-pass filtered" : "filtered"} at ${cutoffText} Hz (fourth-order ` +
        `Butterworth, forwards and backwards).`,
    bandDescriptions.length > 0 &&
      `We extracted the ${formatList(bandDescriptions)} ${bandDescriptions.length > 1 ? "bands" : "band"} ` +
        `with ${filterDescription || "a"} band-pass filter.`,
    bandDescriptions.length > 0 &&
      bandDescriptions.length < Object.keys(bands).length &&
      "The broadband signal was analysed too.",
  );
}

/** @param {Settings} settings */
function describeSamples(settings) {
  const {
    sampleNoun,
    settings: { data },
  } = settings.analysis;
  const { retainedCount, rejectedCount } = summarizeSamples(settings.analysis);
  /** @param {string} name */
  const formatParameter = (name) => settings.formatSetting(`data.${name}`);
  const events = Object.keys(data.events);
  const hasEpochs = events.length > 0;
  const epochSpan = settings.isEnabled("data.epoch_s")
    ? `from ${formatParameter("epoch_s")} s`
    : "as long as the event";
  const delayClause = settings.isEnabled("data.delay_s") ? `, delayed by ${formatParameter("delay_s")} s` : "";
  const stepClause = settings.isEnabled("data.step_s") ? `one every ${formatParameter("step_s")} s` : "without overlap";
  const baselinePeriod = settings.formatEffective("data.baseline_s", "baseline_from_s", "baseline_to_s");
  const subtractsLastValue =
    settings.analysis.isForecast && data.baseline_s === null && !("data.baseline_s" in settings.sweep);
  const hasBadSpans = settings.getDecision("bad_spans").length > 0;
  const rejectionCriteria = [
    hasBadSpans && sampleNoun !== "recording" && "that overlapped a bad segment",
    settings.isEnabled("data.reject_uv") &&
      `in which the peak-to-peak amplitude of any channel exceeded ${formatParameter("reject_uv")} µV`,
  ].filter(Boolean);
  return joinSentences(
    hasEpochs && `Epochs ${epochSpan} were extracted at each event (${events.join(", ")})${delayClause}.`,
    settings.isEnabled("data.window_s") &&
      `${hasEpochs ? "They" : "The signals"} were divided into windows of ${formatParameter("window_s")} s, ` +
        `${stepClause}.`,
    settings.getDecision("window_s").length > 0 &&
      `The continuous segments were divided into windows of ` +
        `${formatList(settings.getDecision("window_s"), "disjunction")} s.`,
    settings.isEnabled("data.max_samples") &&
      `At most the first ${formatParameter("max_samples")} samples of each ` +
        `recording${hasEpochs ? " and event" : ""} were used.`,
    subtractsLastValue
      ? "Each variable's last value in the window was subtracted from it."
      : baselinePeriod && `Baseline correction subtracted the mean of the period from ${baselinePeriod} s.`,
    hasBadSpans && "Segments that were annotated as bad were removed before filtering.",
    rejectionCriteria.length > 0 &&
      `We rejected ${sampleNoun}s ${rejectionCriteria.join(" or ")} (${rejectedCount} of ` +
        `${retainedCount + rejectedCount}).`,
    settings.getDecision("equalized").includes("cell_length") &&
      "Every subject contributed the same duration of signal to each cell, equal to the shortest available duration.",
    data.average && `Each subject's ${sampleNoun}s were averaged in each cell.`,
    data.average && data.equal_trials && "All averages had the same number of trials.",
  );
}

/** @param {Settings} settings */
export const describePreprocessing = (settings) =>
  joinSentences(describeRecordings(settings), describeFilters(settings), describeSamples(settings));
