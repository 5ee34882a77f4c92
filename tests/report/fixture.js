// The store, its report in a browser, and the locators that all tests share.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { waitUntilRendered, launchBrowser, openReport } from "./browser.js";
import { createStore, runSpikestudy, runSpikestudyOrThrow } from "./stores.js";

/** @import {Locator} from "playwright-core" */

export const outputDirectory = mkdtempSync(join(tmpdir(), "spikestudy-report-"));
process.on("exit", () => rmSync(outputDirectory, { recursive: true }));
createStore(outputDirectory);
for (const datasetName of ["resting", "oddball", "fmri"])
  rmSync(join(outputDirectory, datasetName), { recursive: true });
export const { stderr } = runSpikestudy(outputDirectory, "report", "all.sqlite");
export const browser = await launchBrowser();
export const { page, errors: pageErrors } = await openReport(browser, join(outputDirectory, "all.html"));

/** @param {string} sql @returns {Record<string, any>[]} */
export const queryStore = (sql) =>
  JSON.parse(runSpikestudyOrThrow(outputDirectory, "query", "all.sqlite", sql, "--format", "json"));

/**
 * @param {Locator} parent @param {string} tag @param {string} headingPrefix The start of the element's first heading.
 */
export const locateByHeading = (parent, tag, headingPrefix) =>
  parent.locator(`xpath=.//${tag}[starts-with(string((.//h1|.//h2|.//h3)[1]), "${headingPrefix}")]`);
/** @param {string} studyName */
export const locateStudy = (studyName) => locateByHeading(page.locator("main"), "article", studyName);
/** @param {string} studyName @param {string} analysisName */
export const locateAnalysis = (studyName, analysisName) =>
  locateByHeading(locateStudy(studyName), "section", `${analysisName} (`);
/** @param {string} studyName @param {string} analysisName @param {string} title */
export const renderFigure = (studyName, analysisName, title) =>
  waitUntilRendered(locateByHeading(locateAnalysis(studyName, analysisName), "figure", title));

/** Returns the traces that were passed to plotly.js. @param {Locator} card @returns {Promise<Record<string, any>[]>} */
export const getTraces = (card) =>
  card.locator(".plot").evaluate((node) => JSON.parse(JSON.stringify(Reflect.get(node, "data"))));

/** Returns the upper limit of the colorbar. @param {Locator} card @returns {Promise<number>} */
export const getColorbarMaximum = async (card) =>
  (await getTraces(card)).find((trace) => trace.marker?.showscale)?.marker.cmax;

/** @param {Locator} card */
export const getAnnotations = (card) => card.locator(".annotation-text").allTextContents();

/** @param {Locator} card @param {string} format */
export async function downloadPlot(card, format) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    card.getByRole("button", { name: format }).click(),
  ]);
  return readFileSync(await download.path());
}

/** @param {number[]} actual @param {number[]} expected */
export function assertClose(actual, expected) {
  assert.equal(actual.length, expected.length);
  assert.ok(actual.length > 0);
  actual.forEach((value, i) => assert.ok(Math.abs(value - expected[i]) < 1e-5, `${value} is not ${expected[i]}`));
}
