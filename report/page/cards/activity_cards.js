// Cards that show the spike activity of the pooled models in three dimensions.

import { BrainPlot, describeBrainPlot } from "page/plots/brain_plot.js";
import { ColorScale, blue, vermilion } from "page/plots/colors.js";
import {
  sortDescending,
  computeExtent,
  groupBy,
  getLevels,
  filterRows,
  parseNumberList,
  computeSum,
  getValues,
} from "page/util/rows.js";
import { formatCompact, formatMilliseconds, joinSentences } from "page/util/format.js";

/** @import {Card} from "page/components/card.js" */
/** @import {Row} from "page/util/rows.js" */
/** @import {CardView} from "page/components/card_view.js" */

/** @type {WeakMap<Row, number[]>} */
const firingRateCache = new WeakMap();

/** Returns each neuron's firing rate in spikes per second, averaged over samples. @param {Row} frame */
function getFiringRates(frame) {
  const totalSeconds = (frame.samples * (frame.to_ms - frame.from_ms)) / 1000;
  const rates = firingRateCache.get(frame) ?? parseNumberList(frame.spike_counts).map((count) => count / totalSeconds);
  firingRateCache.set(frame, rates);
  return rates;
}

/**
 * Merges the last frame into the previous one if it is shorter. The rates of a frame of few time steps are noisy, and
 * would set the color scale.
 * @param {Row[]} frames The frames of one cell. @returns {Row[]}
 */
function mergeShortLastFrame(frames) {
  const [previousFrame, lastFrame] = frames.slice(-2);
  /** @param {Row} frame */
  const getDuration = (frame) => frame.to_ms - frame.from_ms;
  // The times are rounded, so equal durations can differ slightly.
  if (!lastFrame || getDuration(lastFrame) > 0.99 * getDuration(previousFrame)) return frames;
  const lastCounts = parseNumberList(lastFrame.spike_counts);
  const counts = parseNumberList(previousFrame.spike_counts).map((count, i) => count + lastCounts[i]);
  return [...frames.slice(0, -2), { ...previousFrame, to_ms: lastFrame.to_ms, spike_counts: counts.join(" ") }];
}

/** The initial rate threshold leaves at least this many neurons colored in each panel that has as many active ones. */
const minColoredNeuronCount = 30;

/**
 * Adds a slider for the rate above which neurons are colored, and returns that rate. Nearly every neuron fires in some
 * sample, so coloring all of them would hide the most active ones.
 * @param {CardView} view @param {ColorScale} scale @param {Row[]} rows
 * @param {number[][]} initialRates The neurons' rates in each panel, when the card is first shown.
 */
function selectRateThreshold(view, scale, rows, initialRates) {
  /** @param {number} binIndex */
  const getRate = (binIndex) => (binIndex * scale.high) / scale.palette.length;
  /** @param {number[]} rates @param {number} binIndex */
  const hasEnoughNeurons = (rates, binIndex) =>
    rates.filter((rate) => rate > getRate(binIndex)).length >= minColoredNeuronCount;
  const activePanels = initialRates.filter((rates) => hasEnoughNeurons(rates, 0));
  const isSparse = activePanels.length === 0 || rows.every((row) => row.samples === 1);
  let initialBinIndex = isSparse ? 0 : 5;
  while (!activePanels.every((rates) => hasEnoughNeurons(rates, initialBinIndex))) --initialBinIndex;
  return getRate(
    view.addSlider("Rate threshold", 0, scale.palette.length - 1, initialBinIndex, (binIndex) =>
      formatCompact(getRate(binIndex), 2),
    ),
  );
}

