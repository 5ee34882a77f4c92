// Checks that the report of a series renders, and does not describe it as a brain recording.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { findRenderingErrors, launchBrowser, openReport } from "./browser.js";
import { runSpikestudyOrThrow } from "./stores.js";

const directory = mkdtempSync(join(tmpdir(), "spikestudy-series-"));
process.on("exit", () => rmSync(directory, { recursive: true }));

let randomState = 1;
const drawUniform = () => (randomState = (randomState * 48271) % 2147483647) / 2147483647;

const manifestLines = ["file,subject,state,age"];
for (let index = 0; index < 16; ++index) {
  const rows = Array.from({ length: 64 }, (_, time) =>
    [time, 1e5 + 1e3 * (drawUniform() + (index % 2)), drawUniform(), 1e-4 * drawUniform(), drawUniform()].join(),
  );
  writeFileSync(join(directory, `${index}.csv`), ["time,P1,O2,flow <b>(l/s),speed", ...rows].join("\n"));
  manifestLines.push([`${index}.csv`, index >> 1, index % 2 ? "worn" : "new", 20 + (index >> 1)].join());
}
writeFileSync(join(directory, "manifest.csv"), manifestLines.join("\n"));
const study = {
  name: "series",
  data: { manifest: "manifest.csv", kind: "series" },
  cube: { box: [6, 6, 6] },
  analyses: {
    state: { type: "classification", target: "state", validation: { folds: 4, permutations: 19 } },
    weights: {
      type: "connectivity",
      within: ["state"],
      coupling: true,
      sites: { inlet: ["P1", "O2"], outlet: ["speed"] },
      correlate: ["age"],
      routes: { from: ["speed"] },
    },
  },
};
writeFileSync(join(directory, "series.json"), JSON.stringify(study));
runSpikestudyOrThrow(directory, "run", "series.json", "--workers", "1");
runSpikestudyOrThrow(directory, "report", "series.sqlite");
const browser = await launchBrowser();
const { page, errors } = await openReport(browser, join(directory, "series.html"));

await test("every card renders", async () => {
  for (const figure of await page.locator("figure").all()) assert.deepEqual(await findRenderingErrors(figure), []);
  assert.deepEqual(errors, []);
  const titles = await page.locator("figure h3").allInnerTexts();
  for (const title of ["Values by variable", "Directed network of channels", "Most important inputs"])
    assert.ok(titles.includes(title), title);
});

await test("each variable has one point for its difference between the states", async () => {
  const plot = page.locator("figure", { has: page.locator('h3:text-is("Values by variable")') }).locator(".plot");
  const pointCount = await plot.evaluate(
    (node) =>
      Reflect.get(node, "data").flatMap((/** @type {{y: unknown[]}} */ trace) => trace.y.filter(Number.isFinite))
        .length,
  );
  assert.equal(pointCount, 4);
});

await test("the text names the placement, and no scalp, EEG or microvolts", async () => {
  for (const methods of await page.locator(".methods > div").allInnerTexts())
    assert.match(methods, /standardise each variable.*by graph matching.*Tu, E\./s);
  const text = await page.locator("main").innerText();
  assert.deepEqual(text.match(/.{0,60}(EEG|µV|scalp|electrode|hemisphere|anterior|volume conduction).{0,60}/gi), null);
});

await browser.close();
