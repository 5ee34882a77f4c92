// Cards that show the weights of the models: by site, as histograms, and per model.

import { describeMeanAdjustment, selectAdjustedMeans } from "page/data/covariates.js";
import { createCategoryAxis, computePaddedRange } from "page/plots/axes.js";
import { gray, foregroundColor, getSeriesStyle, vermilion } from "page/plots/colors.js";
import { SubplotGrid, createErrorBars } from "page/plots/subplot_grid.js";
import { escapeMarkup } from "page/plots/markup.js";
import {
  computeColumnExtent,
  groupBy,
  getRowKey,
  getLevels,
  filterRows,
  computeMean,
  getValues,
  excludeNames,
} from "page/util/rows.js";
import { renderTable, createTextColumns } from "page/components/table.js";
import { explainWithheldTests, getMeasureWarning } from "page/text/withheld_tests.js";
import {
  capitalize,
  formatCount,
  formatLevels,
  formatInterval,
  formatMeasureLabel,
  formatMeasureName,
  formatSampleSizes,
  joinSentences,
  formatSignificant,
} from "page/util/format.js";

/** @import {Card} from "page/components/card.js" */
/** @import {Row} from "page/util/rows.js" */

/** With more subjects in a panel, the lines that connect each subject's points would hide the points. */
const maxConnectedSubjectCount = 30;

/** @type {Card} */
export const siteMeans = {
  title: "Weights by site",
  requiredTables: ["site_means"],
  optionalTables: ["site_weights"],
  isApplicable: (analysis) => analysis.hasTable("site_weights") || analysis.countSubjects() > 1,
  render(view) {
    const { analysis } = view;
    const bandRows = view.selectBand("site_means");
    const measure = view.addSelect("Measure", getLevels(bandRows, "measure"), formatMeasureName);
    const { means, isAdjusted } = selectAdjustedMeans(filterRows(bandRows, { measure }));
    const comparedFactors = view.selectComparedFactors();
    const facets = view.createFacets(means, excludeNames(analysis.factors, ...comparedFactors));
    const sites = getLevels(means, "site");
    const levels = groupBy(means, comparedFactors).map(([row]) => row);
    const levelKeys = levels.map((level) => getRowKey(level, comparedFactors));
    const weights = filterRows(view.getRows("site_weights"), view.selectedLevels).filter((row) =>
      sites.includes(row.site),
    );
    /** @type {Row[]} */
    const subjectMeans = groupBy(weights, ["subject", ...analysis.withinFactors, "site"])
      .filter((hemisphereRows) => hemisphereRows.every((row) => row[measure] !== null))
      .map((hemisphereRows) => ({ ...hemisphereRows[0], mean: computeMean(getValues(hemisphereRows, measure)) }));

    const levelWidth = 0.8 / levels.length;
    /** @param {Row} row */
    const getCenterX = (row) =>
      sites.indexOf(row.site) - 0.4 + levelWidth * (levelKeys.indexOf(getRowKey(row, comparedFactors)) + 0.5);
    const subjectIndices = new Map(getLevels(subjectMeans, "subject").map((subject, i) => [subject, i]));
    // Multiples of the golden ratio give a deterministic jitter that is evenly distributed for any number of subjects.
    /** @param {Row} row */
    const getJitteredX = (row) =>
      getCenterX(row) + 0.4 * levelWidth * ((((subjectIndices.get(row.subject) ?? 0) * 0.618) % 1) - 0.5);
    const plottedValues = facets.cells.flat().flatMap((row) => [row.mean, row.ci95_low, row.ci95_high]);
    const plot = SubplotGrid.fromFacets(facets, {
      panelHeight: 270,
      rowGap: 90,
      maxPanelWidth: 140 + 110 * sites.length,
      xAxis: { ...createCategoryAxis(sites.map(capitalize)), tickangle: facets.columnCount > 1 ? -35 : 0 },
      yAxis: {
        title: { text: formatMeasureLabel(analysis, measure) },
        range: computePaddedRange([...plottedValues, ...getValues(subjectMeans, "mean")]),
      },
    });

    const isPaired = analysis.withinFactors.includes(comparedFactors[0]);
    let hasSubjectLines = false;
    facets.cells.forEach((cell, panelIndex) => {
      const panelSubjectMeans = filterRows(subjectMeans, cell[0], facets.factors);
      const hasManySubjects = getLevels(panelSubjectMeans, "subject").length > maxConnectedSubjectCount;
      if (isPaired && !hasManySubjects && panelSubjectMeans.length > 0) {
        const path = groupBy(panelSubjectMeans, ["subject", "site"]).flatMap((rows) => [...rows, null]);
        const line = { color: "#cccccc", width: 0.7 };
        plot.addTrace(panelIndex, {
          x: path.map((row) => row && getJitteredX(row)),
          y: path.map((row) => row?.mean),
          mode: "lines",
          line,
        });
        hasSubjectLines = true;
      }
      levels.forEach((level, i) => {
        const { color, symbol } = getSeriesStyle(i);
        const [points, rows] = [panelSubjectMeans, cell].map((sourceRows) =>
          filterRows(sourceRows, level, comparedFactors),
        );
        plot.addTrace(panelIndex, {
          x: points.map(getJitteredX),
          y: getValues(points, "mean"),
          mode: "markers",
          marker: { color, symbol, size: hasManySubjects ? 3 : 4, opacity: hasManySubjects ? 0.2 : 0.45 },
          hovertext: points.map((row) => `${escapeMarkup(row.subject)}: ${formatSignificant(row.mean)}`),
        });
        plot.addTrace(panelIndex, {
          x: rows.map(getCenterX),
          y: getValues(rows, "mean"),
          mode: "markers",
          marker: { color, symbol, size: 9, line: { color: foregroundColor, width: 1 } },
          error_y: createErrorBars(rows, ["mean", "ci95_low", "ci95_high"]),
          hovertext: rows.map(
            (row) => `${formatSignificant(row.mean)} ${formatInterval(row.ci95_low, row.ci95_high)}, n = ${row.n}`,
          ),
        });
      });
    });
    if (comparedFactors.length > 0) {
      levels.forEach((level, i) =>
        plot.addLegendEntry(formatLevels(level, comparedFactors), { marker: { ...getSeriesStyle(i), size: 9 } }),
      );
    }
    const [, maxSubjectCount] = computeColumnExtent(facets.cells.flat(), "n");
    return {
      plot,
      warning: getMeasureWarning(view, measure),
      caption: joinSentences(
        maxSubjectCount === 1
          ? "Each point is one subject, so there are no confidence intervals."
          : `Large points are means with 95% confidence intervals (${formatSampleSizes(facets.cells.flat())}).`,
        describeMeanAdjustment(analysis, isAdjusted),
        maxSubjectCount > 1 &&
          subjectMeans.length > 0 &&
          `Small points are individual subjects${isAdjusted ? ", without adjustment for covariates" : ""}.`,
        subjectMeans.length > 0
          ? !analysis.isSeries && "The hemispheres are averaged."
          : `There are no sites, so all ${analysis.inputNoun}s are averaged.`,
        hasSubjectLines && "Grey lines connect the points of one subject.",
        isPaired &&
          maxSubjectCount > 1 &&
          "The intervals reflect between-subject variability, so their overlap is not a test of a within-subject " +
            "change.",
      ),
    };
  },
};

