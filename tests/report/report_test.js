import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { waitUntilRendered, findRenderingErrors } from "./browser.js";
import {
  locateAnalysis,
  getAnnotations,
  assertClose,
  browser,
  renderFigure,
  outputDirectory,
  page,
  pageErrors,
  queryStore,
  downloadPlot,
  getColorbarMaximum,
  stderr,
  locateStudy,
  getTraces,
} from "./fixture.js";
import { groupWithMarkup, subjectWithMarkup, boxNeuronCount, runSpikestudy, runSpikestudyOrThrow } from "./stores.js";

await test("figures are not rendered until they are scrolled into view", async () => {
  assert.equal(await page.locator("figure").last().getAttribute("aria-busy"), "true");
});

await test("the ANOVA table has the store's corrected test", async () => {
  const [row] = queryStore(`SELECT * FROM anova WHERE study = 'resting' AND analysis = 'weights' AND band = 'theta'
                       AND measure = 'adjusted_weight' AND effect = 'time:site'`);
  const card = await renderFigure("resting", "weights", "ANOVA");
  const cells = await card
    .locator("tr", { hasText: /^Time × Site/ })
    .locator("td")
    .allInnerTexts();
  const p = row.gg_p < 0.001 ? "< .001" : row.gg_p.toFixed(3).slice(1);
  assert.deepEqual(cells.slice(1, 5), [row.gg_df1.toFixed(2), row.gg_df2.toFixed(2), row.F.toFixed(2), p]);
});

await test("the site plot has the store's means, intervals and subject values", async () => {
  const condition = `study = 'resting' AND analysis = 'weights' AND band = 'theta' AND "group" = 'ND' AND time = 'T1'`;
  const means = queryStore(`SELECT * FROM site_means WHERE ${condition} AND measure = 'adjusted_weight'`);
  const subjectMeans = queryStore(
    `SELECT avg(adjusted_weight) AS y FROM site_weights WHERE ${condition} GROUP BY subject, site ORDER BY y`,
  );
  const [, points, bars] = await getTraces(await renderFigure("resting", "weights", "Weights by site"));
  assertClose(
    bars.y,
    means.map((row) => row.mean),
  );
  assertClose(
    bars.error_y.array,
    means.map((row) => row.ci95_high - row.mean),
  );
  assertClose(
    Array.from(Float64Array.from(points.y).sort()),
    subjectMeans.map((row) => row.y),
  );
});

await test("a scalp map has the mean across subjects, in neurological orientation with the nose up", async () => {
  const [{ mean }] = queryStore(`SELECT avg(adjusted_weight) AS mean FROM channel_weights
      WHERE study = 'oddball' AND analysis = 'weights' AND time = 'T1' AND channel = 'F3'`);
  const [{ x, y, text, marker }] = await getTraces(await renderFigure("oddball", "weights", "Scalp maps"));
  const [f3, p4] = [text.indexOf("F3"), text.indexOf("P4")];
  assertClose([marker.color[f3]], [mean]);
  assert.ok(x[f3] < 0 && y[f3] > 0 && x[p4] > 0 && y[p4] < 0);
  assert.ok(Math.abs(Math.hypot(x[f3], y[f3]) - 0.6) < 0.1, "F3 lies well inside the head, though the cube is a box");
});

await test("a scalp map of a box uses the study's channel positions, not the channel names", async () => {
  const [{ x, y, text }] = await getTraces(await renderFigure("oddball", "moved", "Scalp maps"));
  const [f3, p4] = [text.indexOf("F3"), text.indexOf("P4")];
  assert.ok(x[f3] > 0 && y[f3] < 0 && x[p4] < 0 && y[p4] > 0);
});

await test("all strong synapses are counted from the stored models", async () => {
  const condition = `study = 'resting' AND analysis = 'weights' AND band = 'theta'`;
  const bins = queryStore(
    `SELECT count FROM weight_histograms WHERE ${condition} AND synapses = 'cube' AND high > 0.0999`,
  );
  const card = await renderFigure("resting", "weights", "Strongest connections");
  await card.getByLabel("Show").selectOption("synapses per neuron");
  const annotations = await getAnnotations(await waitUntilRendered(card));
  assert.deepEqual(
    annotations.filter((text) => text.endsWith(" synapses")),
    bins.map((bin) => `${bin.count.toLocaleString("en")} synapses`),
  );
  assert.ok(annotations.includes("Viewed from the left and above"));

  const maxSynapseCounts = queryStore(`SELECT model FROM model_weights WHERE ${condition} AND subject IS NULL`).map(
    ({ model }) => {
      /** @type {Record<string, number>[]} */
      const synapses = JSON.parse(
        runSpikestudyOrThrow(outputDirectory, "export", "all.sqlite", "synapses", "--model", model, "--format", "json"),
      );
      const counts = Array(boxNeuronCount).fill(0);
      for (const { pre, post } of synapses.filter(({ pre, weight }) => pre < boxNeuronCount && weight > 0.095)) {
        ++counts[pre];
        ++counts[post];
      }
      return Math.max(...counts);
    },
  );
  assert.equal(await getColorbarMaximum(card), Math.max(...maxSynapseCounts));
  await card.getByLabel("Show").selectOption({ index: 0 });
});

