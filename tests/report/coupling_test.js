// Follows a planted coupling from `synth` and `init` to the terminal summary, `export` and the report.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { findRenderingErrors, launchBrowser, openReport, renderAnalysisCard } from "./browser.js";
import { runSpikestudyOrThrow } from "./stores.js";

const directory = mkdtempSync(join(tmpdir(), "spikestudy-coupling-"));
process.on("exit", () => rmSync(directory, { recursive: true }));
/** @param {string} commandLine */
const runCommand = (commandLine) => runSpikestudyOrThrow(directory, ...commandLine.split(" "));

runCommand("synth data --effects coupling --effect-size 0.8 --people 4 --seconds 10 --rate-hz 100");
const siteWithMarkup = "<b>front</b>";
const analysis = { type: "connectivity", within: ["time"], coupling: true, group_models: false };
const study = {
  data: { manifest: "data/manifest.csv", window_s: 1, channels: ["F3", "F4", "P3", "P4", "Cz"] },
  cube: { box: [6, 7, 5] },
  bands: ["alpha"],
  analyses: {
    planted: { ...analysis, between: ["group"], sites: { [siteWithMarkup]: ["F3", "F4"], back: ["P3", "P4"] } },
    silent: { ...analysis, split_by: ["group"], cube: { threshold: 90 } },
  },
};
writeFileSync(join(directory, "study.json"), JSON.stringify(study));
const terminalSummary = runCommand("run study.json --workers 1");
runCommand("report study.sqlite");
const browser = await launchBrowser();
const { page, errors } = await openReport(browser, join(directory, "study.html"));

await test("init enables coupling for EEG", () => {
  runCommand("init data --output proposed");
  assert.match(readFileSync(join(directory, "proposed/study.json"), "utf8"), /"coupling": true/);
});

await test("the terminal summary names the planted pair and the withheld effects", () => {
  assert.match(terminalSummary, /alpha +time +T2 - T1 +F3 +P4 /);
  assert.match(terminalSummary, /direction: 6 of 6 effects are withheld/);
});

await test("export has both orders of each pair", () => {
  const [header, ...rows] = runCommand("export study.sqlite channel_coupling --analysis planted").trim().split(/\r?\n/);
  assert.match(header, /subject,group,time,band,source,target,strength,direction,coherence,imaginary_coherency$/);
  assert.equal(rows.length, 12 * 2 * 5 * 4);
});

await test("the summary and the methods describe the coupling", async () => {
  const summary = await page.locator(".summary").textContent();
  assert.match(summary ?? "", /Time, band alpha: .* leads .* more in the contrast T2 − T1, F\(1, 9\)/);
  assert.match(summary ?? "", /tests of coupling are withheld for direction and strength: 4 of 4 subjects/);
  assert.match(
    await page.locator("#study-0-0 .methods").innerText(),
    /200 steps per second for 8–12 Hz.*2047 sign flips/,
  );
});

await test("the marked arrow points from the leading channel, with the store's mean", async () => {
  const card = await renderAnalysisCard(page, 0, "Directed network of channels");
  /** @type {Record<string, any>[]} */
  const traces = await card.locator(".plot").evaluate((node) => JSON.parse(JSON.stringify(Reflect.get(node, "data"))));
  const [arrow, ...otherArrows] = traces.filter((trace) => trace.xaxis === "x2" && trace.line?.color === "#d55e00");
  assert.equal(otherArrows.length, 0);
  const query = `SELECT avg(direction) AS mean FROM channel_coupling
                 WHERE analysis = 'planted' AND time = 'T2' AND source = 'F3' AND target = 'P4'`;
  const [{ mean }] = JSON.parse(runSpikestudyOrThrow(directory, "query", "study.sqlite", query, "--format", "json"));
  assert.equal(arrow.hovertext, `F3 → P4: ${mean.toPrecision(3)}`);
  assert.ok(arrow.x[0] < 0 && arrow.y[0] > 0 && arrow.x[2] > 0 && arrow.y[2] < 0, "from left front to right back");
  assert.ok(arrow.marker.size[0] === 0 && arrow.marker.size[2] > 0, "the arrowhead is at the target");
});

await test("site names stay text", async () => {
  const card = await renderAnalysisCard(page, 0, "Directed network of sites");
  assert.ok((await card.locator(".textpoint").allTextContents()).includes(siteWithMarkup));
});

await test("a network of degenerate models has a warning", async () => {
  const card = await renderAnalysisCard(page, 1, "Directed network of channels");
  assert.match(await card.locator(".warning").innerText(), /8 degenerate models.*Tests of Time are withheld/);
});

await test("every card renders with each of its menus", async () => {
  for (const analysisIndex of [0, 1]) {
    for (const title of ["Directed network of channels", "Directed network of sites", "Tests of coupling"])
      assert.deepEqual(await findRenderingErrors(await renderAnalysisCard(page, analysisIndex, title)), []);
  }
  assert.deepEqual(errors, []);
});

await browser.close();
