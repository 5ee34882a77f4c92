// A small report with two bands, correlations, a regression, a split analysis and long class names.

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { launchBrowser, openReport } from "./browser.js";
import { runSpikestudyOrThrow } from "./stores.js";

export const directory = mkdtempSync(join(tmpdir(), "spikestudy-layout-"));
process.on("exit", () => rmSync(directory, { recursive: true }));
/** @param {string} commandLine */
export const runCommand = (commandLine) => runSpikestudyOrThrow(directory, ...commandLine.split(" "));

/** The first two names differ only in characters that a file name omits. */
const groupNames = ["../A<b>", "../A&b>", "Ärzte"];
const diagnoses = ["major depressive disorder in remission", "treatment_resistant_depression", "healthy controls"];

runCommand("synth data --people 2,2,2 --seconds 2 --rate-hz 100");
const manifestPath = join(directory, "data/manifest.csv");
const rows = readFileSync(manifestPath, "utf8")
  .trim()
  .split("\n")
  .slice(1)
  .map((line) => {
    const [file, subject, , time] = line.split(",");
    const index = Number(subject.slice(-2)) - 1;
    return [file, subject, groupNames[index % 3], diagnoses[index % 3], time, (7 * index) % 11].join();
  });
writeFileSync(manifestPath, ["file,subject,group,diagnosis,time,score", ...rows].join("\n"));

const bands = ["theta", "alpha"];
const connectivity = { type: "connectivity", group_models: false, where: { time: "T1" } };
const sharedSettings = {
  data: { manifest: "data/manifest.csv", window_s: 1, channels: ["F3", "F4", "P3", "P4"] },
  cube: { box: [6, 7, 5] },
  validation: { folds: 2, permutations: 0 },
};
const analysesByStudy = {
  page: {
    weights: { ...connectivity, bands, where: {}, within: ["time"], correlate: ["score"], group_models: true },
    split: { ...connectivity, split_by: ["group"] },
    diagnosis: { type: "classification", target: "diagnosis", bands },
    score: { type: "regression", target: "score", where: { time: "T1" } },
  },
  batch: {
    split: { ...connectivity, bands, split_by: ["group"], where: { time: "T1", group: groupNames.slice(0, 2) } },
  },
};
for (const [name, analyses] of Object.entries(analysesByStudy)) {
  writeFileSync(join(directory, `${name}.json`), JSON.stringify({ ...sharedSettings, analyses }));
  runCommand(`run ${name}.json --workers 1`);
}
runCommand("report page.sqlite");
export const browser = await launchBrowser();
export const { page, errors } = await openReport(browser, join(directory, "page.html"));
