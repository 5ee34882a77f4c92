// The only module that calls plotly.js.

import { computeTicks } from "page/plots/axes.js";

/** @typedef {Record<string, any>} Attributes The plotly.js attributes of a trace, an axis or a layout. */

/**
 * @typedef {object} Plot
 * @property {Attributes[]} data
 * @property {Attributes} layout
 * @property {(deltaX: number, deltaY: number) => void} [onDrag] Receives pointer movements. If set, zooming is
 * disabled.
 */

/**
 * @typedef {object} Plotly
 * @property {(node: HTMLElement, data: Attributes[], layout: Attributes, config: Attributes) => Promise<unknown>} react
 * @property {(node: HTMLElement, update: Attributes) => Promise<unknown>} relayout
 * @property {(plot: Plot, options: Attributes) => Promise<string>} toImage
 */
const plotly = /** @type {Plotly} */ (Reflect.get(globalThis, "Plotly"));

/**
 * Recomputes the ticks after zooming, because all fixed ticks may be outside the new range.
 * @param {Attributes} layout @returns {Attributes}
 */
function getTickUpdate(layout) {
  const axes = Object.entries(layout).filter(([name, axis]) => /^[xy]axis/.test(name) && "dtick" in axis);
  return Object.fromEntries(
    axes.flatMap(([name, axis]) => {
      const { dtick = null, tickformat = null } = /** @type {Attributes} */ (computeTicks(axis.range));
      return [
        [`${name}.dtick`, dtick],
        [`${name}.tickformat`, tickformat],
      ];
    }),
  );
}

/**
 * Zooming changes the ranges in `plot.layout`.
 * @param {HTMLElement} node @param {Plot} plot
 * @param {{onZoom: () => void, onReset: () => void}} listeners `onReset` must render the plot again.
 */
export async function renderPlot(node, { data, layout, onDrag }, { onZoom, onReset }) {
  const config = { displayModeBar: false, showTips: false, doubleClick: false, staticPlot: Boolean(onDrag) };
  await plotly.react(node, data, layout, config);
  const emitter = /** @type {Attributes} */ (node);
  emitter.removeAllListeners("plotly_relayout");
  emitter.removeAllListeners("plotly_doubleclick");
  emitter.on("plotly_doubleclick", onReset);
  emitter.on("plotly_relayout", (/** @type {Attributes} */ update) => {
    if (!Object.keys(update).some((key) => key.includes(".range"))) return;
    onZoom();
    plotly.relayout(node, getTickUpdate(layout));
  });
}

/** Returns the plot as the text of an SVG document, with its current axis ranges. @param {Plot} plot */
export function renderPlotSvg({ data, layout }) {
  const options = { format: "svg", width: layout.width, height: layout.height, imageDataOnly: true };
  return plotly.toImage({ data, layout }, options);
}
