// Tests the text for results that the synthetic studies do not produce unmodified. report_test.js runs these tests.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { deflateSync, inflateSync } from "node:zlib";

import { waitUntilRendered, findRenderingErrors, openReport } from "./browser.js";
import {
  assertClose,
  browser,
  renderFigure,
  outputDirectory,
  page,
  locateByHeading,
  queryStore,
  locateStudy,
  getTraces,
} from "./fixture.js";

/** @import {Locator} from "playwright-core" */
/** @typedef {Record<string, any>} Row */

/** @param {string} encodedTable @param {(row: Row) => void} editRow */
function editTable(encodedTable, editRow) {
  /** @type {[string, unknown[]][]} */
  const columns = Object.entries(JSON.parse(inflateSync(Buffer.from(encodedTable, "base64")).toString()));
  const rows = columns[0][1].map((_, i) => Object.fromEntries(columns.map(([name, values]) => [name, values[i]])));
  rows.forEach(editRow);
  const editedColumns = Object.keys(rows[0]).map((name) => [name, rows.map((row) => row[name] ?? null)]);
  return deflateSync(JSON.stringify(Object.fromEntries(editedColumns))).toString("base64");
}

/**
 * Opens the report of one analysis after `editRow` has changed each row of each table, and passes it to `checkReport`.
 * @param {string} studyName @param {string} analysisName
 * @param {(row: Row, tableName: string) => void} editRow
 * @param {(summary: string, getFigure: (title: string) => Promise<Locator>) => Promise<void>} checkReport
 * @param {Row} settings Overrides for the settings of the analysis.
 */
async function checkEditedReport(studyName, analysisName, editRow, checkReport, settings = {}) {
  const html = readFileSync(join(outputDirectory, "all.html"), "utf8").replace(
    /(?<=id="studies">).*(?=<\/script>)/,
    (json) => {
      const study = JSON.parse(json).find((/** @type {Row} */ { name }) => name === studyName);
      const analysis = study.analyses.find((/** @type {Row} */ { name }) => name === analysisName);
      Object.assign(analysis.settings, settings);
      for (const [tableName, encodedTable] of Object.entries(analysis.tables)) {
        analysis.tables[tableName] = editTable(encodedTable, (row) => editRow(row, tableName));
      }
      return JSON.stringify([{ ...study, analyses: [analysis] }]).replaceAll("<", "\\u003c");
    },
  );
  writeFileSync(join(outputDirectory, "edited.html"), html);
  const { page: editedPage, errors } = await openReport(browser, join(outputDirectory, "edited.html"));
  const summary = (await editedPage.locator(".summary").textContent()) ?? "";
  await checkReport(summary, (title) =>
    waitUntilRendered(locateByHeading(editedPage.locator("main"), "figure", title)),
  );
  assert.deepEqual(errors, []);
  await editedPage.close();
}

/** @param {Row} row @param {number | null} p */
const setPValue = (row, p) => Object.assign(row, { p, gg_p: null, p_holm: p });
const testTableNames = ["anova", "simple_effects", "pairwise", "correlations"];

await test("the summary lists results that are significant only for the baseline measure or model", async () => {
  /** @param {Row} row @param {string} tableName */
  const editRow = (row, tableName) => {
    if (!testTableNames.includes(tableName)) return;
    const isBaselineEffect = row.measure === "log_power" && (row.effect === "time" || row.at_level === "frontal");
    setPValue(row, row.band === "alpha" && (isBaselineEffect || row.effect === "site") ? 0.0497 : 0.5);
  };
  await checkEditedReport("resting", "weights", editRow, async (summary) => {
    const matches = [...summary.matchAll(/Band (\w+): only log power, without a network.*?, for (.*?)\./g)];
    assert.deepEqual(
      matches.map((match) => match.slice(1)),
      [
        ["alpha", "Time"],
        ["alpha", "T1 − T2 at frontal"],
      ],
    );
    assert.match(summary, /Time: F\(1, 4\) = [\d.]+, p = \.0497/);
  });
  await checkEditedReport(
    "resting",
    "time",
    (row, tableName) => tableName === "scores" && (row.p_permutation = row.method === "baseline" ? 0.05 : 0.5),
    async (summary) =>
      assert.match(summary, /no evidence.*better than with permuted labels: Baseline model \(permutation p = \.050/),
  );
});

await test("the summary states where and in which direction the means of a significant effect differ", async () => {
  /** @param {Row} row @param {string} tableName */
  const editRow = (row, tableName) => {
    const isSignificant = row.band === "alpha" && ["time", "time:site", "time:hemisphere"].includes(row.effect);
    if (testTableNames.includes(tableName)) setPValue(row, isSignificant ? 0.01 : 0.5);
    const change = row.time === "T2" && row.band === "alpha" ? 1 : 0;
    if (tableName === "site_means") row.mean = change * ({ frontal: -0.6, temporal: 0.1 }[String(row.site)] ?? 0);
    if (tableName === "site_weights") row.adjusted_weight = change * (row.hemisphere === "left" ? 0.4 : 0.2);
  };
  await checkEditedReport("resting", "weights", editRow, async (summary) => {
    for (const expectedText of [
      "higher for time T1 than for T2, by 0.100 a.u.; the difference is largest at the frontal site (0.600).",
      "T2 compared with T1, the mean ranges from lower by 0.600 a.u. at site frontal to higher by 0.100 a.u. at site temporal.",
      "from higher by 0.400 a.u. at hemisphere left to higher by 0.200 a.u. at hemisphere right.",
    ])
      assert.ok(summary.includes(expectedText), `${summary} lacks ${expectedText}`);
  });
});

await test("the methods text has one reference for each work that it cites", async () => {
  const citedWorks = new Set();
  for (const methods of await page.locator(".methods > div").all()) {
    const [text] = (await methods.innerText()).split("References");
    const citations = [...text.matchAll(/([A-Z]\w+)(?: et al\.| & \w+)?, (\d{4})[;)]/g)].map(
      ([, author, year]) => `${author} ${year}`,
    );
    const references = (await methods.locator(".reference").allInnerTexts()).map((reference) =>
      reference.replace(/^(\w+), .*? \((\d{4})\)\. .*, \d+.*\. https:\/\/doi\.org\/10\.\S+$/, "$1 $2"),
    );
    assert.deepEqual(references.sort(), [...new Set(citations)].sort());
    references.forEach((reference) => citedWorks.add(reference));
  }
  assert.ok(citedWorks.has("Kasabov 2014") && citedWorks.has("Barachant 2012"));
});