await test("synapses at the cap are ranked and coloured by their weighted activity", async () => {
  const [row] = queryStore(`SELECT count(DISTINCT weight) AS weights, count(DISTINCT weighted_activity) AS ranks,
                       max(weighted_activity) AS maximum FROM connections WHERE study = 'oddball'`);
  assert.ok(row.ranks > row.weights);
  const card = await renderFigure("oddball", "weights", "Strongest connections");
  assertClose([await getColorbarMaximum(card)], [row.maximum]);
  assert.match(await card.locator("figcaption").innerText(), /ranked by their weight times the geometric mean/);
});

await test("interactions are per sample, so that groups of unequal size are comparable", async () => {
  const [{ maximum }] = queryStore(`SELECT max(1.0 * spikes / samples) AS maximum
      FROM interactions JOIN model_weights USING (study, analysis, "group", time, band)
      WHERE study = 'resting' AND analysis = 'weights' AND band = 'theta' AND subject IS NULL`);
  assertClose([await getColorbarMaximum(await renderFigure("resting", "weights", "Feature interaction"))], [maximum]);
});

await test("the panels of one level share a column", async () => {
  const annotations = await getAnnotations(await renderFigure("resting", "weights", "Differences between groups"));
  const times = annotations.flatMap((text) => text.match(/time T\d/) ?? []);
  assert.deepEqual(times, Array(3).fill(["time T1", "time T2"]).flat());
});

await test("waveforms default to one channel, because the channel mean is 0 with an average reference", async () => {
  const rows = queryStore("SELECT amplitude FROM waveforms WHERE study = 'oddball' AND time = 'T1' AND channel = 'F3'");
  const card = await renderFigure("oddball", "weights", "Grand-average");
  const [, line] = await getTraces(card);
  assertClose(
    line.y,
    rows.map((row) => Number(row.amplitude.toPrecision(6))),
  );
  assert.equal(await card.locator(".ytitle").textContent(), "Amplitude at F3 (µV)");
});

await test("the example's spike polarities match the changes in its signal", async () => {
  const rows = queryStore(`SELECT spike, min(change) AS minimum, max(change) AS maximum FROM (
      SELECT spike, amplitude - lag(amplitude) OVER (PARTITION BY time, channel ORDER BY time_ms) AS change
      FROM example_signal WHERE study = 'oddball') GROUP BY spike ORDER BY spike`);
  assert.deepEqual(
    rows.map((row) => row.spike),
    [-1, 0, 1],
  );
  assert.ok(rows[0].maximum < rows[1].minimum && rows[1].maximum < rows[2].minimum);
});

await test("user-supplied names are not interpreted as HTML", async () => {
  const card = await renderFigure("resting", "weights", "Weights by site");
  assert.ok((await getAnnotations(card)).includes(`b  group ${groupWithMarkup}`));
  await card
    .locator(".plot")
    .evaluate((node) => Reflect.get(window, "Plotly").Fx.hover(node, [{ curveNumber: 1, pointNumber: 0 }]));
  assert.ok((await card.locator(".hovertext").textContent())?.startsWith(subjectWithMarkup));
  const tableCard = await renderFigure("resting", "weights", "Samples");
  assert.equal(await tableCard.getByRole("cell", { name: groupWithMarkup }).count(), 2);
  assert.equal(await locateAnalysis("resting", "</script>split").count(), 1);
  assert.equal(await page.locator("main script, figure b").count(), 0);
});

await test("plots can be saved as vector SVG and as PNG", async () => {
  const card = await renderFigure("resting", "weights", "Strongest connections");
  const svg = (await downloadPlot(card, "SVG")).toString();
  const text = await page.evaluate(
    (source) => new DOMParser().parseFromString(source, "image/svg+xml").documentElement.textContent,
    svg,
  );
  assert.ok(text?.includes(`group ${groupWithMarkup}, time T1`));
  assert.doesNotMatch(svg, /<image/);
  const png = await downloadPlot(card, "PNG");
  assert.equal(png.toString("latin1", 1, 4), "PNG");
  assert.equal(png.readUInt32BE(16), 2640);
  assert.equal(Math.round(0.0254 * png.readUInt32BE(png.indexOf("pHYs") + 4)), 375);
  assert.ok(text?.includes("Band: theta"));
});

