// The colors that all plots share.

import { computeTicks } from "page/plots/axes.js";
import { computeExtent } from "page/util/rows.js";

/** @import {Row} from "page/util/rows.js" */

export const foregroundColor = "#222222";
export const gray = "#8a8a8a";

// The Okabe-Ito colors, viridis from light to dark, and two ColorBrewer palettes. All are colorblind-safe.
export const [blue, vermilion] = ["#0072b2", "#d55e00"];
const seriesColors = [blue, vermilion, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
const markerSymbols = ["circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x", "star"];
const dashStyles = ["solid", "dash", "dot", "dashdot"];
export const sequentialPalette = [
  "#c2df23",
  "#74d055",
  "#32b67a",
  "#1e968b",
  "#2a768e",
  "#39558c",
  "#462f7c",
  "#440154",
];
export const bluePalette = ["#f7fbff", "#deebf7", "#c6dbef", "#9ecae1", "#4292c6", "#2171b5", "#08519c", "#08306b"];
export const divergingPalette = [
  "#2166ac",
  "#4393c3",
  "#92c5de",
  "#d1e5f0",
  "#fddbc7",
  "#f4a582",
  "#d6604d",
  "#b2182b",
];

/** The style of reference lines, such as chance level and zero. */
export const referenceLineStyle = { color: gray, width: 1, dash: "4px,3px" };

/** Series also differ in marker and dash style, so that they are distinguishable in grayscale. @param {number} index */
export const getSeriesStyle = (index) => ({
  color: seriesColors[index % seriesColors.length],
  symbol: markerSymbols[index % markerSymbols.length],
  dash: dashStyles[index % dashStyles.length],
});

/** A discrete color scale that divides a range into equal bins. */
export class ColorScale {
  /**
   * @param {(number | null)[]} values @param {string} title
   * @param {string[]} palette With `divergingPalette`, the range is centered on 0.
   */
  constructor(values, title, palette = sequentialPalette) {
    this.isDiverging = palette === divergingPalette;
    const [low, high] = computeExtent(values);
    const maxMagnitude = Math.max(-low, high, 0) || 1;
    const range = this.isDiverging
      ? [-maxMagnitude, maxMagnitude]
      : low < high
        ? [low, high]
        : low < 0
          ? [low, 0]
          : [0, maxMagnitude];
    this.low = range[0];
    this.high = range[1];
    this.palette = palette;
    this.title = title;
    const colorCount = this.palette.length;
    this.colorStops = this.palette.flatMap((color, i) => [i, i + 1].map((edge) => [edge / colorCount, color]));
  }

  /** @param {number} value */
  getColor(value) {
    const colorCount = this.palette.length;
    return this.palette[
      Math.min(colorCount - 1, Math.floor((colorCount * (value - this.low)) / (this.high - this.low)))
    ];
  }

  /**
   * Groups `rows` by the color of their value in `column`. The darkest colors are last, so that they are drawn on top.
   * @param {Row[]} rows @param {string} column @returns {[string, Row[]][]}
   */
  groupByColor(rows, column) {
    const drawOrder = this.isDiverging ? [3, 4, 2, 5, 1, 6, 0, 7] : [...this.palette.keys()];
    return drawOrder.flatMap((i) => {
      const colorRows = rows.filter((row) => row[column] !== null && this.getColor(row[column]) === this.palette[i]);
      return colorRows.length > 0 ? [[this.palette[i], colorRows]] : [];
    });
  }

  /** The plotly.js attributes that apply this scale to a marker. */
  get markerAttributes() {
    return { colorscale: this.colorStops, cmin: this.low, cmax: this.high };
  }

  /** A trace that draws only the colorbar. */
  get colorbarTrace() {
    const title = { text: this.title, side: "right", font: { size: 13 } };
    // The suffix separates the tick labels from the title.
    const ticks = { exponentformat: "power", ticksuffix: "\u00a0", ...computeTicks([this.low, this.high]) };
    const colorbar = {
      title,
      thickness: 12,
      lenmode: "pixels",
      len: 200,
      outlinewidth: 0.5,
      outlinecolor: gray,
      ...ticks,
    };
    const marker = { ...this.markerAttributes, color: [this.low], showscale: true, colorbar };
    return { x: [null], y: [null], mode: "markers", marker, showlegend: false, hoverinfo: "skip" };
  }
}
