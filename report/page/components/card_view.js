// The controls of one card, as an immediate-mode UI: the card's `render` function adds each control when it needs the
// value, so a control can depend on the values of earlier controls.

import { createButton, createElement } from "page/util/dom.js";
import { groupBy, getLevels, filterRows, excludeNames } from "page/util/rows.js";
import { capitalize, formatCount } from "page/util/format.js";

/** @import {Row} from "page/util/rows.js" */
/** @import {Analysis} from "page/data/analysis.js" */

const maxPanelCount = 12;
const levelKeyPrefix = "level of ";

/**
 * Sorts `cells` so that the level of the last factor varies fastest.
 * @param {Row[][]} cells @param {string[]} factors @returns {Row[][]}
 */
function sortCellsByFactors(cells, [firstFactor, ...remainingFactors]) {
  if (firstFactor === undefined) return cells;
  const levels = new Set(cells.map(([row]) => row[firstFactor]));
  const getCellsAtLevel = (/** @type {unknown} */ level) => cells.filter(([row]) => row[firstFactor] === level);
  return [...levels].flatMap((level) => sortCellsByFactors(getCellsAtLevel(level), remainingFactors));
}

/**
 * Chooses the number of columns so that, if possible, each column shows one level of the last factor.
 * @param {number} panelCount @param {number} levelCount
 */
function chooseColumnCount(panelCount, levelCount) {
  const isAligned = levelCount >= 2 && levelCount <= 4 && panelCount % levelCount === 0;
  if (isAligned) return levelCount === 2 && panelCount >= 8 ? 4 : levelCount;
  return panelCount === 4 ? 2 : Math.min(panelCount, 3);
}

export class CardView {
  /** @type {Map<string, any>} */
  #values = new Map();
  /** @type {Map<string, HTMLElement>} Reused between renders, so that a control keeps its focus and pointer capture. */
  #controls = new Map();
  /** @type {HTMLElement[]} */
  visibleControls = [];
  /** @type {Row} The levels that selectLevels() has selected. */
  selectedLevels = {};
  /** @type {Menu[]} The drop-down lists of the current render, including those that are hidden for having one option. */
  menus = [];

  /** @param {Analysis} analysis @param {() => void} requestRender */
  constructor(analysis, requestRender) {
    this.analysis = analysis;
    this.requestRender = requestRender;
  }

  /** Resets the controls for a new render, and adds those that select the data subset. */
  beginRender() {
    this.visibleControls = [];
    this.menus = [];
    this.selectedLevels = {};
    this.selectLevels(this.analysis.getSubsets(), this.analysis.splitColumns);
  }

  /** @param {string} label @param {unknown} value */
  setValue(label, value) {
    this.#values.set(label, value);
    this.requestRender();
  }

  /** Returns the table's rows in the selected data subset. @param {string} tableName */
  getRows(tableName) {
    return filterRows(this.analysis.getRows(tableName), this.selectedLevels, this.analysis.splitColumns);
  }

