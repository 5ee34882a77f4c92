// Opens reports in the Chromium that is on PATH, or at the path in the environment variable CHROMIUM.

import { execSync } from "node:child_process";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

/** @import {Browser, Locator, Page} from "playwright-core" */

// CMake passes the build's package directory in NODE_PATH, which `require` searches but `import` does not.
/** @type {import("playwright-core")} */
const { chromium } = createRequire(import.meta.url)("playwright-core");

export function launchBrowser() {
  const findChromium = () =>
    execSync("command -v chromium || command -v chromium-browser", { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? findChromium(), args: ["--disable-gpu"] });
}

/**
 * Opens `file`. The returned `errors` collects console errors and warnings, exceptions, dialogs and requests for any
 * other resource.
 * @param {Browser} browser @param {string} file
 */
export async function openReport(browser, file) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, offline: true });
  page.setDefaultTimeout(120_000);
  const url = pathToFileURL(file).href;
  /** @type {string[]} */
  const errors = [];
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.stack ?? error.message));
  page.on("dialog", (dialog) => errors.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on(
    "request",
    (request) =>
      request.url().split("#")[0] === url || /^(blob|data):/.test(request.url()) || errors.push(request.url()),
  );
  await page.goto(url);
  await page.waitForSelector("main[aria-busy=false]");
  return { page, errors };
}

/** Scrolls to a figure and waits until it is rendered. @param {Locator} figure */
export async function waitUntilRendered(figure) {
  await figure.evaluate(async (node) => {
    node.scrollIntoView();
    while (node.ariaBusy !== "false") await new Promise(requestAnimationFrame);
  });
  return figure;
}

/**
 * Scrolls to the card with `title` in an analysis of the first study, and waits until it is rendered.
 * @param {Page} page @param {number} analysisIndex @param {string} title
 */
export const renderAnalysisCard = (page, analysisIndex, title) =>
  waitUntilRendered(
    page.locator(`#study-0-${analysisIndex} figure`, { has: page.getByRole("heading", { name: title }) }),
  );

/**
 * Renders `figure`, then selects the last option of each drop-down list in turn. Returns the errors in all renders.
 * @param {Locator} figure
 */
export const findRenderingErrors = async (figure) =>
  (await waitUntilRendered(figure)).evaluate(async (node) => {
    /** @type {string[]} */
    const errors = [];
    const checkContent = () => {
      const text = /** @type {HTMLElement} */ (node).innerText;
      if (/undefined|NaN|Infinity|\[object|could not be rendered/.test(text)) errors.push(text);
      if (!node.querySelector(".plot:not([hidden]) svg, tbody td, .warning")) errors.push(`empty: ${text}`);
    };
    checkContent();
    for (let i = 0; i < node.querySelectorAll("select").length; ++i) {
      const selectElement = node.querySelectorAll("select")[i];
      const previousHtml = node.innerHTML;
      selectElement.selectedIndex = selectElement.length - 1;
      selectElement.dispatchEvent(new Event("change"));
      while (node.ariaBusy !== "false") await new Promise(requestAnimationFrame);
      if (node.innerHTML === previousHtml) errors.push(`the drop-down list ${selectElement.ariaLabel} has no effect`);
      checkContent();
    }
    return errors;
  });
