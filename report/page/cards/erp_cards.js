// Cards that show event-related potentials: waveforms, difference waves and voltage maps.

import { computeLevelDifferences, renderScalpMaps } from "page/cards/scalp_cards.js";
import { selectContrasts } from "page/data/contrasts.js";
import { computePaddedRange } from "page/plots/axes.js";
import { ColorScale, getSeriesStyle } from "page/plots/colors.js";
import { escapeMarkup } from "page/plots/markup.js";
import { SubplotGrid } from "page/plots/subplot_grid.js";
import {
  computeColumnExtent,
  computeMean,
  excludeNames,
  filterRows,
  getLevels,
  getValues,
  groupBy,
  sortDescending,
} from "page/util/rows.js";
import { formatContrast, formatCount, formatMilliseconds, formatSampleSizes, joinSentences } from "page/util/format.js";

/** @import {Card} from "page/components/card.js" */
/** @import {CardView} from "page/components/card_view.js" */
/** @import {Analysis} from "page/data/analysis.js" */
/** @import {Row} from "page/util/rows.js" */

/** ColorBrewer's RdBu. */
const voltageColors = [
  0x053061, 0x2166ac, 0x4393c3, 0x92c5de, 0xd1e5f0, 0xf7f7f7, 0xfddbc7, 0xf4a582, 0xd6604d, 0xb2182b, 0x67001f,
];
/** Has the mean of each two neighbouring colors too, so that small differences are visible on the amplitudes' scale. */
const voltagePalette = Array.from({ length: 2 * voltageColors.length - 1 }, (_, i) => {
  const neighbours = [voltageColors[Math.floor(i / 2)], voltageColors[Math.ceil(i / 2)]];
  const components = [16, 8, 0].map((shift) =>
    Math.round(computeMean(neighbours.map((color) => (color >> shift) & 255))),
  );
  return `rgb(${components.join(",")})`;
});
const maxPeakCount = 3;
const minPeakDistanceMs = 60;
/** With more levels of the compared factor, the voltage maps show the first level and one other. */
const maxMappedLevelCount = 3;

/**
 * Moves Cz, Pz and Fz to the front, because ERPs are most often shown at these channels.
 * @param {string[]} channelNames
 */
function sortMidlineFirst(channelNames) {
  const midlineChannels = ["CZ", "PZ", "FZ"].flatMap((site) =>
    channelNames.filter((name) => name.toUpperCase() === site),
  );
  return [...midlineChannels, ...excludeNames(channelNames, ...midlineChannels)];
}

/**
 * Averages `amplitude` over all other columns. The intervals of the rows do not determine that of their mean.
 * @param {Row[]} rows @param {string[]} columns @returns {Row[]}
 */
const averageAmplitudes = (rows, columns) =>
  groupBy(rows, columns).map((groupRows) => ({
    ...groupRows[0],
    amplitude: computeMean(getValues(groupRows, "amplitude")),
    ci95_low: null,
  }));

/** @param {Row} row */
const hasInterval = (row) => typeof row.ci95_low === "number";

/** A t interval is symmetric, so the page's tables have only its lower bound. @param {Row} row */
const getUpperBound = (row) => 2 * row.amplitude - row.ci95_low;

/**
 * Adds a drop-down list of channels, and returns the rows of the selected channel and a phrase for the caption.
 * @param {CardView} view @param {Row[]} bandRows
 */
function selectChannel(view, bandRows) {
  const channelNames = sortMidlineFirst(getLevels(bandRows, "channel"));
  // The mean of all channels is not the default, because it is 0 with a common average reference.
  const channel = view.addSelect("Channel", [...channelNames, null], (name) => name ?? "mean of all");
  const rows =
    channel === null
      ? averageAmplitudes(bandRows, [...view.analysis.factors, "time_ms"])
      : filterRows(bandRows, { channel });
  const locationText = channel === null ? `over ${formatCount(channelNames.length, "channel")}` : `at ${channel}`;
  return { rows, channel, locationText };
}

/**
 * Plots one line and confidence band per level of `comparedFactors`, in a panel per level of the other factors.
 * @param {CardView} view @param {Row[]} rows @param {string[]} comparedFactors @param {string} yAxisTitle Plain text.
 */
