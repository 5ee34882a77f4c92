#!/usr/bin/env python3
"""Checks the regions of neurons and voxels against nibabel, with MRIcron's atlases and synthetic images."""
import csv
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

SKIP_EXIT_CODE = 77
try:
    import nibabel
    import numpy as np
    from nibabel.affines import apply_affine, from_matvec
except ImportError as import_error:
    print(f"Skipped: {import_error}")
    sys.exit(SKIP_EXIT_CODE)

TEMPLATE_DIRECTORY = Path("/usr/share/mricron/templates")
SCANNER, ALIGNED, TALAIRACH, MNI = 1, 2, 3, 4
# The pooled transform of Lancaster et al. (2007).
ICBM2TAL = np.array([[0.9357, 0.0029, -0.0072, -1.0423], [-0.0065, 0.9396, -0.0726, -1.3940],
                     [0.0103, 0.0752, 0.8967, 3.6475], [0, 0, 0, 1]])
# Commonly reported MNI coordinates.
AAL_LANDMARKS = {"Precentral_L": (-38, -22, 62), "Hippocampus_R": (28, -20, -14), "Thalamus_L": (-11, -18, 8),
                 "Calcarine_R": (14, -80, 8), "Amygdala_L": (-24, -2, -18), "Putamen_R": (27, 5, 2), "": (0, 90, 70)}
# The synthetic atlas has 2 x 2 x 1 voxels of 20 mm, which span x and y from -20 to 20 mm, and z from 0 to 20 mm.
QUADRANT_LABELS = np.array([[[1], [2]], [[300], [0]]])
QUADRANT_AFFINE = from_matvec(20 * np.eye(3), [-10, -10, 10])
QUADRANT_NEURONS = [(-10, -10, 10), (-1, 19, 1), (19, -1, 19), (10, 10, 10), (-10, -10, 21), (0, -10, 0)]
QUADRANT_REGIONS = ["Area 4", "Area 6", "Area 17", "", "", "Area 17"]
FSL_LABELS = "".join(f'<label index="{{}}" x="1">Area {area}</label>\n' for area in (4, 6, 17))
LABEL_TABLES = {
    "mricron.txt": "1 Area 4 2001\r\n2 Area 6 2002\r\n300 Area 17 2101\r\n\r\n",
    "plain.txt": "0\tUnclassified\n1\tArea 4\n2\tArea 6\n300\tArea 17\n",
    "freesurfer.txt": "#No. Label Name: R G B A\n\n0 Unknown 0 0 0 0\n1  Area 4\t70 130 180 0\n2 Area 6 1 2 3 0 # a\n"
                      "300\tArea 17   4 5 6 0\n",
    "itksnap.txt": '# IDX -R- -G- -B-\n 1 255 0 0 1 1 1 "Area 4"\n 2 0 9 0 1 1 1 "Area 6"\n300 0 0 9 1 1 1 "Area 17"\n',
    "dseg.tsv": "index\tname\tcolor\n0\tn/a\tn/a\n1\tArea 4\t#ff0000\n2\tArea 6\tn/a\n300\tArea 17\tn/a\n",
    "excel.csv": '\ufeffLabel;ID\r\n"Area 4";1\r\nArea 6;2\r\nArea 17;300\r\n',
    "headerless.csv": "1,Area 4\n2,Area 6\n300,Area 17\n",
    **{f"fsl_{kind}.xml": f'<?xml version="1.0"?>\n<atlas><header><type>{kind}</type></header>\n'
                          f"<data>{FSL_LABELS.format(*indices)}</data></atlas>"
       for kind, indices in (("Label", (1, 2, 300)), ("Probabilistic", (0, 1, 299)))}}


def find_expected_regions(volume_file: Path, positions: np.ndarray) -> list[str]:
    """Returns the names at `positions`, which are in the space of the MRIcron atlas `volume_file`."""
    lines = volume_file.with_suffix(".txt").read_text().split("\n")
    names = {int(line.split()[0]): line.split()[1] for line in lines if line.strip()} | {0: ""}
    image = nibabel.as_closest_canonical(nibabel.load(volume_file))
    labels = np.asarray(image.dataobj)
    indices = np.floor(apply_affine(np.linalg.inv(image.affine), positions.round(2)) + 0.5).astype(int)
    return [names[labels[tuple(index)]] if (index >= 0).all() and (index < labels.shape).all() else ""
            for index in indices]


