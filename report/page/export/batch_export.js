// The functions that report/batch_export.cpp calls in a headless browser. An item is one variant of a card.

import "page/main.js";

import { describeChoices, listNameParts } from "page/components/card_content.js";
import { cardElements } from "page/components/lazy_rendering.js";
import { createFigureImage } from "page/export/figure_image.js";
import { createUniqueBaseNames } from "page/export/file_names.js";
import { loadImageElement, renderPng } from "page/export/png.js";
import { createVariant, generateVariants } from "page/export/variants.js";
import { createElement, createWarning } from "page/util/dom.js";

/** @import {CardElement} from "page/components/card.js" */
/** @import {MenuValues} from "page/export/variants.js" */

/** @type {{cardElement: CardElement, values: MenuValues, nameParts: string[], hasPlot: boolean}[]} */
const items = [];

/** Must be called first, and once. The other functions take an index into the returned `items`. */
export function listItems() {
  /** @type {string[]} */
  const notes = [];
  for (const cardElement of cardElements) {
    const { card, analysis } = cardElement;
    cardElement.isPending = false;
    for (const { values, view, content } of generateVariants(analysis, card)) {
      const nameParts = listNameParts(card, view);
      items.push({ cardElement, values, nameParts, hasPlot: Boolean(content.plot) });
      if (content.warning && !content.plot && !content.table)
        notes.push(`${nameParts.join(", ")}: not exported. ${content.warning}`);
    }
  }
  document.head.append(createElement("style", {}, "@page { size: A4; }"));
  const plotItems = items.filter((item) => item.hasPlot);
  const baseNames = createUniqueBaseNames(plotItems.map((item) => item.nameParts));
  return {
    items: items.map((item) => ({ baseName: baseNames[plotItems.indexOf(item)] ?? "", hasPlot: item.hasPlot })),
    notes,
  };
}

/**
 * Calls `callback` with the item's content, and adds the item's name to any error.
 * @template Result
 * @param {number} index @param {(variant: ReturnType<typeof createVariant>) => Promise<Result>} callback
 */
async function processItem(index, callback) {
  const { cardElement, values, nameParts } = items[index];
  try {
    return await callback(createVariant(cardElement.analysis, cardElement.card, values));
  } catch (error) {
    throw new Error(`${nameParts.join(", ")}: could not be rendered: ${error}`);
  }
}

/** @param {Blob} blob @returns {Promise<string>} */
const encodeBase64 = (blob) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1]);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });

/** Returns the text of the item's SVG and the base64 of its PNG. @param {number} index */
export const exportItem = (index) =>
  processItem(index, async ({ view, content: { plot, warning, caption } }) => {
    if (!plot) throw new Error("it has no plot");
    const { title } = items[index].cardElement.card;
    const image = await createFigureImage(plot, { title, subtitle: describeChoices(view), warning, caption });
    return { svg: image.svg, png: await encodeBase64(await renderPng(image)) };
  });

/** Inserts a static copy of the item before its card, and hides the card. @param {number} index */
export const addItemToPage = (index) =>
  processItem(index, async ({ view, content: { plot, table, warning, caption } }) => {
    const { card, node } = items[index].cardElement;
    const choices = describeChoices(view);
    // Only a card's first variant has a heading element, and so an entry in the PDF's outline.
    const heading = createElement(node.hidden ? "div" : "h3", { className: "card-title" }, card.title);
    const image = plot && (await loadImageElement(await createFigureImage(plot, {})));
    if (image) image.alt = `${card.title}. ${choices}`;
    node.before(
      createElement(
        "figure",
        {},
        createElement("header", {}, heading),
        createElement("div", { className: "choices" }, choices),
        image ? createElement("div", { className: "plot" }, image) : "",
        warning ? createWarning(warning) : "",
        table ?? "",
        createElement("figcaption", {}, caption),
      ),
    );
    node.hidden = true;
  });