await test("dragging and the viewpoint buttons rotate the cube, and the slider changes the time", async () => {
  const card = await renderFigure("oddball", "weights", "Spike activity");
  const getShapes = async () =>
    (await waitUntilRendered(card))
      .locator(".plot")
      .evaluate((node) => JSON.stringify(Reflect.get(node, "layout").shapes));
  const shapeSnapshots = [await getShapes()];
  const box = await card.locator(".plot").boundingBox();
  assert.ok(box);
  await page.mouse.move(box.x + 100, box.y + 100);
  await page.mouse.down();
  await page.mouse.move(box.x + 160, box.y + 120);
  await page.mouse.up();
  shapeSnapshots.push(await getShapes());
  assert.equal(await card.getByRole("slider", { name: "Azimuth" }).inputValue(), "-100");
  await card.getByRole("button", { name: "Top" }).click();
  shapeSnapshots.push(await getShapes());
  await card.getByRole("slider", { name: "Time" }).fill("0");
  shapeSnapshots.push(await getShapes());
  assert.equal(new Set(shapeSnapshots).size, 4);
  assert.match(await card.locator("figcaption").innerText(), /from −200 to −160 ms/);
});

await test("the summary reports confidence intervals, the baseline model and which tests are uncorrected", async () => {
  const summary = await locateStudy("resting").locator(".summary").innerText();
  for (const method of ["desnn", "baseline"]) {
    const [row] = queryStore(
      `SELECT * FROM scores WHERE analysis = 'time' AND protocol = 'nested' AND method = '${method}'`,
    );
    const [score, low, high] = [row.balanced_accuracy, row.ci_low, row.ci_high].map((fraction) =>
      (100 * fraction).toFixed(1),
    );
    assert.ok(summary.includes(`${score}%, 95% CI [${low}%, ${high}%]`), summary);
  }
  assert.match(summary, /uncorrected for multiple tests/);
  assert.match(summary, /The “paper” protocol gives [\d.]+%\. It has data leakage/);
  const fullSummary = await locateStudy("resting").locator(".summary").textContent();
  for (const { note } of queryStore("SELECT note FROM notes WHERE study = 'resting'"))
    assert.ok(fullSummary?.includes(note), note);
});

await test("a cube at or below chance is not reported as outperforming the baseline model", async () => {
  const comparisons = await page.evaluate(async () => {
    const { summarizePrediction } = await import("page/text/prediction_summary.js");
    const sharedColumns = { band: "broadband", protocol: "nested", repeat: 1, ci_low: 0, ci_high: 1, chance: 0.5 };
    return [0.5, 0.6].map((cubeAccuracy) => {
      const rows = [
        { ...sharedColumns, method: "desnn", balanced_accuracy: cubeAccuracy, p_permutation: null },
        { ...sharedColumns, method: "baseline", balanced_accuracy: 0.1 },
      ];
      const getRows = (/** @type {string} */ tableName) => (tableName === "scores" ? rows : []);
      const analysis = /** @type {any} */ ({ dataKind: "eeg", splitColumns: [], getRows });
      return summarizePrediction(analysis)[0].details?.[0] ?? "";
    });
  });
  assert.match(comparisons[0], /Neither model scored above chance/);
  assert.match(comparisons[1], /The cube scored better/);
});

await test("incomplete analyses are marked and show no results", async () => {
  assert.match(stderr, /"failing" of "resting" is not complete/);
  assert.match(
    await locateAnalysis("resting", "failing").innerText(),
    /Incomplete: \d+ of \d+ jobs are done, and \d+ failed/,
  );
  assert.equal(await locateAnalysis("resting", "failing").locator("figure").count(), 0);
});

