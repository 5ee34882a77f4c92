// Cards that show the weights and the connections by atlas region.

import { createTextColumns, renderTable } from "page/components/table.js";
import { describeMeanAdjustment, selectAdjustedMeans } from "page/data/covariates.js";
import { isIndividuallySignificant } from "page/data/permutation_tests.js";
import { unlabelledRegionName } from "page/data/regions.js";
import { computePaddedRange, createCategoryAxis } from "page/plots/axes.js";
import { getSourceCaveat } from "page/plots/brain_plot.js";
import { getSeriesStyle } from "page/plots/colors.js";
import { escapeMarkup } from "page/plots/markup.js";
import { SubplotGrid, createErrorBars } from "page/plots/subplot_grid.js";
import { getMeasureWarning } from "page/text/withheld_tests.js";
import { computeColumnExtent, computeMean, excludeNames, filterRows, getValues, groupBy } from "page/util/rows.js";
import {
  createSharedFormatter,
  formatCount,
  formatEffectName,
  formatInterval,
  formatLevels,
  formatMeasureLabel,
  formatMeasureName,
  formatSignificant,
  formatSampleSizes,
  joinSentences,
} from "page/util/format.js";

/** @import {Card} from "page/components/card.js" */
/** @import {Row} from "page/util/rows.js" */

const initialRegionCount = 15;

/**
 * Returns the regions in descending order of F, or of their mean if there are no `tests`.
 * @param {Row[]} means @param {Row[]} tests @returns {string[]}
 */
function rankRegions(means, tests) {
  const fValues = new Map(tests.map((test) => [test.region, test.F]));
  return groupBy(means, ["region"])
    .map((rows) => ({
      region: rows[0].region,
      rank: tests.length > 0 ? (fValues.get(rows[0].region) ?? 0) : computeMean(getValues(rows, "mean")),
    }))
    .sort((a, b) => b.rank - a.rank)
    .map(({ region }) => region);
}

/** @type {Card} */
export const regionMeans = {
  title: "Weights by region",
  requiredTables: ["region_means"],
  optionalTables: ["region_effects", "region_tests", "region_anova"],
  render(view) {
    const { analysis } = view;
    const bandRows = view.selectBand("region_means");
    const measure = view.addSelect("Measure", ["weight_change", "adjusted_weight"], formatMeasureName);
    const rows = filterRows(bandRows, { measure });
    const { means, isAdjusted } = selectAdjustedMeans(rows.filter((row) => row.mean !== null));
    const warning = getMeasureWarning(view, measure, "subject", "region_anova");
    if (means.length === 0) return { caption: "", warning: warning || "No region has a value of this measure." };
    const comparedFactors = view.selectComparedFactors();
    const [{ effect } = { effect: "" }] = filterRows(view.getRows("region_effects"), { band: rows[0].band, measure })
      .filter((row) => !row.withheld && row.effect.split(":").includes(comparedFactors[0]))
      .sort((a, b) => (a.p_max ?? 1) - (b.p_max ?? 1));
    const tests = filterRows(view.getRows("region_tests"), { band: rows[0].band, measure, effect }).filter(
      (test) => test.F !== null,
    );
    const rankedRegions = rankRegions(means, tests);
    const regionCount = view.addSlider("Regions", 1, rankedRegions.length, initialRegionCount);
    const regions = rankedRegions.slice(0, regionCount).reverse();
    const significantRegions = getValues(tests.filter(isIndividuallySignificant), "region");
    const visibleMeans = means.filter((row) => regions.includes(row.region));
    const facets = view.createFacets(visibleMeans, excludeNames(analysis.factors, ...comparedFactors));
    const levels = groupBy(visibleMeans, comparedFactors).map(([row]) => row);
    const plot = SubplotGrid.fromFacets(facets, {
      panelHeight: 30 + regions.length * (10 + 6 * levels.length),
      maxPanelWidth: 460,
      xAxis: {
        title: { text: formatMeasureLabel(analysis, measure) },
        range: computePaddedRange(facets.cells.flat().flatMap((row) => [row.mean, row.ci95_low, row.ci95_high])),
        nticks: 5,
        dtick: null,
      },
      yAxis: {
        ...createCategoryAxis(regions.map((region) => (significantRegions.includes(region) ? `* ${region}` : region))),
        showgrid: true,
      },
    });
    levels.forEach((level, i) => {
      const { color, symbol } = getSeriesStyle(i);
      const marker = { color, symbol, size: 7 };
      if (comparedFactors.length > 0) plot.addLegendEntry(formatLevels(level, comparedFactors), { marker });
      facets.cells.forEach((cell, panelIndex) => {
        const points = filterRows(cell, level, comparedFactors);
        plot.addTrace(panelIndex, {
          x: getValues(points, "mean"),
          y: points.map((row) => regions.indexOf(row.region) + 0.35 - (0.7 * (i + 0.5)) / levels.length),
          mode: "markers",
          marker,
          error_x: { ...createErrorBars(points, ["mean", "ci95_low", "ci95_high"], color), width: 0 },
          hovertext: points.map(
            (row) =>
              `${escapeMarkup(row.region)}: ${formatSignificant(row.mean)} ${formatInterval(row.ci95_low, row.ci95_high)}`,
          ),
        });
      });
    });
    return {
      plot,
      warning,
      caption: joinSentences(
        computeColumnExtent(visibleMeans, "n")[1] > 1
          ? `Means with 95% confidence intervals across subjects (${formatSampleSizes(visibleMeans)}).`
          : "Each point is one subject, so there are no confidence intervals.",
        "A region's weight is the mean over the synapses that end at its neurons.",
        describeMeanAdjustment(analysis, isAdjusted),
        `The ${regions.length} of ${formatCount(rankedRegions.length, "region")} with the largest ` +
          `${tests.length > 0 ? `F for ${formatEffectName(effect)}` : "mean"} are shown, so they are not typical.`,
        effect.includes(":") && `Of the effects that involve ${comparedFactors[0]}, this has the smallest p.`,
        tests.length > 0 &&
          (significantRegions.length > 0
            ? "An asterisk marks a region where this effect has p ≤ .05, corrected over all regions."
            : "This effect is significant in no region, after correction over all regions."),
        getSourceCaveat(analysis),
      ),
    };
  },
};

