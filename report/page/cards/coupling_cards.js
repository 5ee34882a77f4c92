// Cards for the coupling between channels and between sites.

import { computeLevelDifferences } from "page/cards/scalp_cards.js";
import { createSymbol, renderTable } from "page/components/table.js";
import {
  couplingMeasures,
  dependsOnCube,
  formatPair,
  getPairKey,
  isDirected,
  listSignificantPairs,
  orientPair,
} from "page/data/coupling.js";
import { foregroundColor, gray, vermilion } from "page/plots/colors.js";
import { escapeMarkup } from "page/plots/markup.js";
import { ScalpPlot } from "page/plots/scalp_plot.js";
import { describeWithheldTest, explainWithheldTests } from "page/text/withheld_tests.js";
import { computeExtent, computeMean, filterRows, getLevels, getValues, groupBy } from "page/util/rows.js";
import {
  formatContrast,
  formatCount,
  formatEffectName,
  formatFixed,
  formatMeasureName,
  formatPStatement,
  formatPValue,
  formatSignificant,
  joinSentences,
} from "page/util/format.js";

/** @import {Card, CardContent} from "page/components/card.js" */
/** @import {CardView} from "page/components/card_view.js" */
/** @import {Row} from "page/util/rows.js" */

/** @typedef {Map<string, {x: number, y: number}>} NodePositions */

const maxVisiblePairCount = 300;
/** The gap between the end of a line and the centre of its node, in head radii. */
const nodeClearance = 0.045;
/** With more nodes than this, only those with a line are labelled. */
const maxLabeledNodeCount = 32;

/**
 * Adds the lists of measures and effects, and returns the measure and its row of `coupling_effects`, if it has any.
 * Effects with significant pairs come first.
 * @param {CardView} view
 */
function selectEffect(view) {
  const measure = view.addSelect("Measure", couplingMeasures, formatMeasureName);
  const effects = filterRows(view.getRows("coupling_effects"), { band: view.selectedLevels.band, measure }).sort(
    (a, b) => Math.sign(b.significant_pairs) - Math.sign(a.significant_pairs),
  );
  const name = view.addSelect("Effect", getValues(effects, "effect"), formatEffectName);
  return { measure, effect: effects.find((row) => row.effect === name) };
}

/**
 * Returns each pair's `estimate`: its mean at each combination of the levels of `factors`, in which the cells of the other
 * factors count equally. If there is one factor, the differences between its levels follow.
 * @param {Row[]} rows @param {string} measure @param {string[]} factors @returns {Row[]}
 */
function computePairEstimates(rows, measure, factors) {
  const definedRows = rows.filter((row) => row[measure] !== null);
  const means = groupBy(definedRows, [...factors, "source", "target"]).map((cells) => ({
    ...cells[0],
    estimate: computeMean(getValues(cells, measure)),
  }));
  return factors.length === 1 && means.length > 0
    ? [...means, ...computeLevelDifferences(means, factors[0], ["source", "target"])]
    : means;
}

/** Positions each site at the mean of its channels. @param {CardView} view @param {ScalpPlot} plot @returns {NodePositions} */
function computeSitePositions(view, plot) {
  return new Map(
    groupBy(plot.joinProjectedPositions(view.getRows("coupling_sites")), ["site"]).map((channels) => [
      channels[0].site,
      { x: computeMean(getValues(channels, "x")), y: computeMean(getValues(channels, "y")) },
    ]),
  );
}

/**
 * Adds a line from the source of `pair` to its target, with an arrowhead if `measure` is directed.
 * @param {ScalpPlot} plot @param {number} panelIndex @param {NodePositions} positions @param {Row} pair
 * @param {{measure: string, width: number, isSignificant: boolean}} style
 */