/** @type {Card} */
export const histograms = {
  title: "Weight histograms",
  requiredTables: ["weight_histograms"],
  render(view) {
    const bandRows = view.selectBand("weight_histograms");
    /** @type {Record<string, (row: Row) => boolean>} */
    const synapseFilters = {
      "excitatory synapses in the cube": (row) => row.synapses === "cube" && row.low >= 0,
      "all synapses in the cube": (row) => row.synapses === "cube",
      "input synapses": (row) => row.synapses === "input",
    };
    const synapseType = view.addSelect("Synapses", Object.keys(synapseFilters));
    const rows = bandRows.filter(synapseFilters[synapseType]);
    const comparedFactors = view.selectComparedFactors();
    const facets = view.createFacets(rows, excludeNames(view.analysis.factors, ...comparedFactors));
    const plot = SubplotGrid.fromFacets(facets, {
      panelHeight: 230,
      maxPanelWidth: 480,
      xAxis: {
        title: { text: "Weight (a.u.)" },
        range: [computeColumnExtent(rows, "low")[0], computeColumnExtent(rows, "high")[1]],
      },
      yAxis: { title: { text: "Synapses (count)" }, range: [0, 1.06 * computeColumnExtent(rows, "count")[1]] },
    });
    plot.addLineSeries(facets, comparedFactors, (bins) => ({
      x: bins.flatMap((bin) => [bin.low, bin.high]),
      y: bins.flatMap((bin) => [bin.count, bin.count]),
    }));
    return {
      plot,
      warning: view.getHealthWarning("group"),
      caption:
        `The trained weights of ${synapseType}, in the model of each cell's pooled samples. ` +
        `Inhibitory weights are negative and are not changed by training.`,
    };
  },
};