  /** @param {unknown[]} keyParts @param {() => HTMLElement} createControl */
  #showControl(keyParts, createControl) {
    const key = JSON.stringify(keyParts);
    const control = this.#controls.get(key) ?? createControl();
    this.#controls.set(key, control);
    this.visibleControls.push(control);
    return control;
  }

  /**
   * Adds a drop-down list if there are several `options`, and returns the selected option. The default is the first.
   * @template Option
   * @param {string} label @param {Option[]} options @param {(option: Option) => string} formatOption
   * @param {string} key Distinguishes this control from others with the same `label`.
   */
  addSelect(label, options, formatOption = String, key = label) {
    const index = Math.max(0, options.indexOf(this.#values.get(key)));
    if (options.length > 0) {
      const selectsLevel = key.startsWith(levelKeyPrefix);
      this.menus.push({ label, key, options, index, text: formatOption(options[index]), selectsLevel });
    }
    if (options.length > 1) {
      const control = this.#showControl([key, options], () => {
        const selectElement = createElement(
          "select",
          { ariaLabel: label },
          ...options.map((option) => new Option(formatOption(option))),
        );
        selectElement.onchange = () => this.setValue(key, options[selectElement.selectedIndex]);
        return createElement("label", {}, label, selectElement);
      });
      /** @type {HTMLSelectElement} */ (control.lastChild).selectedIndex = index;
    }
    return options[index];
  }

  /** Returns the menus whose selected options identify the figure. Levels and measures do so even without a choice. */
  listChoices() {
    return this.menus.filter(({ label, options, index, selectsLevel }) => {
      if (label === "Band") return this.analysis.dataKind !== "fmri";
      return label === "Protocol" ? index > 0 : options.length > 1 || selectsLevel || label === "Measure";
    });
  }

  /**
   * Adds an integer slider and returns its value.
   * @param {string} label @param {number} minimum @param {number} maximum @param {number} initialValue
   * @param {(value: number) => string} formatValue
   */
  addSlider(label, minimum, maximum, initialValue, formatValue = String) {
    const value = Math.min(maximum, Math.max(minimum, this.#values.get(label) ?? initialValue));
    const control = this.#showControl([label, minimum, maximum], () => {
      const input = createElement("input", { type: "range", min: `${minimum}`, max: `${maximum}`, ariaLabel: label });
      input.oninput = () => this.setValue(label, input.valueAsNumber);
      return createElement("label", {}, label, input, createElement("output"));
    });
    /** @type {HTMLInputElement} */ (control.children[0]).valueAsNumber = value;
    control.children[1].textContent = formatValue(value);
    return value;
  }

  /** Adds a group of buttons that does not wrap. @param {string[]} labels @param {(label: string) => void} onClick */
  addButtons(labels, onClick) {
    const createActionButton = (/** @type {string} */ label) => createButton(label, () => onClick(label));
    this.#showControl(labels, () => createElement("span", { className: "actions" }, ...labels.map(createActionButton)));
  }

  /**
   * Adds a drop-down list for each of `columns`, and returns the rows at the selected levels.
   * @param {Row[]} rows @param {string[]} columns
   */
  selectLevels(rows, columns) {
    for (const column of columns) {
      if (rows.length === 0) break;
      this.selectedLevels[column] = this.addSelect(
        capitalize(column),
        getLevels(rows, column),
        String,
        levelKeyPrefix + column,
      );
      rows = filterRows(rows, this.selectedLevels, [column]);
    }
    return rows;
  }

  /** Adds a drop-down list of bands, and returns the table's rows in the selected band. @param {string} tableName */
  selectBand(tableName) {
    return this.selectLevels(this.getRows(tableName), ["band"]);
  }

  /**
   * Adds a drop-down list for the factor whose levels share a panel, and returns an array that holds the selected
   * factor. The default is the first within-subject factor. The array is empty if there is no factor.
   */
  selectComparedFactors() {
    const { withinFactors, betweenFactors, splitColumns } = this.analysis;
    const factors = excludeNames([...withinFactors, ...betweenFactors], ...splitColumns);
    return factors.length > 0 ? [this.addSelect("Compare", factors)] : [];
  }

  /**
   * Divides `rows` into panels by `factors`. While there are more than `maxPanelCount` panels, the first factor becomes
   * a drop-down list instead.
   * @param {Row[]} rows @param {string[]} factors @returns {Facets}
   */
  createFacets(rows, factors) {
    const cells = groupBy(rows, factors);
    if (cells.length > maxPanelCount) return this.createFacets(this.selectLevels(rows, [factors[0]]), factors.slice(1));
    // A menu with one option is hidden. This one names the bands in an exported figure and in its file name.
    if (factors.includes("band") && !("band" in this.selectedLevels))
      this.addSelect("Band", [getLevels(rows, "band").join(", ")], String, "bands of the panels");
    const isBroadband = cells.every(([row]) => row.band === "broadband");
    const titleFactors = excludeNames(factors, ...this.analysis.splitColumns, ...(isBroadband ? ["band"] : []));
    const lastLevelCount = titleFactors.length > 1 ? getLevels(rows, titleFactors[titleFactors.length - 1]).length : 0;
    return {
      cells: sortCellsByFactors(cells, factors),
      factors: titleFactors,
      columnCount: chooseColumnCount(cells.length, lastLevelCount),
    };
  }

  /**
   * Returns a warning if the selected band has degenerate models at `modelLevel`.
   * @param {"subject" | "group"} modelLevel
   */
  getHealthWarning(modelLevel) {
    const count = this.analysis.findDegenerateModels(this.selectedLevels, modelLevel).length;
    return count > 0
      ? `This result is not valid because it includes ${formatCount(count, "degenerate model")}. See “Cube health”.`
      : undefined;
  }
}

/**
 * @typedef {object} Menu
 * @property {string} label
 * @property {string} key
 * @property {unknown[]} options
 * @property {number} index The index of the selected option.
 * @property {string} text The text of the selected option.
 * @property {boolean} selectsLevel Whether selectLevels() added the menu.
 */

/**
 * @typedef {object} Facets
 * @property {Row[][]} cells The rows of each panel.
 * @property {string[]} factors The factors whose levels distinguish the panels.
 * @property {number} columnCount
 */