function addPairLine(plot, panelIndex, positions, pair, { measure, width, isSignificant }) {
  const [source, target] = [positions.get(pair.source), positions.get(pair.target)];
  if (!source || !target) return;
  const gap = Math.min(0.25, nodeClearance / Math.hypot(target.x - source.x, target.y - source.y));
  const fractions = [gap, 0.5, 1 - gap];
  const color = isSignificant ? vermilion : gray;
  const arrowSize = isDirected(measure) ? 7 + 2 * width : 0;
  plot.addTrace(panelIndex, {
    x: fractions.map((fraction) => source.x + fraction * (target.x - source.x)),
    y: fractions.map((fraction) => source.y + fraction * (target.y - source.y)),
    mode: "lines+markers",
    line: { color, width, dash: pair.estimate < 0 ? "dot" : "solid" },
    marker: { color, symbol: "arrow", angleref: "previous", size: [0, 0, arrowSize], opacity: 1, line: { width: 0 } },
    opacity: isSignificant ? 1 : 0.55,
    hovertext: `${escapeMarkup(formatPair(pair, measure))}: ${formatSignificant(pair.estimate)}`,
  });
}

/** @param {ScalpPlot} plot @param {number} panelIndex @param {NodePositions} positions @param {Row[]} pairs */
function addNodes(plot, panelIndex, positions, pairs) {
  const isDense = positions.size > maxLabeledNodeCount;
  const connectedNames = new Set(pairs.flatMap((pair) => [pair.source, pair.target]));
  const nodes = [...positions].map(([name, position]) => ({ name, ...position }));
  plot.addTrace(panelIndex, {
    x: getValues(nodes, "x"),
    y: getValues(nodes, "y"),
    mode: "markers+text",
    // The side of the plot shows a site's hemisphere.
    text: nodes.map(({ name }) =>
      isDense && !connectedNames.has(name) ? "" : escapeMarkup(name.replace(/^(left|right) /, "")),
    ),
    // Long labels near the midline extend outwards, so that those of the two hemispheres do not overlap.
    textposition: nodes.map(({ name, x }) =>
      name.length > 20 && Math.abs(x) < 0.3 ? `bottom ${x < 0 ? "left" : "right"}` : "top center",
    ),
    textfont: { size: isDense ? 9 : 10, shadow: "auto" },
    hovertext: nodes.map(({ name }) => escapeMarkup(name)),
    marker: { size: isDense ? 3 : 6, color: foregroundColor },
  });
}

/** @param {CardView} view @param {string} measure @param {Row | undefined} effect */
function getCouplingWarning(view, measure, effect) {
  const models = filterRows(view.getRows("coupling_models"), view.selectedLevels, ["band"]);
  const degenerateCount = dependsOnCube(measure) ? models.filter((model) => model.health !== "healthy").length : 0;
  return joinSentences(
    degenerateCount > 0 &&
      `This result is not valid because it includes ${formatCount(degenerateCount, "degenerate model")}. See the notes.`,
    effect && explainWithheldTests([effect], () => `Tests of ${formatEffectName(effect.effect)} are`),
  );
}

