// Converts a plot to a self-contained SVG document with its title, warning and caption.

import { layoutPixelsPerInch, renderPng } from "page/export/png.js";
import { foregroundColor, vermilion } from "page/plots/colors.js";
import { fontFamily, measureTextWidth, wrapTextToWidth } from "page/plots/markup.js";
import { renderPlotSvg } from "page/plots/plot.js";
import { createElement } from "page/util/dom.js";

/** @import {Plot} from "page/plots/plot.js" */

/** @typedef {{svg: string, width: number, height: number}} FigureImage The size is in pixels of the layout. */
/** @typedef {{title?: string, subtitle?: string, warning?: string, caption?: string}} FigureTexts */

const svgNamespace = "http://www.w3.org/2000/svg";
const padding = 8;

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
function createSvgElement(tag, attributes, ...children) {
  const node = document.createElementNS(svgNamespace, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, `${value}`);
  node.append(...children);
  return node;
}

/** Returns the bounds of the plot, extended by any text that its edges would clip. @param {Element} plotSvg */
function measureBounds(plotSvg) {
  const container = createElement("div", { className: "offscreen" }, plotSvg);
  document.body.append(container);
  const origin = plotSvg.getBoundingClientRect();
  const textBoxes = [...plotSvg.querySelectorAll("text")].map((node) => node.getBoundingClientRect());
  container.remove();
  const boxes = [origin, ...textBoxes.filter((box) => box.width > 0)];
  /** @param {"left" | "right" | "top" | "bottom"} side @param {number} sign */
  const getOverflow = (side, sign) => {
    const overflow = boxes.reduce((maximum, box) => Math.max(maximum, sign * (box[side] - origin[side])), 0);
    return overflow > 0 ? Math.ceil(overflow) + 2 : 0;
  };
  const [left, top] = [getOverflow("left", -1), getOverflow("top", -1)];
  return {
    left,
    top,
    width: left + Math.round(origin.width) + getOverflow("right", 1),
    height: top + Math.round(origin.height) + getOverflow("bottom", 1),
  };
}

/** XML does not allow most control characters, even as entities. @param {string} text */
const replaceControlCharacters = (text) => text.replace(/[^\P{Cc}\t\n\r]/gu, " ");

/** @param {Plot} plot @param {FigureTexts} texts @returns {Promise<FigureImage>} */
export async function createFigureImage(plot, { title, subtitle, warning, caption }) {
  const source = replaceControlCharacters(await renderPlotSvg(plot));
  const plotDocument = new DOMParser().parseFromString(source, "image/svg+xml");
  if (plotDocument.querySelector("parsererror")) throw new Error("plotly.js returned an invalid SVG");
  const plotSvg = document.adoptNode(plotDocument.documentElement);
  const bounds = measureBounds(plotSvg);
  const { width } = bounds;

  const children = [createSvgElement("title", {}, title ?? "")];
  children.push(createSvgElement("rect", { width: "100%", height: "100%", fill: "white" }));
  let height = title ? padding : 0;
  /** @param {string} className @param {string | undefined} text @param {number} size */
  const addParagraph = (className, text, size, fill = foregroundColor, weight = "normal") => {
    if (!text) return;
    // The reserve allows for a substituted font that is wider.
    const maxWidth = 0.97 * (width - 2 * padding);
    const lines = wrapTextToWidth(text, maxWidth, (line) => measureTextWidth(line, size, weight)).map((line) => {
      height += Math.round(1.3 * size);
      return createSvgElement("tspan", { x: padding, y: height - 4 }, line);
    });
    const font = { "font-family": fontFamily, "font-size": size, "font-weight": weight };
    children.push(createSvgElement("text", { class: className, fill, ...font }, ...lines));
  };
  addParagraph("title", title, 15, foregroundColor, "bold");
  addParagraph("subtitle", subtitle, 13);
  addParagraph("warning", warning, 13, vermilion);
  const transform = `translate(${bounds.left},${height + bounds.top})`;
  children.push(createSvgElement("g", { transform }, ...plotSvg.childNodes));
  height += bounds.height;
  addParagraph("caption", caption, 12);
  if (caption) height += padding;

  const formatLength = (/** @type {number} */ pixels) => `${((25.4 * pixels) / layoutPixelsPerInch).toFixed(2)}mm`;
  const body = new XMLSerializer().serializeToString(createSvgElement("g", {}, ...children));
  // report/output_files.cpp recognizes a saved figure by the first two attributes.
  const svg =
    `<svg xmlns="${svgNamespace}" data-generator="spikestudy" width="${formatLength(width)}" ` +
    `height="${formatLength(height)}" viewBox="0 0 ${width} ${height}">${replaceControlCharacters(body)}</svg>\n`;
  return { svg, width, height };
}

/** @param {Plot} plot @param {FigureTexts} texts @param {string} baseName @param {"svg" | "png"} format */
export async function downloadFigure(plot, texts, baseName, format) {
  const image = await createFigureImage(plot, texts);
  const blob = format === "png" ? await renderPng(image) : new Blob([image.svg], { type: "image/svg+xml" });
  const href = URL.createObjectURL(blob);
  createElement("a", { href, download: `${baseName}.${format}` }).click();
  const revokeDelayMs = 60_000;
  setTimeout(() => URL.revokeObjectURL(href), revokeDelayMs);
}