await test("degenerate cubes have no summary result, and their saved plots include a warning", async () => {
  const summary = await locateStudy("resting").locator(".summary").innerText();
  const silentSummary = summary.slice(summary.indexOf("silent (connectivity)"), summary.indexOf("</script>split"));
  assert.match(silentSummary, /14 of 14 models are degenerate.*The cube was degenerate/s);
  assert.doesNotMatch(silentSummary, /ANOVA's|the cube reached/);
  assert.match(
    (await downloadPlot(await renderFigure("resting", "silent", "Weights by site"), "SVG")).toString(),
    /This result is not valid/,
  );
});

await test("the paper protocol is shown only when selected, with its warning", async () => {
  const card = await renderFigure("resting", "time", "Confusion matrices");
  assert.equal(await card.locator(".warning").count(), 0);
  await card.getByLabel("Protocol").selectOption({ index: 1 });
  assert.match(await (await waitUntilRendered(card)).locator(".warning").innerText(), /data leakage/);
  await card.getByLabel("Protocol").selectOption({ index: 0 });
});

await test("the methods text reports the effective settings", async () => {
  /** @param {string} studyName @param {string} analysisName */
  const getMethodsText = (studyName, analysisName) =>
    locateAnalysis(studyName, analysisName).locator(".methods > div").innerText();
  assert.match(
    await getMethodsText("resting", "time"),
    /210 leaky.*threshold 0.4 or 0.6; leak 0.003.*1 or 3 nearest.*whole subjects \(one at a time; 3 folds\)/s,
  );
  assert.match(
    await getMethodsText("resting", "single_subject_subsets"),
    /filtered at 1 to 30 Hz.*treats blocks of consecutive trials as the independent/s,
  );
  assert.match(
    await getMethodsText("resting", "time"),
    /larger of that p-value and the p-value of a maximum-statistic test/,
  );
  assert.match(await getMethodsText("resting", "time"), /were read from EDF or BDF files/);
  assert.match(await getMethodsText("oddball", "score"), /were read from [\w ]+ files/);
  assert.doesNotMatch(await getMethodsText("resting", "single_subject_subsets"), /maximum-statistic/);
  const noLearningText = await getMethodsText("resting", "no_learning");
  assert.match(
    noLearningText,
    /were whitened.*up to 8 channels.*The learning rate was 0.*permutations of the labels between subjects/s,
  );
  assert.doesNotMatch(noLearningText, /were selected|learned by/);
  assert.match(
    await getMethodsText("oddball", "score"),
    /mean prediction for each subject.*jackknife interval over subjects/s,
  );
  // These recordings are too short for the default high-pass filter.
  assert.match(
    await getMethodsText("oddball", "weights"),
    /low-pass filtered at 30 Hz.*the mean of the period from −0.2 to 0 s/s,
  );
  assert.match(await getMethodsText("fmri", "stimulus"), /delayed by 3 s.*the 10 voxels.*rate encoding.*blocks/s);
  for (const text of await page.locator(".summary, .methods > div").allInnerTexts()) {
    assert.doesNotMatch(text, /(?<!F is )undefined|NaN|Infinity|null|false|\[object/);
  }
});

await import("./interaction_tests.js");
await import("./summary_tests.js");

await test("every figure type renders without errors when each drop-down list is changed", async () => {
  for (const card of await page.locator("figure").all()) assert.deepEqual(await findRenderingErrors(card), []);
  // Other test files cover the cards for which this store has no results.
  const expectedTitles = await page.evaluate(async () => {
    const { cards } = await import("page/cards/card_list.js");
    const { cardElements } = await import("page/components/lazy_rendering.js");
    return cards
      .filter((card) =>
        cardElements.some(
          ({ analysis }) =>
            card.requiredTables.every((name) => analysis.hasTable(name)) && (card.isApplicable?.(analysis) ?? true),
        ),
      )
      .map((card) => card.title);
  });
  const titles = new Set(await page.locator("figure h3").allInnerTexts());
  assert.deepEqual(titles, new Set(expectedTitles));
  assert.ok(titles.size >= 33, `the store has results for only ${titles.size} cards`);
});

await test("the page logs no errors and makes no network requests", () => assert.deepEqual(pageErrors, []));
await browser.close();

await test("the command rejects an output extension other than HTML and PDF", () => {
  for (const fileName of ["x.svg", "x.DOCX", "x.html.gz"]) {
    const result = runSpikestudy(outputDirectory, "report", "all.sqlite", "--output", fileName);
    assert.equal(result.status, 2);
    assert.match(result.stderr, /the report is an HTML or PDF file.*--figures/);
    assert.ok(!existsSync(join(outputDirectory, fileName)));
  }
});

await test("the command overwrites an existing report but no other file", () => {
  const originalStore = readFileSync(join(outputDirectory, "all.sqlite"));
  assert.equal(runSpikestudy(outputDirectory, "report", "all.sqlite", "--output", "all.sqlite").status, 2);
  writeFileSync(join(outputDirectory, "notes.html"), "<p>Notes</p>");
  const result = runSpikestudy(outputDirectory, "report", "all.sqlite", "--output", "notes.html");
  assert.equal(result.status, 2);
  assert.match(result.stderr, /notes.html: exists and is not a report/);
  assert.equal(readFileSync(join(outputDirectory, "notes.html"), "utf8"), "<p>Notes</p>");
  assert.ok(originalStore.equals(readFileSync(join(outputDirectory, "all.sqlite"))));
  assert.match(runSpikestudy(outputDirectory, "report", "all.sqlite", "--study", "fmr").stderr, /did you mean "fmri"/);
  runSpikestudyOrThrow(outputDirectory, "report", "all.sqlite", "--study", "fmri");
  assert.doesNotMatch(readFileSync(join(outputDirectory, "all.html"), "utf8"), /"name":"resting"/);
});
