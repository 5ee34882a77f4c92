// A grid of subplots, which is the base of every figure.

import { computeTicks } from "page/plots/axes.js";
import { referenceLineStyle, foregroundColor, getSeriesStyle } from "page/plots/colors.js";
import { escapeMarkup, fontFamily, wrapText } from "page/plots/markup.js";
import { fitPanels } from "page/plots/panel_layout.js";
import { groupBy, filterRows } from "page/util/rows.js";
import { formatLevels } from "page/util/format.js";

/** @import {Attributes, Plot} from "page/plots/plot.js" */
/** @import {Row} from "page/util/rows.js" */
/** @import {Facets} from "page/components/card_view.js" */

/** @param {Attributes} attributes @returns {Attributes} */
const createStyledAxis = (attributes) => ({
  showline: true,
  linecolor: foregroundColor,
  ticks: "outside",
  showgrid: false,
  zeroline: false,
  automargin: true,
  exponentformat: "power",
  ...(attributes.range && !attributes.tickvals && computeTicks(attributes.range)),
  ...structuredClone(attributes),
  title: { font: { size: 14 }, standoff: 8, ...attributes.title },
});

/**
 * @typedef {object} GridOptions
 * @property {number} columnCount
 * @property {number} panelHeight The height of a panel, in pixels.
 * @property {Attributes} xAxis The x axis of every panel, so that all zoom together. Only outer panels show its title.
 * @property {Attributes} yAxis The y axis, which is shared in the same way.
 * @property {boolean} [isSquare] Whether both axes have the same scale.
 * @property {string[]} [subtitles] A second line for each title.
 * @property {number} [rowGap] The vertical gap between rows in pixels, excluding the space for titles.
 * @property {number} [maxPanelWidth] The maximum width of a panel, in pixels.
 */

/** A plot whose panels are arranged in rows and labeled with letters. */
export class SubplotGrid {
  /** The width in pixels that the next plot must fit in. createCardContent() sets it. */
  static availableWidth = Infinity;

  /** @type {Attributes[]} */
  data = [];
  /** @type {Plot["onDrag"]} */
  onDrag;

  /** @param {string[]} titles Plain text. @param {GridOptions} options */
  constructor(titles, options) {
    const { isSquare = false, subtitles } = options;
    const { figureWidth, leftMargin, columnCount, columnWidth, panelHeight, rowGap, xAxis, yAxis } = fitPanels(
      options,
      SubplotGrid.availableWidth,
    );
    /** In a narrow window, this is less than `options.columnCount`. */
    this.columnCount = columnCount;
    const rowCount = Math.ceil(titles.length / columnCount);
    const maxLineLength = Math.floor(columnWidth / 6.3);
    const headings = titles.map((title, i) => [
      ...wrapText(title, maxLineLength - 3),
      ...(subtitles ? [escapeMarkup(subtitles[i])] : []),
    ]);
    const titleLineCount = Math.max(1, ...headings.map((lines) => lines.length));
    const titleHeight = 14 + 16 * titleLineCount;
    const plotAreaHeight = rowCount * (panelHeight + titleHeight + rowGap) - rowGap;
    const margin = { l: leftMargin, r: 20, t: 10, b: Math.max(rowGap, 10) + 10 };
    /** @type {Attributes} */
    this.layout = {
      width: figureWidth,
      height: plotAreaHeight + margin.t + margin.b,
      margin,
      font: { family: fontFamily, size: 13, color: foregroundColor },
      hovermode: "closest",
      showlegend: false,
      annotations: [],
      shapes: [],
    };
    const columnGap = yAxis.visible === false ? 0.01 : 0.05;
    const columnPitch = (1 + columnGap) / columnCount;
    headings.forEach((heading, i) => {
      const [rowIndex, columnIndex] = [Math.floor(i / columnCount), i % columnCount];
      const top = 1 - (rowIndex * (panelHeight + titleHeight + rowGap) + titleHeight) / plotAreaHeight;
      const { xaxis, yaxis } = SubplotGrid.getAxisIds(i);
      this.layout[xaxis.replace("x", "xaxis")] = {
        ...createStyledAxis(xAxis),
        ...(i + columnCount < titles.length && { title: {} }),
        domain: [columnIndex * columnPitch, Math.min(1, (columnIndex + 1) * columnPitch - columnGap)],
        anchor: yaxis,
        ...(i > 0 && !isSquare && { matches: "x" }),
      };
      this.layout[yaxis.replace("y", "yaxis")] = {
        ...createStyledAxis(yAxis),
        ...(columnIndex > 0 && { title: {}, showticklabels: false }),
        ...(isSquare && { scaleanchor: xaxis }),
        domain: [Math.max(0, top - panelHeight / plotAreaHeight), top],
        anchor: xaxis,
        ...(i > 0 && !isSquare && { matches: "y" }),
      };
      const panelLabel = titles.length > 1 ? `<b>${String.fromCharCode(97 + (i % 26))}</b>  ` : "";
      const text = panelLabel + heading.join("<br>");
      if (text)
        this.addCornerAnnotation(i, {
          text,
          align: "left",
          yanchor: "bottom",
          yshift: 3 + 17 * (titleLineCount - Math.max(1, heading.length)),
        });
    });
  }

  /**
   * Creates a grid with one panel for each cell of `facets`.
   * @param {Facets} facets @param {Omit<GridOptions, "columnCount">} options
   */
  static fromFacets(facets, options) {
    return new SubplotGrid(getPanelTitles(facets), { columnCount: facets.columnCount, ...options });
  }

