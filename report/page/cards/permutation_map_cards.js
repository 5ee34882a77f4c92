// Cards that map the permutation tests of each channel or voxel.

import { selectBandAndMeasure } from "page/cards/statistics_cards.js";
import { addScalpMap, describeScalpMaps } from "page/cards/scalp_cards.js";
import { formatAdjustmentClause } from "page/data/covariates.js";
import {
  formatEffectWithContrast,
  getStatistic,
  hasSignificantCluster,
  isIndividuallySignificant,
  listTests,
} from "page/data/permutation_tests.js";
import { BrainPlot, brainCaption, joinChannelPositions, voxelCaption } from "page/plots/brain_plot.js";
import { ColorScale, divergingPalette, foregroundColor, gray } from "page/plots/colors.js";
import { escapeMarkup } from "page/plots/markup.js";
import { ScalpPlot } from "page/plots/scalp_plot.js";
import { describeFamily, getClusterCaveat } from "page/text/permutation_text.js";
import { explainWithheldTests } from "page/text/withheld_tests.js";
import { getValues } from "page/util/rows.js";
import {
  formatCount,
  formatEffectName,
  formatFixed,
  formatList,
  formatMeasureName,
  joinSentences,
} from "page/util/format.js";

/** @import {Card, CardContent} from "page/components/card.js" */
/** @import {CardView} from "page/components/card_view.js" */
/** @import {SubplotGrid} from "page/plots/subplot_grid.js" */
/** @import {MapFacets} from "page/plots/scalp_plot.js" */
/** @import {Row} from "page/util/rows.js" */

/** @typedef {{effect: Row, tests: Row[], scale: ColorScale}} EffectMap Each test has its t or F in `estimate`. */

/** @param {SubplotGrid} plot @param {number} panelIndex @param {string} text */
const addPanelMessage = (plot, panelIndex, text) =>
  plot.addAnnotation(panelIndex, { x: 0, y: 0, text, bgcolor: "white" });

/** @param {CardView} view @param {MapFacets} facets @param {EffectMap[]} maps */
function renderScalpTests(view, facets, maps) {
  const plot = new ScalpPlot(view, facets);
  const line = { color: foregroundColor, width: 1 };
  const marks = [
    { name: "In a significant cluster", isMarked: hasSignificantCluster, marker: { color: "white", size: 8, line } },
    {
      name: "Significant individually",
      isMarked: isIndividuallySignificant,
      marker: { color: foregroundColor, symbol: "diamond", size: 5, line: { color: "white", width: 0.5 } },
    },
  ];
  maps.forEach(({ effect, tests, scale }, panelIndex) => {
    if (effect.withheld) addPanelMessage(plot, panelIndex, "Withheld");
    if (tests.length > 0) addScalpMap(plot, panelIndex, tests, scale, 2.5);
    for (const { name, isMarked, marker } of marks) {
      const points = plot.joinProjectedPositions(tests.filter(isMarked));
      const [x, y] = [getValues(points, "x"), getValues(points, "y")];
      plot.addTrace(panelIndex, { name, x, y, mode: "markers", marker: { ...marker, size: marker.size + 2 } });
    }
  });
  for (const { name, marker } of marks) plot.addLegendEntry(name, { marker: { ...marker, size: 9 } });
  return { plot, caption: describeScalpMaps(plot) };
}

/** The names of BrainPlot's viewpoints, and their descriptions. */
const orthogonalViews = { Left: "from the left", Back: "from behind", Top: "from above" };
/** More markers than this in a panel would be slow to draw. */
const maxVoxelCount = 2000;

/** Draws a row of three orthogonal projections for each effect. @param {CardView} view @param {MapFacets} facets @param {EffectMap[]} maps */
function renderVoxelTests(view, facets, maps) {
  const panels = maps.flatMap((map, mapIndex) =>
    Object.entries(orthogonalViews).map(([viewpoint, description]) => ({ ...map, mapIndex, viewpoint, description })),
  );
  const panelFacets = {
    cells: panels.map((panel) => panel.tests),
    factors: [],
    columnCount: Object.keys(orthogonalViews).length,
    titles: panels.map(({ mapIndex }) => facets.titles?.[mapIndex] ?? ""),
    subtitles: panels.map(({ mapIndex, description }) => joinSentences(facets.subtitles?.[mapIndex], description)),
  };
  const plot = new BrainPlot(view, panelFacets, view.getRows("channel_positions"), getValues(panels, "viewpoint"));
  const marks = [
    { name: "In a significant cluster", isIndividual: false, marker: { size: 4, line: { width: 0 } } },
    {
      name: "Significant individually",
      isIndividual: true,
      marker: { size: 6, line: { color: foregroundColor, width: 0.5 } },
    },
  ];
  panels.forEach(({ effect, tests, scale }, panelIndex) => {
    // The largest F is drawn last, and so on top.
    const voxels = joinChannelPositions(view, tests.slice(0, maxVoxelCount)).reverse();
    for (const { name, isIndividual, marker } of marks) {
      const rows = voxels.filter((voxel) => isIndividuallySignificant(voxel) === isIndividual);
      const points = rows.map((row) => plot.projectPoint(row, panelIndex));
      plot.addTrace(panelIndex, {
        name,
        x: points.map(([x]) => x),
        y: points.map(([, y]) => y),
        mode: "markers",
        marker: { ...marker, ...scale.markerAttributes, color: getValues(rows, "estimate") },
        hovertext: rows.map((row) =>
          escapeMarkup(joinSentences(row.channel, row.region && `(${row.region})`, formatFixed(row.estimate))),
        ),
      });
    }
    if (tests.length === 0) addPanelMessage(plot, panelIndex, effect.withheld ? "Withheld" : "Not significant");
  });
  for (const { name, marker } of marks) plot.addLegendEntry(name, { marker: { ...marker, color: gray } });
  const caption = joinSentences(
    "Only significant voxels are drawn, projected through the whole brain.",
    maps.some(({ tests }) => tests.length > maxVoxelCount) &&
      `Each panel is limited to the ${formatCount(maxVoxelCount, "voxel")} with the largest F.`,
    voxelCaption,
    brainCaption,
  );
  return { plot, caption };
}