def make_mricron_atlas(name: str, **keys: Any) -> dict[str, Any]:
    return {"volume": f"{TEMPLATE_DIRECTORY}/{name}.nii.gz", "labels": f"{TEMPLATE_DIRECTORY}/{name}.nii.txt", **keys}


class AtlasTest(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.directory)
        self.random = np.random.default_rng(1)
        np.savetxt(self.directory / "eeg.csv", self.random.normal(0, 10, (200, 2)), delimiter=",", header="F3,P4",
                   comments="")
        self.write_text("manifest.csv", "file,subject\neeg.csv,A\n")
        self.data: dict[str, Any] = {"manifest": "manifest.csv", "rate_hz": 100}
        self.atlas = {"volume": self.write_image("quadrants.nii", QUADRANT_LABELS.astype("i2")),
                      "labels": self.write_text("labels.tsv", LABEL_TABLES["dseg.tsv"])}

    def write_text(self, name: str, text: str) -> str:
        (self.directory / name).write_bytes(text.encode())
        return name

    def write_image(self, name: str, values: np.ndarray, affine: np.ndarray = QUADRANT_AFFINE,
                    sform_code: int = TALAIRACH, qform_code: int = 0) -> str:
        image = nibabel.Nifti1Image(values, None, nibabel.Nifti1Header(endianness=values.dtype.str[0].strip("|")))
        image.set_data_dtype(values.dtype)
        image.set_sform(affine if sform_code else None, sform_code)
        image.set_qform(affine, qform_code)
        image.to_filename(self.directory / name)
        return name

    def write_neurons(self, positions: Any) -> dict[str, Any]:
        np.savetxt(self.directory / "neurons.csv", positions, "%.4f", ",", header="x,y,z", comments="")
        return {"neurons": "neurons.csv", "fan_out": 1}

    def write_scans(self, sform_code: int) -> None:
        """Writes three synthetic runs of 4 x 3 x 2 voxels. Only the voxel at (-38, -22, 62) responds to the events."""
        affine = from_matvec(np.diag([-25, 20, -50]), [37, -42, 62])
        for run in range(3):
            values = self.random.normal(100, 1, (4, 3, 2, 64))
            values[3, 1, 0] += 10 * (np.arange(64) // 8 % 2)
            self.write_image(f"{run}.nii", values.astype("f4"), affine, sform_code)
        self.write_text("events.tsv", "onset\tduration\ttrial_type\n"
                        + "".join(f"{8 * block}\t8\t{'ab'[block % 2]}\n" for block in range(8)))
        self.write_text("manifest.csv", "file,subject,events\n" + "".join(f"{i}.nii,A,events.tsv\n" for i in range(3)))
        self.data = {"manifest": "manifest.csv", "events": ["a", "b"]}

    def run_program(self, *arguments: str, expected_exit_code: int = 0) -> str:
        result = subprocess.run([os.environ["SPIKESTUDY_PROGRAM"], *arguments], cwd=self.directory,
                                capture_output=True, text=True)
        self.assertEqual(result.returncode, expected_exit_code, result.stderr)
        return result.stderr if expected_exit_code else result.stdout

    def write_study(self, analyses: dict[str, dict[str, Any]], **sections: Any) -> None:
        defaults = {"type": "connectivity", "anova": False, "group_models": False}
        analyses = {name: keys if "type" in keys else defaults | keys for name, keys in analyses.items()}
        self.write_text("study.json", json.dumps({"data": self.data, "analyses": analyses, **sections}))

    def run_study(self, analyses: dict[str, dict[str, Any]], **sections: Any) -> None:
        self.write_study(analyses, **sections)
        self.run_program("run", "study.json", "--store", "s.db", "--workers", "1")

    def run_query(self, sql: str) -> list[list[str]]:
        return list(csv.reader(io.StringIO(self.run_program("query", "s.db", sql))))[1:]

    def read_neuron_regions(self, analysis: str) -> list[str]:
        return [row[1] for row in self.run_query(
            f"select neuron, region from neuron_regions where analysis = '{analysis}' order by neuron")]

    def check_planning_error(self, expected_pattern: str, **keys: Any) -> None:
        self.write_study({"a": keys}, atlas=self.atlas)
        self.assertRegex(self.run_program("plan", "study.json", expected_exit_code=2), expected_pattern)

    @unittest.skipUnless(TEMPLATE_DIRECTORY.exists(), "mricron-data is not installed")
    def test_labels_neurons_with_mni_atlases(self) -> None:
        atlases = {"aal": make_mricron_atlas("aal"), "AICHAmc": make_mricron_atlas("AICHAmc", space="mni"),
                   "jhu": make_mricron_atlas("JHU-WhiteMatter-labels-2mm")}
        landmark_cube = self.write_neurons(apply_affine(ICBM2TAL, list(AAL_LANDMARKS.values())))
        self.run_study({name: {"atlas": atlas} for name, atlas in atlases.items()}
                       | {"landmarks": {"atlas": atlases["aal"], "cube": landmark_cube}})
        self.assertEqual(self.read_neuron_regions("landmarks"), list(AAL_LANDMARKS))
        neurons = np.array(self.run_query(
            "select x, y, z from neuron_positions where analysis = 'aal' order by neuron"), float)
        for name, atlas in atlases.items():
            expected = find_expected_regions(Path(atlas["volume"]), apply_affine(np.linalg.inv(ICBM2TAL), neurons))
            self.assertGreater(len(set(expected)), 20)
            self.assertEqual(self.read_neuron_regions(name), expected)

    def test_reads_all_formats_of_talairach_atlas(self) -> None:
        atlases = {name: {"labels": self.write_text(name, text)} for name, text in LABEL_TABLES.items()}
        reoriented = nibabel.Nifti1Image(QUADRANT_LABELS.astype("i2"), QUADRANT_AFFINE).as_reoriented(
            np.array([[2, -1], [0, -1], [1, -1]]))
        for volume in (self.write_image("reoriented.nii.gz", np.asarray(reoriented.dataobj), reoriented.affine),
                       self.write_image("qform.nii", QUADRANT_LABELS.astype(">u4"), sform_code=0, qform_code=TALAIRACH),
                       self.write_image("float.nii", np.where(QUADRANT_LABELS > 0, QUADRANT_LABELS, np.nan))):
            atlases[volume] = {"volume": volume}
        atlases["aligned"] = {"volume": self.write_image("aligned.nii", QUADRANT_LABELS.astype("f4"),
                                                         sform_code=ALIGNED), "space": "talairach"}
        analyses = {name.replace(".", "_"): {"atlas": atlas} for name, atlas in atlases.items()}
        self.run_study(analyses | {"disabled": {"atlas": {"volume": ""}}}, atlas=self.atlas,
                       cube=self.write_neurons(QUADRANT_NEURONS))
        for name in analyses:
            self.assertEqual(self.read_neuron_regions(name), QUADRANT_REGIONS, name)
        self.assertEqual(self.read_neuron_regions("disabled"), [])

    @unittest.skipUnless(TEMPLATE_DIRECTORY.exists(), "mricron-data is not installed")
    def test_labels_voxels_by_image_coordinates(self) -> None:
        shutil.copy(TEMPLATE_DIRECTORY / "aal.nii.gz", self.directory)
        atlas = make_mricron_atlas("aal", volume="aal.nii.gz", assume_mni_recordings=True)
        for sform_code, to_mni in ((TALAIRACH, np.linalg.inv(ICBM2TAL)), (ALIGNED, np.eye(4))):
            self.write_scans(sform_code)
            self.run_study({"a": {"type": "classification", "target": "event", "selection": {"count": 1}}}, atlas=atlas,
                           cube={"box": [4, 4, 4]}, validation={"controls": False, "permutations": 0})
            rows = self.run_query("select channel, region, atlas_x, atlas_y, atlas_z from channel_regions")
            self.assertEqual(len(rows), 24)
            positions = apply_affine(to_mni @ nibabel.load(self.directory / "0.nii").affine,
                                     np.array([row[0].split("_") for row in rows], int))
            np.testing.assert_allclose(np.array([row[2:] for row in rows], float), positions, atol=0.0051)
            expected = find_expected_regions(TEMPLATE_DIRECTORY / "aal.nii.gz", positions)
            self.assertEqual([row[1] for row in rows], expected)
        self.assertEqual(self.run_query("select distinct channel, region from selected_channels"),
                         [["3_1_0", "Precentral_L"]])
        self.assertEqual(self.read_neuron_regions("a"), [""] * 64)
        self.assertIn("only voxels have regions", str(self.run_query("select note from notes")))

        self.run_program("verify", "s.db")
        self.run_program("export", "s.db", "study", "--output", "exported")
        self.run_program("plan", "exported/study.json")
        exported_atlas = json.loads((self.directory / "exported/study.json").read_text())["analyses"]["a"]["atlas"]
        self.assertFalse(Path(exported_atlas["labels"]).is_absolute())
        (self.directory / "aal.nii.gz").unlink()
        self.assertIn("predicted", self.run_program("predict", "s.db", "manifest.csv"))

    def test_does_not_retrain_predictions(self) -> None:
        self.write_scans(MNI)
        analyses = {"a": {"type": "classification", "target": "event", "validation": {"permutations": 0}}}
        cube = self.write_neurons(QUADRANT_NEURONS)
        self.run_study(analyses, cube=cube)
        [[last_job_id]] = self.run_query("select max(id) from jobs")
        self.run_study(analyses, cube=cube, atlas=self.atlas)
        self.assertEqual(self.run_query(f"select kind from jobs where id > {last_job_id} order by kind"),
                         [["decisions"], ["region_tables"], ["score_tables"]])

    def test_converts_mni_voxels_for_talairach_atlas(self) -> None:
        self.write_scans(MNI)
        self.run_study({"a": {}}, atlas=self.atlas, cube=self.write_neurons(QUADRANT_NEURONS))
        [row] = self.run_query("select region, atlas_x, atlas_y, atlas_z from channel_regions where channel = '2_2_1'")
        self.assertEqual(row[0], "Area 4")
        np.testing.assert_allclose(np.array(row[1:], float), apply_affine(ICBM2TAL, [-13, -2, 12]), atol=0.0051)

    def test_rejects_invalid_atlases(self) -> None:
        labels = QUADRANT_LABELS.astype("f4")
        for pattern, volume in {
                r"a\.nii: has 2 volumes": self.write_image("a.nii", np.stack([labels, labels], -1)),
                r"b\.nii: has the value 0\.25.*probability": self.write_image("b.nii", labels / 4),
                r"labels\.tsv: has no name for these labels of .*c\.nii: 4, 600": self.write_image("c.nii", labels * 2),
                r"d\.nii: has no valid sform or qform": self.write_image("d.nii", labels, sform_code=0),
                r"atlas\.space: is required": self.write_image("e.nii", labels, sform_code=ALIGNED),
                "no region that contains": self.write_image("f.nii", labels, from_matvec(np.eye(3), [500] * 3)),
                r"absent\.nii": "absent.nii"}.items():
            self.check_planning_error(pattern, atlas={"volume": volume})
        for pattern, text in {'line 3: the label 1 is both "A" and "B"': "1 A\n\n1 B\n",
                              "line 2: must begin with a label number": "1 A\nB 2\n",
                              "line 1: the label 1 has no name": "1 255 0 0\n2 0 255 0\n",
                              'has no column "index"': "name,colour\nA,red\n",
                              "is XML, but not an FSL atlas": "<atlas><data/></atlas>"}.items():
            self.check_planning_error(r"bad\.txt.*" + pattern, atlas={"labels": self.write_text("bad.txt", text)})
        self.check_planning_error(r"atlas\.labels: is required", atlas={"labels": ""})
        self.check_planning_error(r"sweep\.atlas\.space", sweep={"atlas.space": ["mni", "talairach"]})

    def test_rejects_positions_that_are_not_anatomical(self) -> None:
        self.check_planning_error(r"cannot be combined with cube\.box", cube={"box": [4, 4, 4]})
        self.write_scans(SCANNER)
        self.check_planning_error("theirs is the scanner's", atlas={"assume_mni_recordings": True})
        self.write_scans(ALIGNED)
        self.check_planning_error(r"set atlas\.assume_mni_recordings")


if __name__ == "__main__":
    unittest.main()
