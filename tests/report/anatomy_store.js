// Creates a small store of synthetic ERP and fMRI studies that have covariates and an atlas.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { runSpikestudyOrThrow } from "./stores.js";

/** From Debian's package mricron-data. */
const atlasDirectory = "/usr/share/mricron/templates";
export const regionSuffixWithMarkup = "<b>R</b>";
const atlas = { volume: join(atlasDirectory, "aal.nii.gz"), labels: "labels.txt", space: "mni" };
const validation = { folds: 2, permutations: 99, controls: false };

const studies = {
  erp: {
    // The epoch's length leaves one time step for the last frame of `cube_activity`.
    data: { manifest: "erp/manifest.csv", events: ["target"], epoch_s: [-0.2, 0.61], average: true, reject_uv: 150 },
    analyses: {
      adjusted: {
        type: "connectivity",
        within: ["time"],
        between: ["group"],
        where: { time: ["T1", "T3"] },
        covariates: ["age"],
        pairwise: [{ factor: "group", at: ["site"] }],
        simple_effects: [["site"]],
        correlate: ["ffmq"],
        atlas,
        connections: 50,
        routes: { from: ["Fz", "O1"] },
      },
      split: {
        type: "connectivity",
        within: ["time"],
        split_by: ["group"],
        cube: { box: [6, 7, 5] },
        data: { channels: ["F3", "F4", "P3", "P4", "Cz"] },
        latencies_ms: [300],
      },
      confounded: {
        type: "classification",
        target: "group",
        where: { time: "T1" },
        covariates: ["age"],
        cube: { box: [6, 7, 5] },
        validation,
      },
    },
  },
  fmri: {
    data: { manifest: "fmri/manifest.csv", events: ["picture", "sentence"], event_factor: "stimulus", delay_s: 3 },
    atlas,
    analyses: {
      weights: { type: "connectivity", within: ["stimulus"], group_models: false },
      selection: {
        type: "classification",
        target: "stimulus",
        where: { subject: ["sub-01", "sub-02"] },
        selection: { count: 10, method: "swarm", particles: 8 },
        validation: { ...validation, permutations: 0 },
      },
    },
  },
};

/** Adds an age that is higher in the group `waitlist`. @param {string} manifestPath */
function addAgeColumn(manifestPath) {
  const [header, ...lines] = readFileSync(manifestPath, "utf8").trim().split(/\r?\n/);
  /** @param {string} line */
  const getAge = (line) => (line.includes("waitlist") ? 40 : 30) + ((3 * Number(line.match(/\d+/))) % 7);
  writeFileSync(manifestPath, [`${header},age`, ...lines.map((line) => `${line},${getAge(line)}`)].join("\n"));
}

/** Changes the space that each image declares from the scanner's to MNI. @param {string} directory */
function declareMniSpace(directory) {
  const [qformCodeOffset, mniCode] = [252, 4];
  for (const name of readdirSync(directory).filter((fileName) => fileName.endsWith(".nii"))) {
    const image = readFileSync(join(directory, name));
    image.writeInt16LE(mniCode, qformCodeOffset);
    writeFileSync(join(directory, name), image);
  }
}

/** Writes anatomy.sqlite into `directory`. @param {string} directory */
export function createAnatomyStore(directory) {
  /** @param {string} commandLine */
  const runCommand = (commandLine) => runSpikestudyOrThrow(directory, ...commandLine.split(" "));
  runCommand("synth erp --design oddball --people 6 --trials 0,12,0 --rate-hz 100 --effect-size 0.7");
  runCommand("synth fmri --design fmri --files nifti --people 8 --voxels 300 --trials 6 --runs 1 --effect-size 0.9");
  addAgeColumn(join(directory, "erp/manifest.csv"));
  declareMniSpace(join(directory, "fmri"));
  const labels = readFileSync(join(atlasDirectory, "aal.nii.txt"), "utf8");
  writeFileSync(join(directory, "labels.txt"), labels.replaceAll("_R ", `_${regionSuffixWithMarkup} `));
  for (const [name, study] of Object.entries(studies)) {
    writeFileSync(join(directory, `${name}.json`), JSON.stringify(study));
    runCommand(`run ${name}.json --store anatomy.sqlite --workers 1`);
  }
}
