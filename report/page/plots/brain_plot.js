// Plots the cube in three dimensions, in panels that rotate together. Points are projected here and drawn as SVG paths,
// so the plots need no WebGL and can be saved as vector graphics.

import { gray, foregroundColor } from "page/plots/colors.js";
import { limitPanelSize } from "page/plots/scalp_plot.js";
import { SubplotGrid, createSquarePanelOptions, getPanelTitles } from "page/plots/subplot_grid.js";
import { computeColumnExtent } from "page/util/rows.js";
import { formatList, formatCompact, joinSentences } from "page/util/format.js";

/** @import {Analysis} from "page/data/analysis.js" */
/** @import {ColorScale} from "page/plots/colors.js" */
/** @import {Row} from "page/util/rows.js" */
/** @import {CardView} from "page/components/card_view.js" */
/** @import {MapFacets} from "page/plots/scalp_plot.js" */

/** @typedef {[right: number, up: number]} Point In mm from the center of a panel. */

/** Drawing more neurons than this does not improve the outline. */
const maxBackgroundNeurons = 3000;
const scaleBarMm = 50;

/** @type {Record<string, number[]>} Azimuth and elevation, in degrees. */
const viewpoints = { Top: [0, 90], Left: [-90, 0], Right: [90, 0], Back: [0, 0] };

export const brainCaption =
  "Grey dots are the cube's neurons. L, left; R, right; A, anterior; P, posterior; S, superior.";

/**
 * Returns the sentence that every figure of the cube or its regions needs for scalp recordings, and otherwise false.
 * @param {Analysis} analysis
 */
export const getSourceCaveat = (analysis) =>
  analysis.hasElectrodes &&
  "A location or region of the cube is not a source estimate: it reflects the positions of the scalp electrodes.";

/** Returns the end of the caption of a figure of the cube. @param {Analysis} analysis */
export const describeBrainPlot = (analysis) =>
  analysis.isSeries ? "Grey dots are the cube's neurons." : joinSentences(getSourceCaveat(analysis), brainCaption);

export const voxelCaption =
  "The positions are anatomically meaningful only if the voxels were in a standard space and the cube is the brain " +
  "template.";

/** @param {number} angle */
const formatAngle = (angle) => `${formatCompact(angle)}°`;

/** @param {Point} point */
const formatPoint = ([right, up]) => `${right.toFixed(1)},${up.toFixed(1)}`;

/** @param {Point} center @param {number} radius */
function createDiscPath([x, y], radius) {
  const [left, right, bottom, top] = [x - radius, x + radius, y - radius, y + radius].map((edge) => edge.toFixed(1));
  const [centerX, centerY] = [x.toFixed(1), y.toFixed(1)];
  return (
    `M${left},${centerY}Q${left},${top} ${centerX},${top}Q${right},${top} ${right},${centerY}` +
    `Q${right},${bottom} ${centerX},${bottom}Q${left},${bottom} ${left},${centerY}Z`
  );
}

/** @param {Point} center @param {number} halfExtent Half the side length. */
const createSquarePath = ([x, y], halfExtent) =>
  `M${formatPoint([x - halfExtent, y - halfExtent])}H${(x + halfExtent).toFixed(1)}` +
  `V${(y + halfExtent).toFixed(1)}H${(x - halfExtent).toFixed(1)}Z`;

/**
 * Returns text such as "the left and above".
 * @param {number} azimuth @param {number} elevation Both angles are in radians.
 */
function describeViewDirection(azimuth, elevation) {
  const [right, back, up] = [
    Math.sin(azimuth) * Math.cos(elevation),
    Math.cos(azimuth) * Math.cos(elevation),
    Math.sin(elevation),
  ];
  const directionComponents = {
    "the left": -right,
    "the right": right,
    "the front": -back,
    behind: back,
    above: up,
    below: -up,
  };
  return formatList(
    Object.entries(directionComponents).flatMap(([name, component]) => (component > 0.4 ? [name] : [])),
  );
}

/** @param {CardView} view @param {number[]} angles */
function setViewpoint(view, [azimuth, elevation]) {
  view.setValue("Azimuth", ((Math.round(azimuth) + 540) % 360) - 180);
  view.setValue("Elevation", Math.round(elevation));
}

/** Computes the convex hull with Andrew's monotone chain algorithm. @param {Point[]} points */
function computeConvexHull(points) {
  const sortedPoints = [...points].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  /** @param {Point} a @param {Point} b @param {Point} c */
  const isLeftTurn = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
  return [sortedPoints, [...sortedPoints].reverse()].flatMap((orderedPoints) => {
    /** @type {Point[]} */
    const chain = [];
    for (const point of orderedPoints) {
      while (chain.length > 1 && !isLeftTurn(chain[chain.length - 2], chain[chain.length - 1], point)) chain.pop();
      chain.push(point);
    }
    return chain;
  });
}