function createWavePlot(view, rows, comparedFactors, yAxisTitle) {
  const { factors, settings } = view.analysis;
  const facets = view.createFacets(rows, excludeNames(factors, ...comparedFactors));
  const bounds = rows.filter(hasInterval).flatMap((row) => [row.ci95_low, getUpperBound(row)]);
  const plot = SubplotGrid.fromFacets(facets, {
    panelHeight: 210,
    xAxis: { title: { text: "Time from the stimulus (ms)" }, range: computeColumnExtent(rows, "time_ms") },
    yAxis: {
      title: { text: `${escapeMarkup(yAxisTitle)} (µV)` },
      range: computePaddedRange([...getValues(rows, "amplitude"), ...bounds]),
    },
  });
  plot.addLineSeries(facets, comparedFactors, (seriesRows) => ({
    x: getValues(seriesRows, "time_ms"),
    y: getValues(seriesRows, "amplitude"),
  }));
  const levels = groupBy(facets.cells.flat(), comparedFactors).map(([row]) => row);
  facets.cells.forEach((cell, panelIndex) => {
    levels.forEach((level, i) => {
      const points = filterRows(cell, level, comparedFactors).filter(hasInterval);
      if (points.length === 0) return;
      const vertices = [
        ...points.map((row) => `${row.time_ms},${row.ci95_low.toFixed(4)}`),
        ...points.map((row) => `${row.time_ms},${getUpperBound(row).toFixed(4)}`).reverse(),
      ];
      const style = { fillcolor: getSeriesStyle(i).color, opacity: 0.18, line: { width: 0 } };
      plot.addShape(panelIndex, { type: "path", layer: "below", path: `M${vertices.join("L")}Z`, ...style });
    });
    plot.addReferenceLine(panelIndex, "y", 0);
    for (const latencyMs of [0, ...settings.latencies_ms]) plot.addReferenceLine(panelIndex, "x", latencyMs);
  });
  return plot;
}

/** @param {Analysis} analysis */
const describeCovariateUse = (analysis) =>
  analysis.covariates.length > 0 && "The amplitudes are not adjusted for covariates.";

/** @param {CardView} view @param {Row[]} rows @param {string} intervalType Such as ", paired", or "". */
function describeWavePlot(view, rows, intervalType) {
  const { analysis } = view;
  const intervalRows = rows.filter(hasInterval);
  const unitText = getLevels(view.getRows("sample_counts"), "subject").length > 1 ? "subjects" : "trials";
  return joinSentences(
    intervalRows.length > 0 &&
      `Shaded bands are pointwise 95% confidence intervals across ${unitText} ` +
        `(${formatSampleSizes(intervalRows)}${intervalType}), not corrected for the number of time points.`,
    describeCovariateUse(analysis),
    `Vertical lines mark the stimulus${analysis.settings.latencies_ms.length > 0 ? " and the chosen latencies" : ""}.`,
    "Positive amplitudes are plotted upwards.",
  );
}

/** @type {Card} */
export const waveforms = {
  title: "Grand-average waveforms",
  requiredTables: ["waveforms"],
  render(view) {
    const { rows, channel, locationText } = selectChannel(view, view.selectBand("waveforms"));
    const yAxisTitle = channel === null ? "Mean amplitude" : `Amplitude at ${channel}`;
    return {
      plot: createWavePlot(view, rows, view.selectComparedFactors(), yAxisTitle),
      caption: joinSentences(`The mean of each cell ${locationText}.`, describeWavePlot(view, rows, "")),
    };
  },
};

/** @type {Card} */
export const differenceWaves = {
  title: "Difference waves",
  requiredTables: ["difference_waves"],
  render(view) {
    const { analysis } = view;
    const { rows, channel, locationText } = selectChannel(view, view.selectBand("difference_waves"));
    const { factor, contrastRows } = selectContrasts(view, rows, [
      ...analysis.withinFactors,
      ...analysis.betweenFactors,
    ]);
    const labeledRows = contrastRows.map((row) => ({ ...row, [factor]: formatContrast(row[factor]) }));
    const isPaired = analysis.withinFactors.includes(factor) && analysis.countSubjects() > 1;
    return {
      plot: createWavePlot(
        view,
        labeledRows,
        [factor],
        channel === null ? "Mean difference" : `Difference at ${channel}`,
      ),
      caption: joinSentences(
        `The difference in amplitude between levels of ${factor}, ${locationText}.`,
        describeWavePlot(view, labeledRows, isPaired ? ", paired" : " in total, Welch's method"),
      ),
    };
  },
};

/**
 * Returns the latencies of the largest peaks after the stimulus in the global field power of the mean of all cells.
 * @param {Row[]} rows The rows of `waveforms` in one band. @returns {number[]}
 */
