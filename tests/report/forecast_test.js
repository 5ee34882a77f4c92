// Follows a synthetic forecast to the terminal summary and the report.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { findRenderingErrors, launchBrowser, openReport, renderAnalysisCard } from "./browser.js";
import { runSpikestudyOrThrow } from "./stores.js";

const directory = mkdtempSync(join(tmpdir(), "spikestudy-forecast-"));
process.on("exit", () => rmSync(directory, { recursive: true }));

const target = "<b>level</b>";
/** @param {number} time */
const computeLevel = (time) => 1000 + 10 * Math.sin(time / 2) + 3 * Math.sin(time / 7);
const lines = Array.from({ length: 240 }, (_, time) => `${computeLevel(time)},${Math.cos(time / 2)}`);
writeFileSync(join(directory, "series.csv"), [`${target},driver`, ...lines].join("\n"));
writeFileSync(join(directory, "manifest.csv"), "file,subject\nseries.csv,1\n");
const study = {
  data: { manifest: "manifest.csv", rate_hz: 1, window_s: 8 },
  cube: { box: [4, 4, 4] },
  validation: { folds: 2 },
  analyses: {
    near: { type: "regression", target, horizon_s: 2 },
    far: { type: "regression", target, horizon_s: 20, validation: { controls: false } },
  },
};
writeFileSync(join(directory, "study.json"), JSON.stringify(study));
const terminalSummary = runSpikestudyOrThrow(directory, "run", "study.json", "--workers", "1");
runSpikestudyOrThrow(directory, "report", "study.sqlite");
const browser = await launchBrowser();
const { page, errors } = await openReport(browser, join(directory, "study.html"));

await test("the terminal summary has the skill, persistence and the cause of a withheld test", () => {
  assert.match(terminalSummary, /The cube's skill minus each control's, paired by block/);
  assert.match(terminalSummary, /Tests withheld for linear, persistence .*5 blocks of 108 time points/);
});

await test("the summary and the methods describe the forecast", async () => {
  const summary = (await page.locator(".summary").textContent()) ?? "";
  assert.match(
    summary,
    /Can <b>level<\/b> be forecast 2 s ahead.*a skill of [01]\.\d\d, 95% CI .*It beats persistence/,
  );
  assert.match(summary, /The test is withheld, so this skill is not evidence of prediction/);
  const methods = await page.locator("#study-0-0 .methods").innerText();
  assert.match(methods, /forward-chaining cross-validation \(2 folds\).*jackknife over contiguous blocks of time/);
  assert.doesNotMatch(summary + methods, /R²|permut|undefined/);
});

await test("the plot has the observed values at their times, and persistence one horizon later", async () => {
  const card = await renderAnalysisCard(page, 0, "Forecasts over time");
  /** @type {{x: number[], y: number[]}[]} */
  const traces = await card.locator(".plot").evaluate((node) => JSON.parse(JSON.stringify(Reflect.get(node, "data"))));
  const [observed, persistence] = traces.filter((trace) => trace.x.length > 1);
  assert.equal(observed.x.at(-1), 239);
  observed.x.forEach((time, i) => {
    assert.ok(Math.abs(observed.y[i] - computeLevel(time)) < 0.01);
    assert.ok(Math.abs(persistence.y[i] - computeLevel(time - 2)) < 0.01);
  });
});

await test("every card renders with each of its menus", async () => {
  for (const analysisIndex of [0, 1]) {
    for (const title of ["Forecast skill", "Forecasts over time", "The cube against each control"])
      assert.deepEqual(await findRenderingErrors(await renderAnalysisCard(page, analysisIndex, title)), []);
  }
  assert.deepEqual(errors, []);
});

await browser.close();
