// Fits the panels of a grid, and the labels of their category axes, into the width of a figure. Sizes are in pixels.

import { escapeMarkup, measureTextWidth, unescapeMarkup, wrapTextToWidth } from "page/plots/markup.js";

/** @import {Attributes} from "page/plots/plot.js" */
/** @import {GridOptions} from "page/plots/subplot_grid.js" */

const maxFigureWidth = 880;
const minFigureWidth = 300;
const lineHeight = 17;
/** The right margin that a colorbar needs. It is added after the grid is laid out, so any grid may get one. */
const colorbarWidth = 80;

/** @param {string[]} labels plotly.js markup. */
function measureLabels(labels) {
  const lineLists = labels.map((label) => label.split("<br>"));
  return {
    width: Math.max(0, ...lineLists.flat().map((line) => measureTextWidth(unescapeMarkup(line)))),
    height: lineHeight * Math.max(1, ...lineLists.map((lines) => lines.length)),
  };
}

/**
 * Breaks each label that is wider than `maxWidth` into two lines of similar width.
 * @param {string[]} labels plotly.js markup. @param {number} maxWidth
 */
const wrapLabels = (labels, maxWidth) =>
  labels.map((label) => {
    const text = unescapeMarkup(label);
    const width = measureTextWidth(text);
    if (width <= maxWidth || label.includes("<")) return label;
    const minWidth = Math.max(...text.split(/(?<=[-_/ ])/).map((word) => measureTextWidth(word)));
    for (let lineWidth = Math.max(width / 2, Math.min(minWidth, 2 * maxWidth)); ; lineWidth += 10) {
      const lines = wrapTextToWidth(text, lineWidth);
      if (lines.length <= 2) return lines.map(escapeMarkup).join("<br>");
    }
  });

/**
 * Wraps or rotates the labels of an x axis so that they do not overlap. Rotated labels end at their tick, because the
 * default direction of plotly.js would extend them under a colorbar. Returns the axis and the height that it needs.
 * @param {Attributes} axis @param {number} panelWidth
 */
function fitXLabels(axis, panelWidth) {
  if (!axis.ticktext || axis.visible === false) return { axis };
  const spacing = panelWidth / axis.ticktext.length;
  const titleHeight = axis.title ? 40 : 16;
  const horizontalLabels = wrapLabels(axis.ticktext, spacing - 6);
  const horizontalSize = measureLabels(horizontalLabels);
  if (horizontalSize.width <= spacing - 6)
    return { axis: { ...axis, ticktext: horizontalLabels, tickangle: 0 }, height: horizontalSize.height + titleHeight };
  const ticktext = spacing >= 2 * lineHeight ? wrapLabels(axis.ticktext, 130) : axis.ticktext;
  const { width, height } = measureLabels(ticktext);
  const angle = [35, 45].find((degrees) => spacing * Math.sin((degrees * Math.PI) / 180) >= height - 2) ?? 90;
  const radians = (angle * Math.PI) / 180;
  return {
    axis: { ...axis, ticktext, tickangle: -angle },
    height: Math.ceil(width * Math.sin(radians) + height * Math.cos(radians)) + titleHeight,
  };
}

/**
 * Returns `options` adjusted to `availableWidth`. If the panels would be much narrower than in a figure of full width,
 * there are fewer columns. The number is a divisor of the requested one, so that related panels stay aligned.
 * @param {GridOptions} options @param {number} availableWidth
 */
export function fitPanels(options, availableWidth) {
  const { isSquare = false, rowGap = 50, maxPanelWidth = maxFigureWidth } = options;
  const maxWidth = Math.max(minFigureWidth, Math.min(maxFigureWidth, availableWidth));
  const yAxis = { ...options.yAxis };
  let leftMargin = yAxis.visible === false ? 10 : 70;
  if (yAxis.ticktext && yAxis.visible !== false) {
    const hasSpaceForTwoLines = options.panelHeight / yAxis.ticktext.length >= 2 * lineHeight - 2;
    if (hasSpaceForTwoLines) yAxis.ticktext = wrapLabels(yAxis.ticktext, Math.min(180, 0.3 * maxWidth));
    leftMargin = Math.max(leftMargin, Math.ceil(measureLabels(yAxis.ticktext).width) + (yAxis.title ? 42 : 16));
  }
  const margins = leftMargin + colorbarWidth;
  /** @param {number} count @param {number} widthLimit */
  const getFigureWidth = (count, widthLimit) =>
    Math.floor(Math.min(widthLimit, count * maxPanelWidth + Math.max(200, margins)));
  /** @param {number} count @param {number} widthLimit */
  const getColumnWidth = (count, widthLimit) => Math.max(40, (getFigureWidth(count, widthLimit) - margins) / count);

  const minColumnWidth = Math.min(200, 0.65 * getColumnWidth(options.columnCount, maxFigureWidth));
  let { columnCount } = options;
  while (
    columnCount > 1 &&
    (options.columnCount % columnCount !== 0 || getColumnWidth(columnCount, maxWidth) < minColumnWidth)
  )
    --columnCount;
  const columnWidth = getColumnWidth(columnCount, maxWidth);
  const xLabels = fitXLabels(options.xAxis, columnCount > 1 ? 0.88 * columnWidth : columnWidth);
  return {
    figureWidth: getFigureWidth(columnCount, maxWidth),
    leftMargin,
    columnCount,
    columnWidth,
    panelHeight: isSquare ? Math.min(options.panelHeight, columnWidth) : options.panelHeight,
    rowGap: xLabels.height ?? rowGap,
    xAxis: xLabels.axis,
    yAxis,
  };
}