/** @type {Card} */
export const activationLevels = {
  title: "Activation levels",
  requiredTables: ["model_weights"],
  render(view) {
    const columns = ["band", ...view.analysis.factors];
    const rows = groupBy(view.getRows("model_weights"), columns).map((models) => ({ ...models[0], models }));
    /** @param {Row} row @param {boolean} isPooled @returns {Row[]} */
    const getModels = (row, isPooled) =>
      row.models.filter((/** @type {Row} */ model) => (model.subject === null) === isPooled);
    /** @param {string} column @param {boolean} isPooled @returns {(row: Row) => string} */
    const formatMean =
      (column, isPooled = false) =>
      (row) => {
        const models = getModels(row, isPooled);
        if (models.some((model) => model.health !== "healthy")) return "degenerate";
        return formatSignificant(models.length > 0 ? computeMean(getValues(models, column)) : null, 4);
      };
    return {
      table: renderTable(rows, createTextColumns(columns), [
        ["Pooled model", formatMean("activation_level", true)],
        ["Subjects", (row) => `${getModels(row, false).length}`],
        ["Subject mean", formatMean("activation_level")],
        ["Input only", formatMean("input_mean")],
        ["Cube only", formatMean("cube_mean")],
        ["Degenerate", (row) => `${row.models.length - filterRows(row.models, { health: "healthy" }).length}`],
      ]),
      warning: explainWithheldTests(
        filterRows(view.getRows("anova"), { measure: "activation_level" }),
        () => "Tests of the activation level are",
      ),
      caption:
        "A model's activation level is the mean of all its weights (a.u.). It is given for the pooled model, and as " +
        "the mean across the subjects' models for all synapses, for input synapses only and for cube synapses only. " +
        "The last column counts the row's degenerate models.",
    };
  },
};

/** @type {Card} */
export const cubeHealth = {
  title: "Cube health",
  requiredTables: ["model_weights"],
  render(view) {
    const { factors } = view.analysis;
    const models = view.getRows("model_weights");
    const facets = view.createFacets(models, ["band"]);
    /** @param {Row[]} rows @param {string} column */
    const getPercentages = (rows, column) => rows.map((row) => 100 * row[column]);
    const plot = SubplotGrid.fromFacets(facets, {
      panelHeight: 220,
      maxPanelWidth: 420,
      xAxis: {
        title: { text: "Input spikes (% of steps)" },
        range: computePaddedRange([0, 1, ...getPercentages(models, "spike_rate")]),
      },
      yAxis: {
        title: { text: "Cube spikes (% of steps)" },
        range: computePaddedRange([0, 1, ...getPercentages(models, "firing_rate")]),
      },
    });
    const degenerateModels = models.filter((model) => model.health !== "healthy");
    /** @type {[string, object, (model: Row) => boolean][]} */
    const modelCategories = [
      [
        "Single subject",
        { color: gray, size: 5, opacity: 0.7 },
        (model) => model.health === "healthy" && model.subject !== null,
      ],
      [
        "Pooled",
        { ...getSeriesStyle(0), symbol: "diamond", size: 8 },
        (model) => model.health === "healthy" && model.subject === null,
      ],
      ["Degenerate", { color: vermilion, symbol: "x", size: 8 }, (model) => model.health !== "healthy"],
    ];
    for (const [name, marker, isInCategory] of modelCategories.filter((category) => models.some(category[2]))) {
      plot.addLegendEntry(name, { marker });
      facets.cells.forEach((cell, panelIndex) => {
        const categoryModels = cell.filter(isInCategory);
        const hovertext = categoryModels.map((model) =>
          escapeMarkup(`${model.subject ?? "pooled"}: ${formatLevels(model, [...factors, "health"])}`),
        );
        plot.addTrace(panelIndex, {
          x: getPercentages(categoryModels, "spike_rate"),
          y: getPercentages(categoryModels, "firing_rate"),
          mode: "markers",
          marker,
          hovertext,
        });
      });
    }
    const conditionCounts = groupBy(degenerateModels, ["health"]).map(
      (conditionModels) => `${conditionModels.length} ${formatMeasureName(conditionModels[0].health)}`,
    );
    return {
      plot,
      caption: joinSentences(
        `Each point is one model. It shows the mean firing rate of the cube neurons during training ` +
          `against that of the ${view.analysis.inputNoun}s.`,
        "A model is degenerate if it is silent, fires at its refractory limit, or has most input weights at a bound.",
        `Degenerate: ${degenerateModels.length} of ${formatCount(models.length, "model")}` +
          `${conditionCounts.length > 0 ? ` (${conditionCounts.join(", ")})` : ""}.`,
      ),
    };
  },
};