/** Stacks the colorbars if there are two. @param {SubplotGrid} plot @param {ColorScale[]} scales */
function addColorbars(plot, scales) {
  scales.forEach(({ colorbarTrace }, i) => {
    const position = { len: 120, y: 0.5, yanchor: i === 0 ? "bottom" : "top" };
    if (scales.length > 1) Object.assign(colorbarTrace.marker.colorbar, position);
    plot.addTrace(0, colorbarTrace);
  });
}

/** @param {Row[]} effects */
const getWithheldWarning = (effects) =>
  explainWithheldTests(
    effects,
    (rows) => `Tests of ${formatList(getValues(rows, "effect").map(formatEffectName))} are`,
  );

/** @param {CardView} view @returns {CardContent} */
function renderTestMaps(view) {
  const { analysis } = view;
  const isVoxelMap = analysis.dataKind === "fmri";
  const { rows, measure } = selectBandAndMeasure(view, "channel_effects");
  const facets = view.createFacets(rows, ["effect"]);
  const effects = facets.cells.map(([effect]) => effect);
  const effectTests = effects.map((effect) =>
    listTests(analysis, "channel", effect)
      .filter((test) => !isVoxelMap || hasSignificantCluster(test) || isIndividuallySignificant(test))
      .map((test) => ({ ...test, estimate: getStatistic(effect, test) })),
  );
  const [tValues, fValues] = [false, true].map((isFTest) =>
    getValues(effectTests.filter((_, i) => effects[i].df1 > 1 === isFTest).flat(), "estimate"),
  );
  const tScale = new ColorScale(tValues, "<i>t</i> value", divergingPalette);
  const fScale = new ColorScale([0, ...fValues], "<i>F</i> value");
  const maps = effects.map((effect, i) => ({ effect, tests: effectTests[i], scale: effect.df1 > 1 ? fScale : tScale }));
  const titles = effects.map(formatEffectWithContrast);
  const subtitles = effects.map(({ withheld, df1, df2 }) =>
    withheld ? "" : df1 > 1 ? `F(${df1}, ${df2})` : `t(${df2})`,
  );
  const { plot, caption } = (isVoxelMap ? renderVoxelTests : renderScalpTests)(
    view,
    { ...facets, titles, subtitles },
    maps,
  );
  addColorbars(plot, [...(tValues.length > 0 ? [tScale] : []), ...(fValues.length > 0 ? [fScale] : [])]);
  return {
    plot,
    warning: getWithheldWarning(effects),
    caption: joinSentences(
      `Each effect on the ${formatMeasureName(measure)} at each ${analysis.inputNoun}${formatAdjustmentClause(analysis)}.`,
      tValues.length > 0 && "t is positive where the contrast in the title is positive.",
      "Clusters are tested by their mass, and individual " +
        `${analysis.inputNoun}s by the maximum statistic, both by permutation at p ≤ .05.`,
      effectTests.flat().every((test) => !hasSignificantCluster(test) && !isIndividuallySignificant(test)) &&
        "No test in this figure is significant.",
      describeFamily(analysis.inputNoun),
      getClusterCaveat(analysis.inputNoun),
      caption,
    ),
  };
}

/** @type {Card} */
export const channelTestMaps = {
  title: "Channel-wise tests",
  requiredTables: ["channel_effects", "channel_positions"],
  optionalTables: ["channel_tests", "electrodes"],
  isApplicable: (analysis) => analysis.hasElectrodes,
  render: renderTestMaps,
};

/** @type {Card} */
export const voxelTestMaps = {
  title: "Voxel-wise tests",
  requiredTables: ["channel_effects", "channel_positions", "neuron_positions"],
  optionalTables: ["channel_tests"],
  isApplicable: (analysis) => analysis.dataKind === "fmri",
  render: renderTestMaps,
};
