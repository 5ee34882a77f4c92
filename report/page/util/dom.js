/** @typedef {Node | string} Content A string is always inserted as text, never parsed as HTML. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {Content[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function createElement(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** @param {string} label @param {() => unknown} onClick */
export const createButton = (label, onClick) => createElement("button", { type: "button", onclick: onClick }, label);

/**
 * Creates a button that copies the range from `firstElement` to `lastElement` as rich text, so that a word processor
 * receives a formatted table.
 * @param {HTMLElement} firstElement @param {HTMLElement} lastElement
 */
export const createCopyButton = (firstElement, lastElement = firstElement) =>
  createButton("Copy", () => {
    expandDetails(firstElement);
    getSelection()?.setBaseAndExtent(firstElement, 0, lastElement, lastElement.childNodes.length);
    document.execCommand("copy");
  });

/**
 * Opens all `details` elements in `node`, because browsers neither copy nor print collapsed content.
 * @param {Element} node
 */
export function expandDetails(node) {
  for (const details of node.querySelectorAll("details")) details.open = true;
}

/** @param {string} text */
export const createWarning = (text) => createElement("p", { className: "warning" }, text);
