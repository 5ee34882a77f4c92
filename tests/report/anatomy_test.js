// Compares the report's covariates, permutation tests, atlas regions and ERP figures with the store's tables.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { createAnatomyStore, regionSuffixWithMarkup } from "./anatomy_store.js";
import { findRenderingErrors, launchBrowser, openReport, waitUntilRendered } from "./browser.js";
import { runSpikestudyOrThrow } from "./stores.js";

/** @import {Locator} from "playwright-core" */
/** @typedef {Record<string, any>} Row */

const directory = mkdtempSync(join(tmpdir(), "spikestudy-anatomy-"));
process.on("exit", () => rmSync(directory, { recursive: true }));
createAnatomyStore(directory);
runSpikestudyOrThrow(directory, "report", "anatomy.sqlite");
const browser = await launchBrowser();
const { page, errors } = await openReport(browser, join(directory, "anatomy.html"));

/** @param {string} sql @returns {Row[]} */
function queryRows(sql) {
  const rows = JSON.parse(runSpikestudyOrThrow(directory, "query", "anatomy.sqlite", sql, "--format", "json"));
  assert.ok(rows.length > 0, `no rows for ${sql}`);
  return rows;
}

/** @param {string} analysisName */
const locateAnalysis = (analysisName) =>
  page.locator("section.analysis", { has: page.locator("h2", { hasText: `${analysisName} (` }) });

/** @param {string} analysisName @param {string} title @param {Record<string, string>} selections By menu label. */
async function renderCard(analysisName, title, selections = {}) {
  const card = locateAnalysis(analysisName).locator("figure", { has: page.locator(`h3:text-is("${title}")`) });
  for (const [label, option] of Object.entries(selections))
    await (await waitUntilRendered(card)).getByLabel(label, { exact: true }).selectOption(option);
  return waitUntilRendered(card);
}

/** @param {Locator} card @returns {Promise<{data: Row[], layout: Row}>} */
const getPlot = (card) =>
  card
    .locator(".plot")
    .evaluate((node) =>
      JSON.parse(JSON.stringify({ data: Reflect.get(node, "data"), layout: Reflect.get(node, "layout") })),
    );

/** @param {Locator} card */
const getCaption = (card) => card.locator("figcaption").innerText();
/** @param {Locator} card */
const getTableRows = async (card) => (await card.locator("tbody tr").allInnerTexts()).map((line) => line.split("\t"));
/** @param {string} analysisName */
const getMethodsText = (analysisName) => locateAnalysis(analysisName).locator(".methods > div").innerText();
const summaryText = (await page.locator(".summary").allTextContents()).join(" ");

/** @param {number[]} actual @param {number[]} expected */
function assertClose(actual, expected, tolerance = 1e-3) {
  assert.equal(actual.length, expected.length);
  actual.forEach((value, i) => assert.ok(Math.abs(value - expected[i]) < tolerance, `${value} is not ${expected[i]}`));
}

/** @param {number} value */
const formatInteger = (value) => value.toFixed().replace(/^-0$/, "0").replace("-", "−");

await test("with covariates, the site means are adjusted, and the tables and the methods name the ANCOVA", async () => {
  const rows = queryRows(`SELECT * FROM site_means WHERE analysis = 'adjusted' AND measure = 'adjusted_weight'
                          AND "group" = 'experimental' AND time = 'T1'`);
  const card = await renderCard("adjusted", "Weights by site");
  const { y, error_y: errorBars } = (await getPlot(card)).data.find((trace) => trace.error_y) ?? {};
  assertClose(
    y,
    rows.map((row) => row.adjusted_mean),
    1e-9,
  );
  assertClose(
    errorBars.array,
    rows.map((row) => row.adjusted_ci95_high - row.adjusted_mean),
    1e-9,
  );
  assert.match(await getCaption(card), /estimated at the mean of the covariate age/);
  assert.match(await (await renderCard("adjusted", "ANCOVA")).innerText(), /\nAge × Time\t.*covariate age, centred/s);
  assert.match(
    await getCaption(await renderCard("adjusted", "Pairwise comparisons")),
    /adjusted for the covariate age/,
  );
  assert.match(await getMethodsText("adjusted"), /an ANCOVA.*type III.*afex.*covariate age, centred/);
  assert.doesNotMatch(await locateAnalysis("split").locator(".methods > div").innerText(), /ANCOVA|covariate/);
});

