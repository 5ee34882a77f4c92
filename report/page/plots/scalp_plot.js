// Plots topographic maps, with the nose up, in an azimuthal equidistant projection centered on the vertex.

import { gray, foregroundColor } from "page/plots/colors.js";
import { fitThinPlateSpline } from "page/plots/spline.js";
import { SubplotGrid, createSquarePanelOptions, getPanelTitles } from "page/plots/subplot_grid.js";
import { computeColumnExtent, computeMean, getLevels, getValues } from "page/util/rows.js";

/** @import {ColorScale} from "page/plots/colors.js" */
/** @import {Row} from "page/util/rows.js" */
/** @import {Facets, CardView} from "page/components/card_view.js" */

/** @typedef {Facets & {titles?: string[], subtitles?: string[]}} MapFacets `titles` replace the factors' levels. */

const interpolationGridSize = 41;
/** The midpoint between the ears, in Talairach mm. */
const headCenter = { y: -15, z: -5 };

const circlePath = Array.from({ length: 90 }, (_, i) => (i * Math.PI) / 45)
  .map((angle) => `${Math.cos(angle).toFixed(3)},${Math.sin(angle).toFixed(3)}`)
  .join("L");

/**
 * Returns points around the head, each with the mean of its nearest electrodes. Without them, the spline would
 * extrapolate the outer electrodes' gradient to extreme values.
 * @param {Row[]} points @returns {Row[]}
 */
function createBorderPoints(points) {
  const [borderPointCount, borderRadius, neighbourCount] = [24, 1.1, 3];
  return Array.from({ length: borderPointCount }, (_, i) => {
    const angle = (2 * Math.PI * i) / borderPointCount;
    const [x, y] = [borderRadius * Math.cos(angle), borderRadius * Math.sin(angle)];
    /** @param {Row} point */
    const getDistance = (point) => Math.hypot(point.x - x, point.y - y);
    const neighbours = [...points].sort((a, b) => getDistance(a) - getDistance(b)).slice(0, neighbourCount);
    return { x, y, estimate: computeMean(getValues(neighbours, "estimate")) };
  });
}

/**
 * Reduces `maxPanelSize` (in pixels) so that, if possible, all rows of a saved figure fit on a printed page.
 * @param {Facets} facets @param {number} maxPanelSize
 */
export function limitPanelSize({ cells, columnCount }, maxPanelSize) {
  const [maxTotalHeight, minPanelSize] = [840, 180];
  return Math.min(maxPanelSize, Math.max(minPanelSize, maxTotalHeight / Math.ceil(cells.length / columnCount)));
}

/** Returns positions on a circle, clockwise from the top. @param {string[]} channels */
function arrangeOnCircle(channels) {
  return new Map(
    channels.map((channel, i) => {
      const angle = (2 * Math.PI * i) / channels.length;
      return [channel, { x: 0.85 * Math.sin(angle), y: 0.85 * Math.cos(angle) }];
    }),
  );
}

/** For a series, the variables lie on a circle and no head is drawn. */
export class ScalpPlot extends SubplotGrid {
  /** @param {CardView} view @param {MapFacets} facets */
  constructor(view, facets, maxPanelSize = 320) {
    super(facets.titles ?? getPanelTitles(facets), {
      ...createSquarePanelOptions(facets, 1.15, limitPanelSize(facets, maxPanelSize)),
      subtitles: facets.subtitles,
    });

    if (view.analysis.isSeries) {
      this.channelPositions = arrangeOnCircle(getLevels(view.getRows("channel_positions"), "channel"));
      return;
    }
    const angles = view
      .getRows(view.analysis.hasTable("electrodes") ? "electrodes" : "channel_positions")
      .map(({ channel, x, y, z }) => ({
        channel,
        polar: Math.atan2(Math.hypot(x, y - headCenter.y), z - headCenter.z),
        azimuth: Math.atan2(y - headCenter.y, x),
      }));
    const maxPolarAngle = 1.08 * Math.max(Math.PI / 2, computeColumnExtent(angles, "polar")[1]);
    /** @type {Map<string, {x: number, y: number}>} The projected positions, which are within the unit circle. */
    this.channelPositions = new Map(
      angles.map(({ channel, polar, azimuth }) => [
        channel,
        { x: (polar / maxPolarAngle) * Math.cos(azimuth), y: (polar / maxPolarAngle) * Math.sin(azimuth) },
      ]),
    );
    facets.cells.forEach((_, panelIndex) => {
      const headPath = `M${circlePath}ZM-0.12,0.993L0,1.12L0.12,0.993`;
      this.addShape(panelIndex, { type: "path", path: headPath, line: { color: foregroundColor, width: 1.2 } });
      this.addAnnotation(panelIndex, { x: -0.85, y: 0.8, text: "L", font: { size: 12, color: gray } });
      this.addAnnotation(panelIndex, { x: 0.85, y: 0.8, text: "R", font: { size: 12, color: gray } });
    });
  }

  /** @param {Row[]} rows @returns {Row[]} */
  joinProjectedPositions(rows) {
    return rows.map((row) => ({ ...row, ...this.channelPositions.get(row.channel) }));
  }

  /**
   * Interpolates by a thin-plate spline, clipped to the range of the data.
   * @param {number} panelIndex @param {Row[]} points @param {ColorScale} scale
   */
  addInterpolatedMap(panelIndex, points, scale) {
    const gridCoordinates = Array.from(
      { length: interpolationGridSize },
      (_, i) => (2.04 * i) / (interpolationGridSize - 1) - 1.02,
    );
    const nodes = [...points, ...createBorderPoints(points)];
    const interpolate = fitThinPlateSpline(
      nodes.map(({ x, y }) => ({ x, y })),
      getValues(nodes, "estimate"),
    );
    const [low, high] = computeColumnExtent(points, "estimate");
    const z = gridCoordinates.map((y) =>
      gridCoordinates.map((x) => Math.min(high, Math.max(low, interpolate({ x, y })))),
    );
    const contourStep = (scale.high - scale.low) / scale.palette.length;
    const contours = {
      start: scale.low + contourStep,
      end: scale.high - contourStep / 2,
      size: contourStep,
      showlines: false,
    };
    const colorAttributes = { colorscale: scale.colorStops, zmin: scale.low, zmax: scale.high, showscale: false };
    this.addTrace(panelIndex, {
      type: "contour",
      x: gridCoordinates,
      y: gridCoordinates,
      z,
      autocontour: false,
      contours,
      ...colorAttributes,
    });
    // The mask hides the map outside the head. It becomes the first shape, so that the head's outline is drawn over it.
    const maskPath = `M-1.1,-1.1H1.1V1.1H-1.1ZM${circlePath}Z`;
    this.addShape(panelIndex, { type: "path", path: maskPath, fillcolor: "white", line: { width: 0 } });
    this.layout.shapes.unshift(this.layout.shapes.pop());
  }
}
