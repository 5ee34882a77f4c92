// Restores the scroll position. The browser cannot, because the page is built by script, and because cards change their
// height when they are rendered. A position is therefore stored as an element and its offset from the viewport's top.

import { renderNextVisibleCard } from "page/components/lazy_rendering.js";

const saveDelayMs = 100;

function savePosition() {
  const anchors = [...document.querySelectorAll("article, .analysis, .analysis h3[id]")];
  const getDistance = (/** @type {Element} */ node) => Math.abs(node.getBoundingClientRect().top);
  const anchor = anchors.reduce((nearest, node) => (getDistance(node) < getDistance(nearest) ? node : nearest));
  history.replaceState({ id: anchor.id, offset: anchor.getBoundingClientRect().top }, "");
}

/** Scrolls to the position of the current history entry, or else to the URL's fragment. */
function restorePosition() {
  /** @type {{id: string, offset?: number}} */
  const { id, offset } = history.state ?? { id: location.hash.slice(1) };
  const anchor = document.getElementById(id);
  if (!anchor) return;
  do {
    if (offset === undefined) anchor.scrollIntoView();
    else scrollBy(0, anchor.getBoundingClientRect().top - offset);
  } while (renderNextVisibleCard());
}

/** Restores the position now and after each navigation within the page. The cards' tables must be loaded. */
export function trackScrollPosition() {
  history.scrollRestoration = "manual";
  restorePosition();
  let timer = 0;
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = window.setTimeout(savePosition, saveDelayMs);
  });
  addEventListener("popstate", restorePosition);
}