/** @type {Card} */
export const regionConnections = {
  title: "Connections by region",
  requiredTables: ["connections"],
  optionalTables: ["connection_differences"],
  isApplicable: (analysis) => Boolean(analysis.settings.atlas?.volume),
  render(view) {
    const { analysis } = view;
    const tableName = view.addSelect(
      "Show",
      ["connections", "connection_differences"].filter((name) => view.getRows(name).length > 0),
      (name) => (name === "connections" ? "strongest connections" : "changes in connections"),
    );
    const isDifference = tableName === "connection_differences";
    const synapses = view.selectBand(tableName).map((row) => ({
      ...row,
      estimate: isDifference ? row.difference : row.weight,
      pre_region: row.pre_region || unlabelledRegionName,
      post_region: row.post_region || unlabelledRegionName,
    }));
    const pairCount = view.addSlider("Pairs", 1, 50, 5);
    const rows = groupBy(synapses, analysis.factors).flatMap((cell) =>
      groupBy(cell, ["pre_region", "post_region"])
        .sort((a, b) => b.length - a.length)
        .slice(0, pairCount)
        .map((pair) => ({
          ...pair[0],
          estimate: computeMean(getValues(pair, "estimate")),
          count: `${pair.length} of ${cell.length}`,
        })),
    );
    const formatEstimate = createSharedFormatter(getValues(rows, "estimate"));
    return {
      table: renderTable(
        rows,
        [...createTextColumns(analysis.factors), ["From", (row) => row.pre_region], ["To", (row) => row.post_region]],
        [
          ["Synapses", (row) => row.count],
          [isDifference ? "Mean difference" : "Mean weight", (row) => formatEstimate(row.estimate)],
        ],
      ),
      warning: getMeasureWarning(view, "weight", "group"),
      caption: joinSentences(
        `The ${formatCount(pairCount, "pair")} of regions with the most of the ` +
          `${isDifference ? "synapses that differ most between two pooled models" : "strongest synapses of each pooled model"}.`,
        "Weights are in arbitrary units. Large regions have more synapses. This table is not a statistical test.",
        getSourceCaveat(analysis),
      ),
    };
  },
};
