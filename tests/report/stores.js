// Creates one small store of synthetic studies that together produce every type of result.

import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const subjectWithMarkup = "<script>alert(1)</script>";
export const groupWithMarkup = "<b>D&amp;'+</b>";

/** @param {string} directory @param {string[]} args */
export const runSpikestudy = (directory, ...args) =>
  spawnSync(process.env.SPIKESTUDY ?? "spikestudy", args, { cwd: directory, encoding: "utf8" });

/** @param {string} directory @param {string[]} args */
export function runSpikestudyOrThrow(directory, ...args) {
  const { status, stdout, stderr, error } = runSpikestudy(directory, ...args);
  if (status !== 0) throw new Error(`spikestudy ${args.join(" ")}: ${error ?? stderr}`);
  return stdout;
}

const cube = { box: [6, 7, 5] };
export const boxNeuronCount = cube.box.reduce((product, side) => product * side);
const validation = { folds: 2, permutations: 19 };
const eegData = { manifest: "resting/manifest.csv", window_s: 1 };
const connectivityAnalysis = { type: "connectivity", within: ["time"], between: ["group"] };

const studies = {
  resting: {
    data: eegData,
    cube,
    validation,
    analyses: {
      weights: {
        ...connectivityAnalysis,
        bands: ["theta", "alpha"],
        simple_effects: [["time"]],
        pairwise: [{ factor: "time", at: ["site"] }],
        jackknife: true,
      },
      time: {
        type: "classification",
        target: "time",
        where: { group: "ND" },
        cube: { leak: 0.003 },
        validation: { protocol: "paper", folds: 3, compare: ["mlr"] },
        sweep: { "cube.threshold": [0.4, 0.6], "readout.k": [1, 3] },
      },
      silent: { ...connectivityAnalysis, cube: { threshold: 90 }, group_models: false },
      silent_classifier: { type: "classification", target: "time", cube: { threshold: 90 } },
      "</script>split": {
        type: "connectivity",
        within: ["time"],
        split_by: ["group"],
        group_models: false,
        sweep: { "cube.learning": [2, 4] },
      },
      single_subject_subsets: {
        type: "classification",
        target: "time",
        where: { subject: ["sub-04", "sub-06"] },
        split_by: ["group"],
        data: { filter_hz: [1, 30] },
        validation: { by: "block", controls: false },
      },
      no_learning: {
        type: "classification",
        target: "group",
        where: { subject: ["sub-04", "sub-05", "sub-06", "sub-07"] },
        cube: { stdp_rate: 0 },
        selection: { count: 40 },
        validation: { controls: false },
      },
      // Every window is rejected, so the ANOVA's job fails.
      failing: { ...connectivityAnalysis, data: { filter_hz: [1, 30], reject_uv: 1 } },
    },
  },
  oddball: {
    data: {
      manifest: "oddball/manifest.csv",
      events: ["target"],
      epoch_s: [-0.2, 0.6],
      channels: ["F3", "F4", "P3", "P4"],
    },
    cube,
    validation,
    analyses: {
      weights: {
        ...connectivityAnalysis,
        between: [],
        where: { time: ["T1", "T2"] },
        correlate: ["ffmq"],
        latencies_ms: [100, 380],
        connections: 3,
      },
      moved: { type: "connectivity", where: { time: "T1" }, data: { positions: "moved.csv" }, group_models: false },
      score: { type: "regression", target: "ffmq", where: { time: "T1" } },
    },
  },
  fmri: {
    data: { manifest: "fmri/manifest.csv", events: ["picture", "sentence"], event_factor: "stimulus", delay_s: 3 },
    cube,
    validation,
    analyses: {
      stimulus: { type: "classification", target: "stimulus", selection: { count: 10 }, validation: { repeats: 2 } },
      weights: { type: "connectivity", within: ["stimulus"], anova: false },
    },
  },
};

/** Writes all.sqlite into `directory`. @param {string} directory */
export function createStore(directory) {
  runSpikestudyOrThrow(directory, "synth", "resting", "--people", "3,2,2", "--seconds", "2", "--rate-hz", "100");
  runSpikestudyOrThrow(
    directory,
    "synth",
    "oddball",
    "--design",
    "oddball",
    "--people",
    "3",
    "--trials",
    "0,4,0",
    "--rate-hz",
    "100",
  );
  runSpikestudyOrThrow(directory, "synth", "fmri", "--design", "fmri", "--voxels", "100", "--trials", "12");

  const positions = ["name,x,y,z", "F3,50,-70,50", "F4,-50,-70,50", "P3,50,45,40", "P4,-50,45,40"];
  writeFileSync(join(directory, "moved.csv"), positions.join("\n"));

  const manifestPath = join(directory, "resting/manifest.csv");
  const [header, ...rows] = readFileSync(manifestPath, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  const firstSubject = rows[0][header.indexOf("subject")];
  const renamedRows = rows.map((row) =>
    row.map((cell) => ({ [firstSubject]: subjectWithMarkup, "D+": groupWithMarkup })[cell] ?? cell),
  );
  writeFileSync(manifestPath, [header, ...renamedRows].join("\n"));

  for (const [name, study] of Object.entries(studies)) {
    writeFileSync(join(directory, `${name}.json`), JSON.stringify(study));
    const { status, stderr } = runSpikestudy(
      directory,
      "run",
      `${name}.json`,
      "--store",
      "all.sqlite",
      "--workers",
      "1",
    );
    if (status !== ("failing" in study.analyses ? 1 : 0)) throw new Error(`${name}: ${stderr}`);
  }
}