  /** @param {number} panelIndex */
  static getAxisIds(panelIndex) {
    const suffix = panelIndex === 0 ? "" : panelIndex + 1;
    return { xaxis: `x${suffix}`, yaxis: `y${suffix}` };
  }

  /** Gives a panel an independent x axis. @param {number} panelIndex @param {Attributes} axis */
  setXAxis(panelIndex, axis) {
    const layoutAxis = this.layout[SubplotGrid.getAxisIds(panelIndex).xaxis.replace("x", "xaxis")];
    delete Object.assign(layoutAxis, createStyledAxis(axis)).matches;
  }

  /** @param {number} panelIndex @param {Attributes} trace */
  addTrace(panelIndex, trace) {
    this.data.push({
      hoverinfo: trace.hovertext ? "text" : "skip",
      showlegend: false,
      ...SubplotGrid.getAxisIds(panelIndex),
      ...trace,
    });
  }

  /** @param {number} panelIndex @param {Attributes} shape */
  addShape(panelIndex, shape) {
    const { xaxis, yaxis } = SubplotGrid.getAxisIds(panelIndex);
    this.layout.shapes.push({ xref: xaxis, yref: yaxis, ...shape });
  }

  /** @param {number} panelIndex @param {Attributes} annotation */
  addAnnotation(panelIndex, annotation) {
    const { xaxis, yaxis } = SubplotGrid.getAxisIds(panelIndex);
    this.layout.annotations.push({ xref: xaxis, yref: yaxis, showarrow: false, ...annotation });
  }

  /** Adds text in a panel's upper left corner. @param {number} panelIndex @param {Attributes} annotation */
  addCornerAnnotation(panelIndex, annotation) {
    const { xaxis, yaxis } = SubplotGrid.getAxisIds(panelIndex);
    const position = { xref: `${xaxis} domain`, yref: `${yaxis} domain`, x: 0, y: 1, xanchor: "left", yanchor: "top" };
    this.addAnnotation(panelIndex, { ...position, ...annotation });
  }

  /**
   * Adds a dashed line across a panel at `value` on `axis`.
   * @param {number} panelIndex @param {"x" | "y"} axis @param {number} value
   */
  addReferenceLine(panelIndex, axis, value) {
    const { xaxis, yaxis } = SubplotGrid.getAxisIds(panelIndex);
    const endpoints =
      axis === "x"
        ? { x0: value, x1: value, y0: 0, y1: 1, yref: `${yaxis} domain` }
        : { y0: value, y1: value, x0: 0, x1: 1, xref: `${xaxis} domain` };
    this.addShape(panelIndex, { type: "line", layer: "below", line: referenceLineStyle, ...endpoints });
  }

  /**
   * Adds one line per level of `comparedFactors` to each panel.
   * @param {Facets} facets @param {string[]} comparedFactors
   * @param {(rows: Row[]) => {x: number[], y: number[]}} getPoints
   */
  addLineSeries({ cells }, comparedFactors, getPoints) {
    groupBy(cells.flat(), comparedFactors).forEach(([level], i) => {
      const { color, dash } = getSeriesStyle(i);
      const style = { mode: "lines", line: { color, dash, width: 1.5 } };
      if (comparedFactors.length > 0) this.addLegendEntry(formatLevels(level, comparedFactors), style);
      cells.forEach((cell, panelIndex) =>
        this.addTrace(panelIndex, {
          ...getPoints(filterRows(cell, level, comparedFactors)),
          ...style,
          hoverinfo: "x+y",
        }),
      );
    });
  }

  /**
   * Adds an entry to the legend, which is above the panels.
   * @param {string} name Plain text. @param {Attributes} style
   */
  addLegendEntry(name, style) {
    if (!this.layout.showlegend) {
      this.layout.margin.t += 25;
      this.layout.height += 25;
    }
    this.layout.showlegend = true;
    this.layout.legend = { orientation: "h", x: 0, y: 1, yanchor: "bottom", itemclick: false, itemdoubleclick: false };
    this.addTrace(0, { x: [null], y: [null], mode: "markers", name: escapeMarkup(name), showlegend: true, ...style });
  }
}

/**
 * Returns the grid options for maps, which have square panels and no visible axes.
 * @param {Facets} facets @param {number} halfExtent The distance from the center to an edge.
 * @param {number} maxPanelSize In pixels.
 * @returns {GridOptions}
 */
export function createSquarePanelOptions({ columnCount }, halfExtent, maxPanelSize) {
  const panelSize = Math.min(maxPanelSize, 770 / columnCount);
  const axis = { visible: false, range: [-halfExtent, halfExtent], fixedrange: true };
  return {
    columnCount,
    panelHeight: panelSize,
    maxPanelWidth: panelSize,
    xAxis: axis,
    yAxis: axis,
    isSquare: true,
    rowGap: 0,
  };
}

/** @param {Facets} facets */
export const getPanelTitles = ({ cells, factors }) =>
  cells.map((rows) => formatLevels(rows[0], factors).replaceAll(" - ", " − "));

/**
 * Returns asymmetric error bars.
 * @param {Row[]} rows @param {string[]} columns The columns of the value, the lower bound and the upper bound.
 */
export const createErrorBars = (rows, [valueColumn, lowColumn, highColumn], color = foregroundColor, scale = 1) => ({
  type: "data",
  symmetric: false,
  array: rows.map((row) => (row[highColumn] === null ? null : scale * (row[highColumn] - row[valueColumn]))),
  arrayminus: rows.map((row) => (row[lowColumn] === null ? null : scale * (row[valueColumn] - row[lowColumn]))),
  color,
  thickness: 1.5,
  width: 3,
});