/** @type {Card} */
export const activityOverTime = {
  title: "Spike activity over time",
  requiredTables: ["cube_activity", "neuron_positions"],
  render(view) {
    const { analysis } = view;
    const rows = groupBy(view.selectBand("cube_activity"), analysis.factors).flatMap(mergeShortLastFrame);
    const facets = view.createFacets(rows, analysis.factors);
    const frames = facets.cells.reduce((longestCell, cell) => (cell.length > longestCell.length ? cell : longestCell));
    /** @param {Row} frame */
    const formatTimeRange = (frame) =>
      analysis.isSeries
        ? `${formatCompact(frame.from_ms / 1000, 9)} to ${formatCompact(frame.to_ms / 1000, 9)} s`
        : `${formatMilliseconds(frame.from_ms)} to ${formatMilliseconds(frame.to_ms)} ms`;
    const totalRates = frames.map((frame) => computeSum(getFiringRates(frame)));
    const initialFrameIndex =
      analysis.dataKind === "eeg" || analysis.isSeries
        ? Math.floor(frames.length / 2)
        : totalRates.indexOf(computeExtent(totalRates)[1]);
    const frame =
      frames[view.addSlider("Time", 0, frames.length - 1, initialFrameIndex, (i) => formatTimeRange(frames[i]))];
    const peakRates = facets.cells.flat().map((cellFrame) => computeExtent(getFiringRates(cellFrame))[1]);
    const scale = new ColorScale([0, ...peakRates], `Spikes per second, ${formatTimeRange(frame)}`);
    /** @param {Row[]} cell @param {Row} frame */
    const getCellRates = (cell, { from_ms: startMs }) => {
      const cellFrame = cell.find((row) => row.from_ms <= startMs && startMs < row.to_ms);
      return cellFrame ? getFiringRates(cellFrame) : [];
    };
    const initialRates = facets.cells.map((cell) => getCellRates(cell, frames[initialFrameIndex]));
    const rateThreshold = selectRateThreshold(view, scale, frames, initialRates);
    const neurons = view.getRows("neuron_positions");
    const plot = new BrainPlot(view, facets);
    facets.cells.forEach((cell, panelIndex) => {
      const activeNeurons = getCellRates(cell, frame).flatMap((rate, i) =>
        rate > rateThreshold ? [{ ...neurons[i], rate }] : [],
      );
      plot.addColoredDiscs(panelIndex, activeNeurons, "rate", scale);
    });
    plot.addTrace(0, scale.colorbarTrace);
    const [, maxSampleCount] = computeExtent(getValues(facets.cells.flat(), "samples"));
    return {
      plot,
      warning: view.getHealthWarning("group"),
      caption: joinSentences(
        `The neurons that fire ` +
          `${rateThreshold > 0 ? `more than ${formatCompact(rateThreshold, 2)} spikes per second ` : ""}from ` +
          `${formatTimeRange(frame)} ` +
          `when each pooled model, with its weights frozen, receives`,
        maxSampleCount === 1
          ? "its first sample. This is a single example, not an average."
          : `up to ${maxSampleCount} of its samples.`,
        describeBrainPlot(view.analysis),
      ),
    };
  },
};

/**
 * Returns the ON or OFF neuron of each channel, whichever fired more. Channels with equal counts are omitted.
 * @param {Row[]} inputs
 */
const selectDominantPolarities = (inputs) =>
  groupBy(inputs, ["channel"]).flatMap((pair) => {
    const [dominantNeuron, otherNeuron] = sortDescending(pair, "spikes");
    return dominantNeuron.spikes === otherNeuron?.spikes ? [] : [dominantNeuron];
  });

/** @type {Card} */
export const activityAtLatencies = {
  title: "Active neurons at chosen latencies",
  requiredTables: ["active_neurons", "neuron_positions"],
  render(view) {
    const bandRows = view.selectBand("active_neurons");
    const latency = view.addSelect("Latency", getLevels(bandRows, "latency_ms"), (latencyMs) => `${latencyMs} ms`);
    const facets = view.createFacets(bandRows, view.analysis.factors);
    /** @type {Row[]} */
    const rows = filterRows(bandRows, { latency_ms: latency }).map((row) => ({
      ...row,
      firing_rate: row.spikes / row.samples,
    }));
    const cubeNeurons = filterRows(rows, { channel: null });
    const scale = new ColorScale([0, ...getValues(cubeNeurons, "firing_rate")], `Spikes per sample at ${latency} ms`);
    const panelRates = facets.cells.map(([cell]) =>
      getValues(filterRows(cubeNeurons, cell, view.analysis.factors), "firing_rate"),
    );
    const rateThreshold = selectRateThreshold(view, scale, bandRows, panelRates);
    const plot = new BrainPlot(view, facets, bandRows);
    const polarityMarkers = {
      on: { color: vermilion, symbol: "triangle-up" },
      off: { color: blue, symbol: "triangle-down" },
    };
    facets.cells.forEach(([cell], panelIndex) => {
      const cellRows = filterRows(rows, cell, view.analysis.factors);
      plot.addColoredDiscs(
        panelIndex,
        cellRows.filter((row) => row.channel === null && row.firing_rate > rateThreshold),
        "firing_rate",
        scale,
      );
      const dominantInputs = selectDominantPolarities(cellRows.filter((row) => row.channel !== null));
      for (const [polarity, marker] of Object.entries(polarityMarkers)) {
        const points = filterRows(dominantInputs, { polarity }).map((row) => plot.projectPoint(row));
        const [x, y] = [0, 1].map((axis) => points.map((point) => point[axis]));
        plot.addTrace(panelIndex, {
          x,
          y,
          mode: "markers",
          marker: { ...marker, size: 10 * plot.markerScale, line: { color: "white", width: 0.5 } },
        });
      }
    });
    plot.addLegendEntry("Input with mostly ON spikes", { marker: { ...polarityMarkers.on, size: 9 } });
    plot.addLegendEntry("Input with mostly OFF spikes", { marker: { ...polarityMarkers.off, size: 9 } });
    plot.addTrace(0, scale.colorbarTrace);
    return {
      plot,
      warning: view.getHealthWarning("group"),
      caption: joinSentences(
        `The inputs and cube neurons that fire around ${latency} ms when each pooled model, with its weights frozen,`,
        "receives its samples.",
        rateThreshold > 0 && `Cube neurons are coloured above ${formatCompact(rateThreshold, 2)} spikes per sample.`,
        describeBrainPlot(view.analysis),
      ),
    };
  },
};
