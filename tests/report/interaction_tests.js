// Tests zooming, saving and copying. report_test.js runs these tests.

import assert from "node:assert/strict";
import { test } from "node:test";

import { waitUntilRendered } from "./browser.js";
import {
  assertClose,
  downloadPlot,
  getTraces,
  locateAnalysis,
  locateStudy,
  page,
  queryStore,
  renderFigure,
} from "./fixture.js";

/** @import {Locator} from "playwright-core" */

/**
 * Returns the rendered range of each panel's axis.
 * @param {Locator} card @param {"x" | "y"} axisLetter @returns {Promise<string[]>}
 */
const getRanges = (card, axisLetter) =>
  card.locator(".plot").evaluate(
    (node, prefix) =>
      Object.entries(Reflect.get(node, "_fullLayout"))
        .filter(([name]) => name.startsWith(prefix))
        .map(([, axis]) => axis.range.map((/** @type {number} */ bound) => bound.toPrecision(6)).join()),
    `${axisLetter}axis`,
  );

/** Drags across a small part of the last panel. @param {Locator} card */
async function zoomLastPanel(card) {
  const panel = card.locator(".nsewdrag").last();
  await panel.scrollIntoViewIfNeeded();
  const box = await panel.boundingBox();
  assert.ok(box);
  await page.mouse.move(box.x + 0.3 * box.width, box.y + 0.4 * box.height);
  await page.mouse.down();
  await page.mouse.move(box.x + 0.6 * box.width, box.y + 0.55 * box.height, { steps: 4 });
  await page.mouse.up();
  await card.getByRole("button", { name: "Reset zoom" }).waitFor();
}

/**
 * Returns the text of each element of a saved SVG that matches `selector`.
 * @param {Locator} card @param {string} selector
 */
const getSavedTexts = async (card, selector) =>
  page.evaluate(
    ([source, cssSelector]) =>
      [...new DOMParser().parseFromString(source, "image/svg+xml").querySelectorAll(cssSelector)].map((node) =>
        [...node.childNodes].map((line) => line.textContent).join(" "),
      ),
    [(await downloadPlot(card, "SVG")).toString(), selector],
  );

/** Clicks the Copy button and returns the pasted text. @param {Locator} container */
async function copyAndPaste(container) {
  await container.getByRole("button", { name: "Copy" }).click();
  const textArea = await page.evaluateHandle(() => document.body.appendChild(document.createElement("textarea")));
  await textArea.press("Control+V");
  const text = await textArea.inputValue();
  await textArea.evaluate((node) => node.remove());
  return text;
}

await test("dragging zooms all panels that share an axis, on screen and in the saved figure", async () => {
  const card = await renderFigure("resting", "weights", "Weight histograms");
  const originalRanges = await getRanges(card, "y");
  await zoomLastPanel(card);
  for (const axisLetter of /** @type {const} */ (["x", "y"])) {
    const ranges = await getRanges(card, axisLetter);
    assert.deepEqual(ranges, Array(3).fill(ranges[0]));
  }
  assert.notDeepEqual(await getRanges(card, "y"), originalRanges);

  const ticks = await card.locator(".xtick text").allTextContents();
  assert.ok(ticks.length >= 3 && (await card.locator(".ytick").count()) >= 3, "the zoomed axes have ticks");
  for (const axis of ["x", "x2", "x3"]) assert.deepEqual(await getSavedTexts(card, `.${axis}tick text`), ticks);
  assert.match((await getSavedTexts(card, ".caption")).join(), /The axes are zoomed/);

  await card.getByRole("button", { name: "Reset zoom" }).click();
  assert.deepEqual(await getRanges(await waitUntilRendered(card), "y"), originalRanges);
  assert.doesNotMatch((await getSavedTexts(card, ".caption")).join(), /zoomed/);

  await zoomLastPanel(card);
  await card.locator(".nsewdrag").first().dblclick({ force: true, delay: 20 });
  await card.getByRole("button", { name: "Reset zoom" }).waitFor({ state: "hidden" });
  assert.deepEqual(await getRanges(await waitUntilRendered(card), "y"), originalRanges);
});

await test("the importance plot has the store's values, in descending order", async () => {
  const rows = queryStore(`SELECT importance FROM parameter_importance WHERE study = 'resting' AND analysis = 'time'
                           AND protocol = 'nested' AND repeat = 1 ORDER BY importance DESC`);
  const [bars] = await getTraces(await renderFigure("resting", "time", "Importance of the swept"));
  assertClose(
    bars.x,
    rows.map((row) => 100 * row.importance),
  );
});

await test("the progress plot shows the best score up to each trial", async () => {
  const rows = queryStore(`SELECT trial_number, 100 * max(score) OVER (ORDER BY trial_number) AS best FROM sweep
      WHERE study = 'resting' AND analysis = 'time' AND protocol = 'nested' AND repeat = 1`);
  const [, line] = await getTraces(await renderFigure("resting", "time", "Progress and cost"));
  assertClose(
    rows.map((row) => line.y[line.x.findLastIndex((/** @type {number} */ x) => x <= row.trial_number)]),
    rows.map((row) => row.best),
  );
});

await test("the panels of a sweep share the score axis and have independent parameter axes", async () => {
  const card = await renderFigure("resting", "time", "Parameter sweep");
  const [originalXRange] = await getRanges(card, "x");
  await zoomLastPanel(card);
  const [xRanges, yRanges] = [await getRanges(card, "x"), await getRanges(card, "y")];
  assert.ok(xRanges[0] === originalXRange && xRanges[1] !== originalXRange);
  assert.equal(yRanges[0], yRanges[1]);
});

await test("a copied table and a saved figure keep the data leakage warning and the caption", async () => {
  const tableCard = await renderFigure("resting", "time", "Scores");
  await tableCard.getByLabel("Protocol").selectOption({ index: 1 });
  assert.match(
    await copyAndPaste(await waitUntilRendered(tableCard)),
    /protocol has data leakage.*Method\tAccuracy.*not corrected for multiple tests/s,
  );
  await tableCard.getByLabel("Protocol").selectOption({ index: 0 });

  const plotCard = await renderFigure("resting", "time", "Confusion matrices");
  await plotCard.getByLabel("Protocol").selectOption({ index: 1 });
  assert.match((await getSavedTexts(await waitUntilRendered(plotCard), "text")).join(), /protocol has data leakage/);
  assert.match((await getSavedTexts(plotCard, "text")).join(), /The numbers are counts of test samples/);
  await plotCard.getByLabel("Protocol").selectOption({ index: 0 });

  assert.match(
    await copyAndPaste(await renderFigure("resting", "weights", "ANOVA")),
    /Band theta.*Greenhouse–Geisser/s,
  );
});

await test("the copied summary and methods keep the data leakage warning and every note", async () => {
  const summary = await copyAndPaste(locateStudy("resting").locator(".summary"));
  assert.match(summary, /It has data leakage/);
  for (const { note } of queryStore("SELECT note FROM notes WHERE study = 'resting'"))
    assert.ok(summary.includes(note), note);
  assert.match(await copyAndPaste(locateAnalysis("resting", "time").locator(".methods")), /protocol has data leakage/);
  assert.doesNotMatch(await copyAndPaste(locateAnalysis("oddball", "score").locator(".methods")), /leakage/);
});