await test("voxel coordinates in a box are not presented as anatomical", async () => {
  const card = await renderFigure("fmri", "stimulus", "Selected voxels");
  assert.match(await card.locator("figcaption").innerText(), /not anatomical coordinates/);
});

await test("a withheld test is shown with its reason, and is not counted as a test", async () => {
  /** @param {Row} row @param {string} tableName */
  const editRow = (row, tableName) => {
    if (!testTableNames.includes(tableName)) return;
    row.withheld = tableName === "pairwise" || row.effect?.includes("time") ? "trial counts differ by time" : null;
    setPValue(row, row.withheld ? null : 0.5);
  };
  await checkEditedReport("resting", "weights", editRow, async (summary, getFigure) => {
    assert.match(
      summary,
      /tests are withheld for .*?: trial counts differ by time\..*?Time × Site.*?5 pairwise comparisons/,
    );
    assert.match(summary, /none of the ANOVA's 7 effects/);
    assert.doesNotMatch(summary, /of 5 pairwise comparisons/);
    assert.match(await (await getFigure("ANOVA")).innerText(), /\nTime\tWithheld: trial counts differ by time\./);
    assert.match(await (await getFigure("Pairwise")).innerText(), /T1 − T2\tWithheld: trial counts/);
    for (const title of ["Weights by site", "Scalp maps", "Changes in connections", "Activation levels"]) {
      assert.match(await (await getFigure(title)).locator(".warning").innerText(), /withheld: trial counts differ/);
    }
  });
  await checkEditedReport(
    "resting",
    "time",
    (row, tableName) => tableName === "scores" && Object.assign(row, { p_permutation: null, withheld: "rates differ" }),
    async (summary, getFigure) => {
      assert.match(summary, /The permutation test is withheld.*?: rates differ\./);
      assert.match(await (await getFigure("Scores")).innerText(), /withheld: rates differ.*\twithheld\n/s);
    },
  );
});

await test("tests of degenerate models are withheld for a store of version 0.2.0", async () => {
  /** @param {Row} row @param {string} tableName */
  const editRow = (row, tableName) => {
    if (testTableNames.includes(tableName)) delete setPValue(row, 0.001).withheld;
    if (tableName === "model_weights" && row.band === "theta") row.health = "silent";
    if (tableName === "connections") delete Object.assign(row, { weight: 0.1 }).weighted_activity;
  };
  await checkEditedReport("resting", "weights", editRow, async (summary, getFigure) => {
    assert.doesNotMatch(summary, /Band theta: \w+ of the ANOVA's/);
    assert.match(summary, /Band alpha: 15 of the ANOVA's/);
    const card = await getFigure("ANOVA");
    assert.equal(await card.getByRole("cell", { name: "Withheld: a model is degenerate." }).count(), 15);
    await card.getByLabel("Measure").selectOption("log power");
    assert.doesNotMatch(await (await waitUntilRendered(card)).innerText(), /Withheld/);
    const connections = await getFigure("Strongest connections");
    assert.equal(await connections.getByLabel("Show").inputValue(), "synapses per neuron");
    assert.deepEqual(await findRenderingErrors(connections), []);
  });
});

await test("the run's withheld tests of degenerate models are shown as withheld", async () => {
  const rows = queryStore(`SELECT withheld FROM anova WHERE analysis = 'silent' AND measure = 'adjusted_weight'`);
  const card = await renderFigure("resting", "silent", "ANOVA");
  assert.equal(await card.getByRole("cell", { name: `Withheld: ${rows[0].withheld}.` }).count(), 15);
  assert.ok((await locateStudy("resting").locator(".summary").textContent())?.includes(`: ${rows[0].withheld}.`));
});

await test("a subject-level target is plotted per subject and has a confidence interval", async () => {
  const condition = "analysis = 'score' AND method = 'baseline'";
  const subjectPredictions = queryStore(`SELECT predicted FROM subject_predictions WHERE ${condition}`);
  const card = await renderFigure("oddball", "score", "Predicted versus");
  const points = (await getTraces(card)).filter((trace) => trace.hovertext).at(-1);
  assertClose(
    points?.y,
    subjectPredictions.map((row) => Number(row.predicted.toPrecision(6))),
  );
  assert.match(await card.locator("figcaption").innerText(), /one subject's held-out prediction/);

  const [score] = queryStore(`SELECT r2_ci_low, r2_ci_high FROM regression_scores WHERE ${condition}`);
  const interval = `[${score.r2_ci_low.toFixed(2)}, ${score.r2_ci_high.toFixed(2)}]`
    .replaceAll("-0.00", "0.00")
    .replaceAll("-", "−");
  assert.ok((await (await renderFigure("oddball", "score", "Scores")).innerText()).includes(interval));
  assert.ok((await locateStudy("oddball").locator(".summary").innerText()).includes(`95% CI ${interval}`));
});

await test("the summary and the comparison table state which method won", async () => {
  /** @type {[Record<string, number>, RegExp][]} The significant differences by control, and the expected text. */
  const cases = [
    [{}, /The cube had the highest score\. No method won/],
    [
      { tangent: -0.2, baseline: 0.2 },
      /The tangent-space model won against the cube\. The cube won against the baseline/,
    ],
    [{ no_cube: 0.2, untrained: 0.2, baseline: 0.2, mlr: 0.2, tangent: 0.2 }, /The cube won: it was significantly/],
  ];
  for (const [differences, expectedText] of cases) {
    /** @param {Row} row @param {string} tableName */
    const editRow = (row, tableName) => {
      if (tableName !== "method_comparisons") return;
      const difference = differences[row.control_method] ?? 0.01;
      const winner = difference < 0 ? row.control_method : difference > 0.01 ? row.method : null;
      Object.assign(row, { difference, winner, score: 0.7, control_score: 0.7 - difference, p: 0.01 });
    };
    await checkEditedReport("resting", "time", editRow, async (summary, getFigure) => {
      assert.match(summary, expectedText);
      assert.match(await (await getFigure("The cube against")).innerText(), expectedText);
    });
  }
});

await test("the importance map and table have the store's values", async () => {
  const rows = queryStore(
    "SELECT channel, importance FROM channel_importance WHERE analysis = 'no_learning' ORDER BY importance DESC",
  );
  const traces = await getTraces(await renderFigure("resting", "no_learning", "Channels and bands"));
  const { text, marker } = traces.find((trace) => trace.hovertext) ?? {};
  assertClose(
    rows.map((row) => marker.color[text.indexOf(row.channel)]),
    rows.map((row) => 100 * Number(row.importance.toPrecision(6))),
  );
  const card = await renderFigure("resting", "no_learning", "Most important");
  assert.equal(
    await card.locator("tbody tr").first().innerText(),
    `broadband\t${rows[0].channel}\t${(100 * rows[0].importance).toFixed(1)}%`,
  );
  assert.match(await card.locator(".warning").innerText(), /not shown to predict better than chance/);
});

await test("a degenerate cube's score appears in no table or figure", async () => {
  const tableCard = await renderFigure("resting", "silent_classifier", "Scores");
  assert.match(await tableCard.innerText(), /Cube \+ ridge\tDegenerate cube: no result\.\n/);
  const points = (await getTraces(await renderFigure("resting", "silent_classifier", "Accuracy"))).flatMap(
    (trace) => trace.hovertext ?? [],
  );
  assert.ok(points.length > 0 && points.every((text) => !text.startsWith("Cube")));
  const matrices = await renderFigure("resting", "silent_classifier", "Confusion");
  assert.equal(await matrices.locator(".annotation-text", { hasText: "Degenerate cube" }).count(), 1);
});

await test("factor names may equal the page's variable names, and levels may contain a colon", async () => {
  /** @param {Row} row */
  const editRow = (row) => {
    if ("group" in row) Object.assign(row, { value: row.group, people: row.time });
    if (row.at === "time") row.at_level += ":30";
  };
  const settings = { between: ["value"], within: ["people"] };
  /** @type {Parameters<typeof checkEditedReport>[3]} */
  const checkReport = async (_, getFigure) => {
    assert.match(await (await getFigure("Scalp maps")).innerText(), /value ND, people T1/);
    assert.match(await (await getFigure("Activation levels")).innerText(), /theta\tND\tT1\t/);
    assert.match(await (await getFigure("Simple effects")).innerText(), /T1:30\t/);
  };
  await checkEditedReport("resting", "weights", editRow, checkReport, settings);
});
