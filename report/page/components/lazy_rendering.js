// Renders each card when it is first needed: near the viewport, next in the tab order, or before printing.

import { expandDetails } from "page/util/dom.js";

/** @import {CardElement} from "page/components/card.js" */

/** A card is rendered when it is within this distance of the viewport, in pixels. */
const viewportMargin = 300;
/** The space for a plot or table on a printed page, in pixels before the zoom in page.css. */
const printArea = { width: 880, height: 960 };

/** @type {CardElement[]} In the order of the page. */
export const cardElements = [];

const observer = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      const cardElement = cardElements.find(({ node }) => node === target);
      cardElement?.loadTables().then(() => cardElement.renderIfPending());
    }
  },
  { rootMargin: `${viewportMargin}px` },
);

/** Renders the card once, when it is near the viewport. @param {CardElement} cardElement */
export function observeCard({ node }) {
  observer.unobserve(node);
  observer.observe(node);
}

/** @param {CardElement} cardElement */
export function registerCard(cardElement) {
  cardElements.push(cardElement);
  observeCard(cardElement);
}

/** Decompression is asynchronous, so it must be done before the Tab key or printing needs a card at once. */
export async function loadAllTables() {
  for (const cardElement of cardElements) await cardElement.loadTables();
}

/** Renders the first pending card near the viewport, and returns whether there was one. */
export function renderNextVisibleCard() {
  const visibleCard = cardElements.find(({ node, isPending }) => {
    const { top, bottom } = node.getBoundingClientRect();
    return isPending && bottom >= -viewportMargin && top <= innerHeight + viewportMargin;
  });
  return visibleCard?.renderIfPending() ?? false;
}

/** Renders the cards up to the first one that can take the focus. @param {KeyboardEvent} event */
function renderNextTabStop(event) {
  const { key, shiftKey: isBackward, target } = event;
  // If no element has the focus, it moves to the start of the page or to a part that is visible, and so is rendered.
  if (key !== "Tab" || !(target instanceof Element) || target === document.body) return;
  const direction = isBackward ? Node.DOCUMENT_POSITION_PRECEDING : Node.DOCUMENT_POSITION_FOLLOWING;
  const candidates = cardElements.filter(
    ({ node }) => !node.contains(target) && target.compareDocumentPosition(node) & direction,
  );
  for (const cardElement of isBackward ? candidates.reverse() : candidates) {
    if (cardElement.isPending && !cardElement.renderIfPending()) return event.preventDefault();
    if (cardElement.node.querySelector("button, select")) return;
  }
}

function preparePrint() {
  for (const cardElement of cardElements) cardElement.renderIfPending();
  document.querySelectorAll(".summary").forEach(expandDetails);
  const nodes = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("figure :is(.plot, .table)")]);
  const sizes = nodes.map((node) => {
    const content = /** @type {HTMLElement | null} */ (node.querySelector("table, .svg-container, img"));
    return { width: content?.offsetWidth ?? 0, height: content?.offsetHeight ?? 0 };
  });
  nodes.forEach((node, i) => {
    const { width, height } = sizes[i];
    const isTable = node.classList.contains("table");
    const zoom = Math.min(1, printArea.width / width, isTable ? 1 : printArea.height / height);
    node.style.setProperty("--print-zoom", `${zoom}`);
    node.classList.toggle("multipage", isTable && height > printArea.height / 2);
  });
}

addEventListener("keydown", renderNextTabStop);
addEventListener("beforeprint", preparePrint);
addEventListener("resize", () => {
  if (!matchMedia("print").matches) for (const cardElement of cardElements) cardElement.updateWidth();
});