await test("the summary warns if the covariates alone predict the target", async () => {
  const [score] = queryRows("SELECT balanced_accuracy FROM scores WHERE method = 'covariates'");
  const warning = await page.locator(".summary .warning", { hasText: "covariate age alone" }).textContent();
  assert.ok(warning?.includes(`accuracy of ${(100 * score.balanced_accuracy).toFixed(1)}%`));
  assert.match(warning ?? "", /the cube may be decoding age rather than group/);
});

await test("the scalp maps of the tests have each channel's t, and mark the significant channels", async () => {
  const card = await renderCard("adjusted", "Channel-wise tests", { Measure: "mean amplitude" });
  const { data } = await getPlot(card);
  const condition = "analysis = 'adjusted' AND measure = 'mean_amplitude'";
  let markCount = 0;
  queryRows(`SELECT effect FROM channel_effects WHERE ${condition}`).forEach(({ effect }, panelIndex) => {
    const tests = queryRows(`SELECT * FROM channel_tests WHERE ${condition} AND effect = '${effect}' ORDER BY F DESC`);
    const traces = data.filter((trace) => trace.xaxis === `x${panelIndex > 0 ? panelIndex + 1 : ""}`);
    const electrodes = traces.find((trace) => trace.hovertext) ?? {};
    assertClose(
      electrodes.marker.color,
      tests.map((row) => Math.sign(row.estimate) * Math.sqrt(row.F)),
    );
    for (const [name, column] of [
      ["In a significant cluster", "p_cluster"],
      ["Significant individually", "p_max"],
    ]) {
      const expectedX = tests.flatMap((row, i) =>
        row[column] !== null && row[column] <= 0.05 ? [electrodes.x[i]] : [],
      );
      assert.deepEqual(traces.find((trace) => trace.name === name)?.x, expectedX);
      markCount += expectedX.length;
    }
  });
  assert.ok(markCount > 0);
});