function findPeakLatencies(rows) {
  const powers = groupBy(rows, ["time_ms"]).map((timeRows) => {
    const amplitudes = getValues(averageAmplitudes(timeRows, ["channel"]), "amplitude");
    const mean = computeMean(amplitudes);
    return { latencyMs: timeRows[0].time_ms, power: computeMean(amplitudes.map((value) => (value - mean) ** 2)) };
  });
  const peaks = powers.filter(
    ({ latencyMs, power }, i) => latencyMs > 0 && power > powers[i - 1]?.power && power >= powers[i + 1]?.power,
  );
  /** @type {number[]} */
  const latencies = [];
  for (const { latencyMs } of sortDescending(peaks.length > 0 ? peaks : powers, "power")) {
    if (latencies.every((otherMs) => Math.abs(otherMs - latencyMs) >= minPeakDistanceMs)) latencies.push(latencyMs);
  }
  return latencies.slice(0, maxPeakCount).sort((a, b) => a - b);
}

/**
 * Adds a slider for each latency, and returns the selected time points and a sentence on how they were chosen.
 * @param {CardView} view @param {Row[]} bandRows
 */
function selectLatencies(view, bandRows) {
  /** @type {number[]} */
  const configuredLatencies = view.analysis.settings.latencies_ms;
  const times = getLevels(bandRows, "time_ms");
  const initialIndices = (configuredLatencies.length > 0 ? configuredLatencies : findPeakLatencies(bandRows)).map(
    (latencyMs) => {
      const distances = times.map((timeMs) => Math.abs(timeMs - latencyMs));
      return distances.indexOf(Math.min(...distances));
    },
  );
  const indices = initialIndices.map((initialIndex, i) =>
    view.addSlider(
      `Latency ${i + 1}`,
      0,
      times.length - 1,
      initialIndex,
      (index) => `${formatMilliseconds(times[index])} ms`,
    ),
  );
  const caption = indices.some((index, i) => index !== initialIndices[i])
    ? "The latencies were chosen after inspecting the data."
    : configuredLatencies.length > 0
      ? "The time points are those nearest to the chosen latencies."
      : "The latencies are the largest peaks in the global field power of the mean of all cells.";
  return { latencies: indices.map((index) => times[index]), caption };
}

/**
 * Adds a drop-down list if `factor` has too many levels, and returns the rows of the levels to map.
 * @param {CardView} view @param {Row[]} rows @param {string} factor
 */
function selectMappedLevels(view, rows, factor) {
  const [firstLevel, ...otherLevels] = getLevels(rows, factor);
  if (otherLevels.length < maxMappedLevelCount) return rows;
  const level = view.addSelect("Level", otherLevels);
  return rows.filter((row) => row[factor] === firstLevel || row[factor] === level);
}

/** @type {Card} */
export const voltageMaps = {
  title: "Voltage maps",
  requiredTables: ["waveforms", "channel_positions"],
  optionalTables: ["electrodes"],
  render(view) {
    const { analysis } = view;
    const bandRows = view.selectBand("waveforms");
    const comparedFactors = view.selectComparedFactors();
    const cellRows = view.selectLevels(bandRows, excludeNames(analysis.factors, ...comparedFactors));
    const [factor] = comparedFactors;
    const levelRows = factor ? selectMappedLevels(view, cellRows, factor) : cellRows;
    const { latencies, caption: latencyCaption } = selectLatencies(view, bandRows);
    const cells = latencies.flatMap((latencyMs) => {
      const rows = filterRows(levelRows, { time_ms: latencyMs }).map((row) => ({ ...row, estimate: row.amplitude }));
      return groupBy([...rows, ...(factor ? computeLevelDifferences(rows, factor, ["channel"]) : [])], comparedFactors);
    });
    const titles = cells.map(([row]) => (factor ? formatContrast(row[factor]) : "All recordings"));
    const subtitles = cells.map(([row]) => `${formatMilliseconds(row.time_ms)} ms`);
    const columnCount = cells.length > latencies.length ? cells.length / latencies.length : Math.min(cells.length, 4);
    const [low, high] = computeColumnExtent(cells.flat(), "estimate");
    const maxMagnitude = Math.max(-low, high) || 1;
    const scale = new ColorScale([-maxMagnitude, maxMagnitude], "Amplitude (µV)", voltagePalette);
    const { plot, caption } = renderScalpMaps(
      view,
      { cells, factors: comparedFactors, columnCount, titles, subtitles },
      scale,
    );
    plot.addTrace(0, scale.colorbarTrace);
    return {
      plot,
      caption: joinSentences(
        `The grand-average amplitude${factor ? ` at each level of ${factor}, and the differences, on one colour scale` : ""}.`,
        latencyCaption,
        describeCovariateUse(analysis),
        caption,
      ),
    };
  },
};