export class BrainPlot extends SubplotGrid {
  /**
   * @param {CardView} view @param {MapFacets} facets
   * @param {Row[]} inputs Input positions to include in the axis range. They can lie outside the cube.
   * @param {string[]} [panelViewpoints] A key of `viewpoints` for each panel. If set, the plot cannot be rotated.
   */
  constructor(view, facets, inputs = [], panelViewpoints = undefined) {
    const neurons = view.getRows("neuron_positions");
    const extents = ["x", "y", "z"].map((axis) => computeColumnExtent(neurons, axis));

    const center = extents.map(([low, high]) => (low + high) / 2);
    const distances = [...neurons, ...inputs].map(({ x, y, z }) =>
      Math.hypot(x - center[0], y - center[1], z - center[2]),
    );
    const halfExtent = 1.15 * distances.reduce((maximum, distance) => Math.max(maximum, distance), 10);
    const options = createSquarePanelOptions(facets, halfExtent, 440);
    const panelSize = limitPanelSize(facets, options.panelHeight);
    super(facets.titles ?? getPanelTitles(facets), { ...options, panelHeight: panelSize, subtitles: facets.subtitles });
    this.center = center;
    this.markerScale = Math.sqrt(panelSize / 385);
    this.mmPerPixel = (2 * halfExtent) / panelSize;

    const sharedViewpoint = panelViewpoints ? [] : this.#selectViewpoint(view);
    /** The azimuth and the elevation of each panel, in radians. */
    this.panelAngles = facets.cells.map((_, panelIndex) =>
      (panelViewpoints ? viewpoints[panelViewpoints[panelIndex]] : sharedViewpoint).map(
        (angle) => (angle * Math.PI) / 180,
      ),
    );

    this.#addBackground(facets.cells.length, neurons);
    if (!view.analysis.isSeries)
      facets.cells.forEach((_, panelIndex) => this.#addOrientationLabels(panelIndex, halfExtent));
    const lowerLeftPanelIndex = this.columnCount * Math.floor((facets.cells.length - 1) / this.columnCount);
    this.#addScaleBar(lowerLeftPanelIndex, halfExtent, !panelViewpoints);
    if (getSourceCaveat(view.analysis)) this.#addSourceCaveat(lowerLeftPanelIndex, halfExtent);
  }

  /** Adds the controls for rotation, and returns the selected azimuth and elevation, in degrees. @param {CardView} view */
  #selectViewpoint(view) {
    // The batch export saves each option of a menu, and the initial angles do not separate the hemispheres.
    if (view.addSelect("View", ["3D", "from above"]) !== "3D") return viewpoints.Top;
    const azimuth = view.addSlider("Azimuth", -180, 180, -70, formatAngle);
    const elevation = view.addSlider("Elevation", -90, 90, 30, formatAngle);
    view.addButtons(Object.keys(viewpoints), (name) => setViewpoint(view, viewpoints[name]));
    let angles = [azimuth, elevation];
    this.onDrag = (/** @type {number} */ deltaX, /** @type {number} */ deltaY) => {
      angles = [angles[0] - deltaX / 2, angles[1] + deltaY / 2];
      setViewpoint(view, angles);
    };
    return [azimuth, elevation];
  }

