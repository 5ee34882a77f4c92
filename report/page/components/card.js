// A card is a figure or table with its controls and caption.

import { createButton, createCopyButton, createElement, createWarning } from "page/util/dom.js";
import { renderPlot } from "page/plots/plot.js";
import { createCardContent, describeChoices, listNameParts, listTableNames } from "page/components/card_content.js";
import { CardView } from "page/components/card_view.js";
import { observeCard, registerCard } from "page/components/lazy_rendering.js";
import { downloadFigure } from "page/export/figure_image.js";
import { createBaseName } from "page/export/file_names.js";
import { capitalize, formatLevels, joinSentences } from "page/util/format.js";

/** @import {Analysis} from "page/data/analysis.js" */
/** @import {Plot} from "page/plots/plot.js" */

/**
 * @typedef {object} CardContent
 * @property {string} caption
 * @property {Plot} [plot]
 * @property {HTMLElement} [table]
 * @property {string} [warning] Like the caption, it is saved with the plot and copied with the table.
 */

/**
 * @typedef {object} Card
 * @property {string} title
 * @property {string[]} requiredTables The card is shown only if the analysis has all of these tables.
 * @property {string[]} [optionalTables] Additional tables to load, which may be missing.
 * @property {(analysis: Analysis) => boolean} [isApplicable]
 * @property {(view: CardView) => CardContent} render
 */

export class CardElement {
  controls = createElement("div", { className: "controls" });
  plotContainer = createElement("div", { className: "plot" });
  textContainer = createElement("div");
  /** Replaces the controls in print. */
  choices = createElement("div", { className: "choices print-only" }, "Not loaded yet. Print the page again.");
  caption = createElement("figcaption");
  actions = createElement("span", { className: "actions" });
  isRenderScheduled = false;
  /** Whether the card must be rendered before it is shown. */
  isPending = true;
  hasLoadedTables = false;
  renderedWidth = 0;
  /** @type {Plot | undefined} */
  plot;

  /** @param {Analysis} analysis @param {Card} card */
  constructor(analysis, card) {
    this.card = card;
    this.analysis = analysis;
    this.view = new CardView(analysis, () => this.scheduleRender());
    const heading = createElement("header", {}, createElement("h3", {}, card.title), this.actions);
    this.node = createElement(
      "figure",
      { ariaBusy: "true" },
      heading,
      this.controls,
      this.choices,
      this.plotContainer,
      this.textContainer,
      this.caption,
    );
    this.plotContainer.onpointerdown = (event) =>
      this.plot?.onDrag && this.plotContainer.setPointerCapture(event.pointerId);
    this.plotContainer.onpointermove = (event) => {
      if (this.plotContainer.hasPointerCapture(event.pointerId)) this.plot?.onDrag?.(event.movementX, event.movementY);
    };
  }

  /** Schedules rendering for the next animation frame. Repeated calls within one frame render once. */
  scheduleRender() {
    this.node.ariaBusy = "true";
    if (!this.isRenderScheduled) requestAnimationFrame(() => this.render());
    this.isRenderScheduled = true;
  }

  async loadTables() {
    // If a table cannot be decoded, createContent() fails and shows a warning.
    await this.analysis.loadTables(listTableNames(this.card)).catch(reportError);
    this.hasLoadedTables = true;
  }

  /** Renders the card synchronously if it is pending and its tables are loaded. Returns whether it did. */
  renderIfPending() {
    if (!this.isPending || !this.hasLoadedTables) return false;
    this.render();
    return true;
  }

  /** Marks a plot as pending if the width that is available to it has changed. */
  updateWidth() {
    if (!this.plot || this.isPending || this.node.clientWidth === this.renderedWidth) return;
    this.isPending = true;
    this.node.ariaBusy = "true";
    observeCard(this);
  }

  /** @returns {CardContent} */
  createContent() {
    try {
      return createCardContent(this.card, this.view, this.renderedWidth);
    } catch (error) {
      reportError(error);
      return { caption: "", warning: `This figure or table could not be rendered: ${error}` };
    }
  }

  async render() {
    this.isRenderScheduled = this.isPending = false;
    this.renderedWidth = this.node.clientWidth;
    const content = this.createContent();
    const { visibleControls, selectedLevels } = this.view;
    for (const control of [...this.controls.children])
      if (!visibleControls.some((visibleControl) => visibleControl === control)) control.remove();
    visibleControls.forEach((control, i) => {
      if (this.controls.children[i] !== control) this.controls.insertBefore(control, this.controls.children[i]);
    });

    const selectionText = formatLevels(
      selectedLevels,
      Object.keys(selectedLevels).filter((column) => selectedLevels[column] !== "broadband"),
    );
    const caption = joinSentences(selectionText && `${capitalize(selectionText)}.`, content.caption);
    this.caption.textContent = joinSentences(caption, content.plot?.onDrag && "Drag to rotate.");
    this.choices.textContent = describeChoices(this.view);
    this.textContainer.replaceChildren(
      ...(content.warning ? [createWarning(content.warning)] : []),
      content.table ?? "",
    );
    this.plot = content.plot;
    this.plotContainer.hidden = !content.plot;
    this.plotContainer.classList.toggle("rotatable", Boolean(content.plot?.onDrag));
    const baseName = createBaseName(listNameParts(this.card, this.view));
    const resetZoomButton = Object.assign(
      createButton("Reset zoom", () => this.scheduleRender()),
      { hidden: true },
    );
    const getTexts = () => ({
      title: this.card.title,
      subtitle: describeChoices(this.view),
      warning: content.warning,
      caption: joinSentences(
        content.caption,
        !resetZoomButton.hidden && "The axes are zoomed, so some data may lie outside them.",
      ),
    });
    const createSaveButton = (/** @type {"svg" | "png"} */ format) =>
      createButton(
        format.toUpperCase(),
        () => content.plot && downloadFigure(content.plot, getTexts(), baseName, format),
      );
    this.actions.replaceChildren(
      ...(content.plot ? [resetZoomButton, createSaveButton("svg"), createSaveButton("png")] : []),
      ...(content.table ? [createCopyButton(this.textContainer, this.caption)] : []),
    );
    if (content.plot)
      await renderPlot(this.plotContainer, content.plot, {
        onZoom: () => (resetZoomButton.hidden = false),
        onReset: () => this.scheduleRender(),
      });
    this.node.ariaBusy = String(this.isRenderScheduled);
  }
}

/**
 * Creates an element for each of `cards` for which `analysis` has results.
 * @param {Analysis} analysis @param {Card[]} cards
 */
export function createCardElements(analysis, cards) {
  return cards
    .filter(
      (card) =>
        card.requiredTables.every((tableName) => analysis.hasTable(tableName)) &&
        (card.isApplicable?.(analysis) ?? true),
    )
    .map((card) => {
      const cardElement = new CardElement(analysis, card);
      registerCard(cardElement);
      return cardElement.node;
    });
}