/** @param {CardView} view @param {"channel" | "site"} pairType @returns {CardContent} */
function renderNetwork(view, pairType) {
  const bandRows = view.selectBand(`${pairType}_coupling`);
  const { measure, effect } = selectEffect(view);
  const factors = view.analysis.factors.filter((factor) => effect?.effect.split(":").includes(factor));
  const estimates = computePairEstimates(bandRows, measure, factors);
  if (estimates.length === 0) return { caption: "", warning: `No pair has a value of ${formatMeasureName(measure)}.` };
  const facets = view.createFacets(estimates, factors);
  const [, pairCount] = computeExtent(facets.cells.map((cell) => cell.length));
  const largestCount = view.addSlider("Largest", 0, Math.min(pairCount, maxVisiblePairCount), 12);

  const significantPairs = effect
    ? filterRows(listSignificantPairs(view.analysis, effect), { pair_type: pairType })
    : [];
  const markedKeys = new Set(significantPairs.slice(0, maxVisiblePairCount).map(getPairKey));
  const isMarked = (/** @type {Row} */ pair) => markedKeys.has(getPairKey(pair));
  const visibleCells = facets.cells.map((cell) =>
    [...cell]
      .sort((a, b) => Math.abs(b.estimate) - Math.abs(a.estimate))
      .filter((pair, rank) => rank < largestCount || isMarked(pair))
      .map((pair) => orientPair(pair, measure)),
  );
  const [, maxMagnitude] = computeExtent([0, ...visibleCells.flat().map((pair) => Math.abs(pair.estimate))]);

  const plot = new ScalpPlot(view, facets, 440);
  const positions = pairType === "site" ? computeSitePositions(view, plot) : plot.channelPositions;
  visibleCells.forEach((pairs, panelIndex) => {
    // Marked pairs are added last, so that they are drawn on top.
    for (const pair of [...pairs.filter((pair) => !isMarked(pair)), ...pairs.filter(isMarked)]) {
      const width = 0.5 + (3.5 * Math.abs(pair.estimate)) / (maxMagnitude || 1);
      addPairLine(plot, panelIndex, positions, pair, { measure, width, isSignificant: isMarked(pair) });
    }
    addNodes(plot, panelIndex, positions, pairs);
  });
  return {
    plot,
    warning: getCouplingWarning(view, measure, effect),
    caption: joinSentences(
      `The mean ${formatMeasureName(measure)} across subjects, for the ${formatCount(largestCount, "pair")} of ${pairType}s with the largest magnitude in each panel.`,
      `The width of a line shows the magnitude, up to ${formatSignificant(maxMagnitude)}.`,
      isDirected(measure)
        ? `An arrow points from the ${pairType} that leads to the one that lags; in a difference, from the one whose lead grows.`
        : `A dotted line is a negative value.${view.analysis.isSeries ? "" : " This measure includes volume conduction."}`,
      effect &&
        !effect.withheld &&
        (significantPairs.length === 0
          ? `No pair of ${pairType}s is significant for the effect ${formatEffectName(effect.effect)}.`
          : `Orange marks the ${formatCount(significantPairs.length, "pair")} for which the effect ${formatEffectName(effect.effect)} is significant (family-wise p ≤ .05), whatever the magnitude.`),
      significantPairs.length > markedKeys.size && `Only the ${markedKeys.size} with the largest F are marked.`,
    ),
  };
}

/** @param {string} title @param {"channel" | "site"} pairType @returns {Card} */
const createNetworkCard = (title, pairType) => ({
  title,
  requiredTables: [`${pairType}_coupling`, "coupling_models", "channel_positions"],
  optionalTables: ["coupling_effects", "coupling_tests", "coupling_sites", "electrodes"],
  isApplicable: (analysis) => analysis.dataKind !== "fmri",
  render: (view) => renderNetwork(view, pairType),
});

export const channelNetwork = createNetworkCard("Directed network of channels", "channel");
export const siteNetwork = createNetworkCard("Directed network of sites", "site");

/** @type {Card} */
export const couplingTests = {
  title: "Tests of coupling",
  requiredTables: ["coupling_effects"],
  optionalTables: ["coupling_tests"],
  render(view) {
    const bandEffects = view.selectBand("coupling_effects");
    const measure = view.addSelect("Measure", getLevels(bandEffects, "measure"), formatMeasureName);
    const rows = filterRows(bandEffects, { measure }).flatMap((effect) => {
      const pairs = listSignificantPairs(view.analysis, effect);
      return pairs.length > 0
        ? pairs.map((pair) => ({ ...effect, ...pair, pair: formatPair(pair, measure) }))
        : [{ ...effect, pair: "" }];
    });
    const table = renderTable(
      rows,
      [
        ["Effect", (row) => formatEffectName(row.effect)],
        ["Contrast", (row) => formatContrast(row.contrast ?? "")],
        ["Pair", (row) => row.pair],
      ],
      [
        ["Estimate", (row) => formatSignificant(row.estimate)],
        [createSymbol("df"), (row) => `${row.df1}, ${row.df2}`],
        [createSymbol("F"), (row) => formatFixed(row.F)],
        [createSymbol("p", "FWE"), (row) => formatPValue(row.p_fwe)],
      ],
      (row) =>
        describeWithheldTest(row) ??
        (row.pair
          ? undefined
          : `None of ${formatCount(row.pairs, "pair")} is significant (smallest ${formatPStatement(row.p_fwe)}).`),
    );
    return {
      table,
      caption: joinSentences(
        `The pairs of channels and of sites whose ${formatMeasureName(measure)} is significant.`,
        "The family-wise error is controlled over all pairs, effects and bands of this measure.",
        isDirected(measure) &&
          "An arrow starts at the one that leads, or whose lead grows. Mean compares the average over all cells with 0.",
      ),
    };
  },
};
