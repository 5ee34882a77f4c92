// Accesses the data that `spikestudy report` embeds in the page.

import { groupBy, getLevels, filterRows } from "page/util/rows.js";

/** @import {Row} from "page/util/rows.js" */

/**
 * @typedef {object} StoredAnalysis
 * @property {string} name
 * @property {Record<string, any>} settings The study file's keys, with every default filled in.
 * @property {boolean} complete
 * @property {{total: number, done: number, failed: number}} jobs
 * @property {string[]} formats The names of the recordings' file formats.
 * @property {Record<string, string | null>} tables Each table in compressed form, or null if it exceeds the row limit.
 */

/**
 * @typedef {object} Study
 * @property {string} name
 * @property {string} version The version of spikestudy that ran the study.
 * @property {string} revision
 * @property {boolean} running
 * @property {string[]} failures
 * @property {StoredAnalysis[]} analyses
 */

/** @param {string} encodedTable @returns {Promise<Row[]>} */
async function decodeTable(encodedTable) {
  const bytes = Uint8Array.from(atob(encodedTable), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  /** @type {[string, unknown[]][]} */
  const columns = Object.entries(await new Response(stream).json());
  return columns[0][1].map((_, i) => {
    /** @type {Row} */
    const row = {};
    for (const [name, values] of columns) row[name] = values[i];
    return row;
  });
}

/** The tables that hold statistical tests of the weights. */
export const testTableNames = ["anova", "simple_effects", "pairwise", "correlations"];

export class Analysis {
  /** @type {Map<string, Row[]>} */
  #loadedTables = new Map();

  /** @param {Study} study @param {StoredAnalysis} storedAnalysis */
  constructor(study, storedAnalysis) {
    this.study = study;
    this.storedAnalysis = storedAnalysis;
    this.name = storedAnalysis.name;
    this.settings = storedAnalysis.settings;
    const {
      type,
      split_by: splitFactors,
      sweep,
      between = [],
      within = [],
      covariates = [],
      data,
    } = storedAnalysis.settings;
    this.isPrediction = type !== "connectivity";
    this.isRegression = type === "regression";
    this.isForecast = Boolean(storedAnalysis.settings.horizon_s);
    /** @type {"eeg" | "erp" | "fmri" | "series"} */
    this.dataKind = data.kind;
    this.isSeries = this.dataKind === "series";
    this.hasElectrodes = this.dataKind === "eeg" || this.dataKind === "erp";
    /** The columns that name a site. */
    this.siteColumns = this.isSeries ? ["site"] : ["hemisphere", "site"];
    /** @type {string[]} The leading columns of every table, which identify the independent data subsets. */
    this.splitColumns = sweep && !this.isPrediction ? [...splitFactors, "setting"] : splitFactors;
    /** @type {string[]} */
    this.betweenFactors = between;
    /** @type {string[]} */
    this.withinFactors = within;
    /** @type {string[]} */
    this.covariates = covariates;
    this.factors = [...this.betweenFactors, ...this.withinFactors];
    /** The measure that a conventional analysis without a network would use. */
    this.baselineMeasure = this.dataKind === "eeg" ? "log_power" : this.isSeries ? "mean_level" : "mean_amplitude";
    this.amplitudeUnit = this.hasElectrodes ? "µV" : "SD";
    this.inputNoun = this.dataKind === "fmri" ? "voxel" : this.isSeries ? "variable" : "channel";
    const windowLengths = sweep?.["data.window_s"] ?? [data.window_s];
    this.sampleNoun = windowLengths.some(Boolean)
      ? "window"
      : Object.keys(data.events).length > 0
        ? "epoch"
        : "recording";
  }

  /** @param {string} tableName */
  hasTable(tableName) {
    return tableName in this.storedAnalysis.tables;
  }

  /** @param {string} tableName */
  exceedsRowLimit(tableName) {
    return this.storedAnalysis.tables[tableName] === null;
  }

  /** Decodes the tables. A table must be loaded before getRows() is called for it. @param {string[]} tableNames */
  async loadTables(tableNames) {
    for (const tableName of tableNames) {
      const encodedTable = this.storedAnalysis.tables[tableName];
      if (this.#loadedTables.has(tableName)) continue;
      const rows = encodedTable ? await decodeTable(encodedTable) : [];
      if (testTableNames.includes(tableName) && rows.length > 0 && !("withheld" in rows[0]))
        await this.#withholdDegenerateTests(rows);
      this.#loadedTables.set(tableName, rows);
    }
  }

  /**
   * Withholds the tests of degenerate models. Version 0.2.0 ran those tests and stored no `withheld` column.
   * @param {Row[]} tests
   */
  async #withholdDegenerateTests(tests) {
    await this.loadTables(["model_weights"]);
    const withheldFields = { withheld: "a model is degenerate", p: null, gg_p: null, p_holm: null };
    for (const bandTests of groupBy(tests, [...this.splitColumns, "band"])) {
      if (this.findDegenerateModels(bandTests[0], "subject").length === 0) continue;
      for (const test of bandTests) if (test.measure !== this.baselineMeasure) Object.assign(test, withheldFields);
    }
  }

  /**
   * Returns an empty array if the analysis has no such table, and throws if the table was not loaded.
   * @param {string} tableName
   */
  getRows(tableName) {
    const rows = this.#loadedTables.get(tableName);
    if (!rows) throw new Error(`the table ${tableName} was not loaded`);
    return rows;
  }

  /** Returns one row of `sample_counts` for each data subset. */
  getSubsets() {
    return groupBy(this.getRows("sample_counts"), this.splitColumns).map((rows) => rows[0]);
  }

  countSubjects() {
    return getLevels(this.getRows("sample_counts"), "subject").length;
  }

  /**
   * Returns the degenerate models at `modelLevel` in the data subset and band of `row`.
   * @param {Row} row @param {"subject" | "group"} modelLevel
   */
  findDegenerateModels(row, modelLevel) {
    return filterRows(this.getRows("model_weights"), row, [...this.splitColumns, "band"]).filter(
      (model) => model.health !== "healthy" && (model.subject === null) === (modelLevel === "group"),
    );
  }
}