await test("the table and the summary give a cluster's size, peak and direction", async () => {
  const [cluster] = queryRows(`SELECT * FROM channel_clusters WHERE analysis = 'adjusted' AND effect = 'time'
                               AND measure = 'weight' AND p_cluster <= 0.05 ORDER BY mass DESC`);
  const cells = (await getTableRows(await renderCard("adjusted", "Clusters"))).find(
    ([effect]) => effect === "Time: T3 − T1",
  );
  assert.deepEqual(
    [cells?.[1], ...(cells?.slice(3, 6) ?? [])],
    [cluster.peak_channel, cluster.sign > 0 ? "positive" : "negative", `${cluster.channels}`, cluster.mass.toFixed(1)],
  );
  const expectedText =
    `Time, weight: ${cluster.sign > 0 ? "higher" : "lower"} for T3 than for T1 in a cluster of ` +
    `${cluster.channels} channels with its peak at ${cluster.peak_channel} (`;
  assert.ok(summaryText.includes(expectedText), summaryText);
  assert.match(summaryText, /The cluster test (remains|is not) significant after Bonferroni correction for \d+ tests/);
  assert.match(summaryText, /A cluster's p does not make each of its channels significant/);
});

await test("the figure and the table of a route have each of its edges", async () => {
  const edges = queryRows(`SELECT * FROM routes WHERE channel = 'O1' AND "group" = 'experimental' AND time = 'T1'`);
  const { layout } = await getPlot(await renderCard("adjusted", "Information routes", { Channel: "O1" }));
  const paths = layout.shapes.filter((/** @type {Row} */ shape) => shape.xref === "x" && shape.line.width === 1.5);
  assert.equal(
    paths
      .map((/** @type {Row} */ shape) => shape.path)
      .join("")
      .split("L").length - 1,
    edges.length,
  );
  const rows = await getTableRows(await renderCard("adjusted", "Edges of the information routes", { Channel: "O1" }));
  assert.deepEqual(
    rows.map((cells) => cells.slice(0, 4)),
    edges.slice(0, 500).map((edge) => [edge.depth, edge.pre ?? "O1", edge.post, edge.post_region ?? ""].map(String)),
  );
});

await test("significant and selected voxels are listed with their regions and atlas coordinates", async () => {
  /** @param {Row} row */
  const formatVoxel = (row) => [
    row.channel,
    row.region || "unlabelled",
    ...[row.atlas_x, row.atlas_y, row.atlas_z].map(formatInteger),
  ];
  const significantVoxels =
    queryRows(`SELECT r.* FROM channel_tests JOIN channel_regions r USING (study, analysis, channel)
                                       WHERE measure = 'mean_amplitude' AND p_max <= 0.05 ORDER BY F DESC`);
  const selections = { Measure: "mean amplitude" };
  const rows = await getTableRows(await renderCard("weights", "Significant voxels", selections));
  assert.deepEqual(rows.map((cells) => cells.slice(1, 6)).sort(), significantVoxels.map(formatVoxel).sort());
  const { data } = await getPlot(await renderCard("weights", "Voxel-wise tests", selections));
  const [leftView, backView] = data.filter((trace) => trace.name === "Significant individually" && trace.hovertext);
  assert.deepEqual(
    leftView.hovertext.map((/** @type {string} */ text) => text.split(" ")[0]).sort(),
    significantVoxels.map((row) => row.channel).sort(),
  );
  assert.match(leftView.hovertext.join(), /\(Caudate_&lt;b&gt;R&lt;\/b&gt;\)/);
  assert.ok(
    significantVoxels.every((row) => row.atlas_y >= 0) && Math.max(...leftView.x) < 0,
    "anterior is at the left",
  );
  assert.ok(Math.max(...backView.x) > 10 && Math.min(...backView.x) > -2, "the right hemisphere is at the right");

  const selectedVoxels = queryRows(`SELECT * FROM channel_regions WHERE analysis = 'selection'
                                    AND channel IN (SELECT channel FROM selected_channels)`);
  const card = await renderCard("selection", "Selected voxels");
  assert.deepEqual(
    (await getTableRows(card)).map((cells) => cells.slice(0, 5)).sort(),
    selectedVoxels.map(formatVoxel).sort(),
  );
  assert.match(await getCaption(card), /are MNI coordinates/);
});

await test("regions are ranked by F, have their adjusted means, and keep their names as text", async () => {
  const condition = "analysis = 'adjusted' AND measure = 'weight_change'";
  const [{ effect: rankingEffect }] = queryRows(`SELECT effect FROM region_effects WHERE ${condition}
                                                 AND effect LIKE 'group%' ORDER BY p_max`);
  const tests = queryRows(`SELECT * FROM region_tests WHERE ${condition} AND effect = '${rankingEffect}'
                           AND F IS NOT NULL ORDER BY F DESC`);
  const card = await renderCard("adjusted", "Weights by region", { Compare: "group" });
  const labels = (await card.locator(".ytick").allTextContents()).filter(Boolean);
  assert.deepEqual(
    labels.reverse(),
    tests.slice(0, 15).map((row) => (row.p_max <= 0.05 ? "* " : "") + row.region),
  );
  assert.ok(labels.some((label) => label.endsWith(regionSuffixWithMarkup)));
  const [mean] = queryRows(`SELECT adjusted_mean FROM region_means WHERE ${condition} AND "group" = 'experimental'
                            AND time = 'T1' AND region = '${tests[0].region}'`);
  const { x, y } = (await getPlot(card)).data.find((trace) => trace.error_x) ?? {};
  assertClose([x[y.indexOf(Math.max(...y))]], [mean.adjusted_mean], 1e-6);
});

await test("significant regions are listed, and the summary gives their direction", async () => {
  const tests = queryRows("SELECT * FROM region_tests WHERE analysis = 'weights' AND p_max <= 0.05 ORDER BY F DESC");
  const rows = await getTableRows(await renderCard("weights", "Significant regions"));
  assert.deepEqual(
    rows.map(([, region]) => region),
    tests.map((row) => row.region),
  );
  const direction = tests[0].estimate > 0 ? "higher" : "lower";
  assert.ok(summaryText.includes(`${direction} for sentence than for picture in ${tests[0].region}`), summaryText);
});

await test("connections are counted by pair of regions", async () => {
  const [[group, time, preRegion, postRegion, count]] = await getTableRows(
    await renderCard("adjusted", "Connections by region"),
  );
  const pairs = queryRows(`SELECT coalesce(nullif(pre_region, ''), 'unlabelled') AS source,
                           coalesce(nullif(post_region, ''), 'unlabelled') AS target, count(*) AS count FROM connections
                           WHERE analysis = 'adjusted' AND "group" = '${group}' AND time = '${time}' GROUP BY 1, 2`);
  const pair = pairs.find((row) => row.source === preRegion && row.target === postRegion);
  assert.equal(count, `${pair?.count} of 50`);
});

await test("the methods and the captions name swarm selection", async () => {
  assert.match(
    await getMethodsText("selection"),
    /10 voxels with the best joint fitness.*8 particles; 30 iterations.*Kennedy, J\./s,
  );
  const card = await renderCard("selection", "Selected voxels");
  assert.match(await card.innerText(), /selected by particle swarm optimisation/);
});

await test("the methods cite the permutation tests and the conversion of coordinates, with references", async () => {
  const [text, references] = (await getMethodsText("adjusted")).split("References");
  assert.match(text, /Nichols & Holmes, 2002.*Maris & Oostenveld, 2007.*Delaunay.*aal\.nii\.gz, in MNI.*icbm2tal/s);
  assert.deepEqual(references.match(/^\w+(?=,)/gm), ["Freedman", "Kasabov", "Lancaster", "Maris", "Nichols"]);
  assert.match(await getMethodsText("weights"), /voxels .* were joined if they shared a face/);
});

await test("only figures of scalp recordings say that the cube gives no source estimate", async () => {
  for (const title of ["Weights by region", "Significant regions", "Connections by region", "Changes in connections"])
    assert.match(await getCaption(await renderCard("adjusted", title)), /not a source estimate/);
  assert.match(
    await (await renderCard("adjusted", "Changes in connections")).locator(".plot").innerText(),
    /not source estimates/,
  );
  for (const title of ["Weights by region", "Voxel-wise tests"])
    assert.doesNotMatch(await (await renderCard("weights", title)).innerText(), /source estimate/);
});

await test("waveforms and difference waves have the store's confidence bands", async () => {
  for (const [title, tableName, time] of [
    ["Grand-average waveforms", "waveforms", "T1"],
    ["Difference waves", "difference_waves", "T3 - T1"],
  ]) {
    const rows = queryRows(`SELECT * FROM ${tableName} WHERE analysis = 'adjusted' AND channel = 'Cz'
                            AND "group" = 'experimental' AND time = '${time}'`);
    const card = await renderCard("adjusted", title);
    const { data, layout } = await getPlot(card);
    assertClose(
      data[1].y,
      rows.map((row) => row.amplitude),
    );
    const bandY = layout.shapes[0].path.match(/(?<=,)[^LZ]+/g).map(Number);
    assertClose(bandY, [...rows.map((row) => row.ci95_low), ...rows.map((row) => row.ci95_high).reverse()]);
    assert.match(await getCaption(card), /pointwise 95% confidence intervals across subjects \(n = 6/);
  }
  assert.match(await getCaption(await renderCard("adjusted", "Difference waves", { Compare: "group" })), /Welch/);
});

await test("voltage maps show conditions and differences at the chosen latency, on one symmetric scale", async () => {
  const card = await renderCard("split", "Voltage maps");
  for (const latencyMs of [300, -200]) {
    if (latencyMs < 0) await card.getByRole("slider", { name: "Latency 1" }).fill("0");
    const maps = (await getPlot(await waitUntilRendered(card))).data.filter((trace) => trace.hovertext);
    const condition = `analysis = 'split' AND "group" = 'experimental' AND round(time_ms) = ${latencyMs}`;
    const amplitudes = [
      ...queryRows(`SELECT amplitude FROM waveforms WHERE ${condition}`),
      ...queryRows(`SELECT amplitude FROM difference_waves WHERE ${condition} AND time LIKE '% - T1'`),
    ].map((row) => row.amplitude);
    assertClose(
      maps.flatMap((trace) => trace.marker.color),
      amplitudes,
    );
    const maxMagnitude = Math.max(...amplitudes.map(Math.abs));
    for (const { marker } of maps) assertClose([marker.cmin, marker.cmax], [-maxMagnitude, maxMagnitude]);
  }
  assert.match(await getCaption(card), /chosen after inspecting the data/);
});

await test("without latencies_ms, voltage maps include the largest peak of the global field power", async () => {
  const [peak] = queryRows(`SELECT round(time_ms) AS latency FROM (SELECT time_ms, avg(amplitude) AS mean FROM waveforms
                            WHERE analysis = 'adjusted' AND time_ms > 0 GROUP BY time_ms, channel)
                            GROUP BY time_ms ORDER BY avg(mean * mean) - avg(mean) * avg(mean) DESC LIMIT 1`);
  const card = await renderCard("adjusted", "Voltage maps");
  assert.ok((await card.locator("output").allInnerTexts()).includes(`${peak.latency} ms`));
});

await test("an interpolated map has each electrode's value at its position", async () => {
  const [map, electrodes] = (await getPlot(await renderCard("adjusted", "Voltage maps"))).data;
  /** @param {number} coordinate */
  const getGridIndex = (coordinate) => Math.round((coordinate - map.x[0]) / (map.x[1] - map.x[0]));
  /** @type {number[]} */
  const values = electrodes.marker.color;
  assertClose(
    values.map((_, i) => map.z[getGridIndex(electrodes.y[i])][getGridIndex(electrodes.x[i])]),
    values,
    // The nearest grid point is up to half a grid cell from the electrode.
    0.1 * (Math.max(...values) - Math.min(...values)),
  );
});

await test("the view from above separates the hemispheres", async () => {
  const { layout } = await getPlot(await renderCard("adjusted", "Strongest connections", { View: "from above" }));
  /** @param {string} text */
  const findLabel = (text) => layout.annotations.find((/** @type {Row} */ annotation) => annotation.text === text);
  assert.ok(findLabel("L").x < 0 && findLabel("R").x > 0 && findLabel("A").y > 0 && findLabel("Viewed from above"));
});

await test("a short last frame of spike activity is merged, and does not set the color scale", async () => {
  const frames = queryRows("SELECT DISTINCT from_ms, to_ms FROM cube_activity WHERE analysis = 'adjusted'");
  const [previousFrame, lastFrame] = frames.slice(-2);
  assertClose([lastFrame.to_ms - lastFrame.from_ms], [10]);
  const card = await renderCard("adjusted", "Spike activity over time");
  const { data, layout } = await getPlot(card);
  assert.ok(
    data.find((trace) => trace.marker?.showscale)?.marker.cmax <= 1000 / 40,
    "at most one spike per 40 ms frame",
  );
  const coloredShapes = layout.shapes.filter((/** @type {Row} */ shape) => shape.path?.includes("Q"));
  assert.equal(new Set(coloredShapes.map((/** @type {Row} */ shape) => shape.xref)).size, 4);
  await card.getByRole("slider", { name: "Time" }).press("End");
  assert.ok(
    (await getCaption(await waitUntilRendered(card))).includes(
      `from ${Math.round(previousFrame.from_ms)} to ${Math.round(lastFrame.to_ms)} ms`,
    ),
  );
});

await test("the cards of tests, regions and ERPs render with each of their menus, and the text has no missing values", async () => {
  await page.reload();
  await page.waitForSelector("main[aria-busy=false]");
  const titles = /wise tests|Clusters|Significant|region|Difference waves|Voltage/;
  for (const card of await page.locator("figure", { has: page.locator("h3", { hasText: titles }) }).all())
    assert.deepEqual(await findRenderingErrors(card), []);
  for (const text of [summaryText, ...(await page.locator(".methods > div").allInnerTexts())])
    assert.doesNotMatch(text, /undefined|NaN|Infinity|null|false|\[object/);
  assert.deepEqual(errors, []);
});

await browser.close();