  /**
   * Writes the caveat below the scale bar, so that it remains if the figure is used without its caption.
   * @param {number} panelIndex @param {number} halfExtent
   */
  #addSourceCaveat(panelIndex, halfExtent) {
    const position = { x: -0.95 * halfExtent, y: -0.95 * halfExtent, xanchor: "left", yanchor: "top", yshift: -17 };
    const text = "Locations in the cube are not source estimates";
    this.addAnnotation(panelIndex, { ...position, text, font: { size: 11 } });
    this.layout.margin.b += 15;
    this.layout.height += 15;
  }

  /** @param {Row} row @returns {Point} */
  projectPoint(row, panelIndex = 0, prefix = "") {
    const [azimuth, elevation] = this.panelAngles[panelIndex];
    const [x, y, z] = ["x", "y", "z"].map((axis, i) => row[prefix + axis] - this.center[i]);
    const depth = y * Math.cos(azimuth) - x * Math.sin(azimuth);
    return [x * Math.cos(azimuth) + y * Math.sin(azimuth), z * Math.cos(elevation) + depth * Math.sin(elevation)];
  }

  /** Draws the cube's outline and neurons. @param {number} panelCount @param {Row[]} neurons */
  #addBackground(panelCount, neurons) {
    const stride = Math.ceil(neurons.length / maxBackgroundNeurons);
    const visibleNeurons = neurons.filter((_, i) => i % stride === 0);
    for (let panelIndex = 0; panelIndex < panelCount; ++panelIndex) {
      const points = visibleNeurons.map((neuron) => this.projectPoint(neuron, panelIndex));
      const hullVertices = computeConvexHull(points).map(([x, y]) => formatPoint([1.04 * x, 1.04 * y]));
      const outline = { type: "path", layer: "below", path: `M${hullVertices.join("L")}Z`, fillcolor: "#f5f5f5" };
      const neuronPaths = points.map((point) => createSquarePath(point, 0.7 * this.mmPerPixel));
      // plotly.js does not lay out axes that have no trace.
      this.addTrace(panelIndex, { x: [null], y: [null] });
      this.addShape(panelIndex, { ...outline, line: { color: "#bdbdbd", width: 1 } });
      this.#addFilledPaths(panelIndex, neuronPaths, "#cccccc");
    }
  }

  /**
   * Draws the scale bar and the view direction, which the orientation labels do not show.
   * @param {number} panelIndex @param {number} halfExtent @param {boolean} showsDirection
   */
  #addScaleBar(panelIndex, halfExtent, showsDirection) {
    const edge = -0.95 * halfExtent;
    const line = { color: foregroundColor, width: 2 };
    this.addShape(panelIndex, { type: "line", x0: edge, x1: edge + scaleBarMm, y0: edge, y1: edge, line });
    const label = { y: edge, font: { size: 11 } };
    this.addAnnotation(panelIndex, { ...label, x: edge + scaleBarMm / 2, yanchor: "bottom", text: `${scaleBarMm} mm` });
    if (!showsDirection) return;
    const [azimuth, elevation] = this.panelAngles[panelIndex];
    const text = `Viewed from ${describeViewDirection(azimuth, elevation)}`;
    this.addAnnotation(panelIndex, { ...label, x: edge, xanchor: "left", yanchor: "top", yshift: -2, text });
  }

  /**
   * Labels each anatomical direction at the panel's edge, unless it is close to the line of sight.
   * @param {number} panelIndex @param {number} halfExtent
   */
  #addOrientationLabels(panelIndex, halfExtent) {
    const directions = { L: [0, -1], R: [0, 1], P: [1, -1], A: [1, 1], S: [2, 1] };
    /** @type {Point[]} */
    const labeledDirections = [];
    for (const [text, [axis, sign]] of Object.entries(directions)) {
      const [x, y, z] = this.center.map((coordinate, i) => coordinate + (i === axis ? sign : 0));
      const [right, up] = this.projectPoint({ x, y, z }, panelIndex);
      const length = Math.hypot(right, up);
      // The brain is narrower than it is long, so L and R can keep clear of the next panel's labels.
      const distance = ((axis === 0 ? 0.85 : 0.96) * halfExtent) / length;
      if (length < 0.7 || labeledDirections.some(([a, b]) => (a * right + b * up) / length > 0.97)) continue;
      labeledDirections.push([right / length, up / length]);
      this.addAnnotation(panelIndex, { x: right * distance, y: up * distance, text, font: { size: 12, color: gray } });
    }
  }

  /** @param {number} panelIndex @param {string[]} paths @param {string} color */
  #addFilledPaths(panelIndex, paths, color) {
    this.addShape(panelIndex, {
      type: "path",
      layer: "below",
      path: paths.join(""),
      fillcolor: color,
      fillrule: "nonzero",
      line: { width: 0 },
    });
  }

  /**
   * Draws a disc for each row. On a sequential scale, the radius also increases with the value.
   * @param {number} panelIndex @param {Row[]} rows @param {string} column @param {ColorScale} scale
   * @param {number} radius In pixels, in a large panel.
   */
  addColoredDiscs(panelIndex, rows, column, scale, radius = 2.6) {
    for (const [color, colorRows] of scale.groupByColor(rows, column)) {
      const radiusFactor = scale.isDiverging ? 1 : 0.6 + 0.08 * scale.palette.indexOf(color);
      const radiusMm = radiusFactor * radius * this.mmPerPixel * this.markerScale;
      const paths = colorRows.map((row) => createDiscPath(this.projectPoint(row, panelIndex), radiusMm));
      this.#addFilledPaths(panelIndex, paths, color);
    }
  }

  /**
   * @param {number} panelIndex @param {Row[]} rows Each has the columns `pre_x` to `post_z`. @param {string} column
   * @param {ColorScale} scale
   */
  addLines(panelIndex, rows, column, scale) {
    for (const [color, colorRows] of scale.groupByColor(rows, column)) {
      const path = colorRows
        .map(
          (row) =>
            `M${formatPoint(this.projectPoint(row, panelIndex, "pre_"))}L${formatPoint(this.projectPoint(row, panelIndex, "post_"))}`,
        )
        .join("");
      this.addShape(panelIndex, { type: "path", path, line: { color, width: 1.5 } });
    }
  }
}

/** Adds the position of its `channel` to each row. @param {CardView} view @param {Row[]} rows @returns {Row[]} */
export function joinChannelPositions(view, rows) {
  const positions = new Map(view.getRows("channel_positions").map((row) => [row.channel, row]));
  return rows.map((row) => ({ ...positions.get(row.channel), ...row }));
}
