#!/usr/bin/env python3
"""Runs studies with synthetic parameter maps, and checks the neurons' factors against nibabel and NumPy."""
import csv
import io
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

# Importing atlas_test skips this test if nibabel or NumPy is missing.
from atlas_test import ALIGNED, ICBM2TAL, MNI, apply_affine, from_matvec, nibabel, np

NEURONS = np.argwhere(np.ones((4, 4, 3))) * 10.0 - [15, 15, 0]
AFFINE = from_matvec(np.diag([-7, 7, 7]), [30.3, -30.3, -20.3])
CONNECTIVITY = {"type": "connectivity", "anova": False, "group_models": False}


def compute_expected_factors(values: np.ndarray, strength: float) -> np.ndarray:
    return 2 ** (strength * np.nan_to_num((values - np.nanmean(values)) / np.nanstd(values)).clip(-3, 3))


class MapTest(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.directory)
        self.random = np.random.default_rng(1)
        for index in range(6):
            self.write_table(f"{index}.csv", "F3,P4", self.random.normal(0, 10 + 10 * (index % 2), (400, 2)))
        (self.directory / "manifest.csv").write_text(
            "file,subject,state\n" + "".join(f"{i}.csv,S{i // 2},{'ab'[i % 2]}\n" for i in range(6)))
        self.write_table("neurons.csv", "x,y,z", NEURONS)

    def write_table(self, name: str, header: str, rows: Any) -> str:
        np.savetxt(self.directory / name, rows, "%.8g", ",", header=header, comments="")
        return name

    def write_volume(self, name: str, values: np.ndarray, sform_code: int = MNI) -> str:
        image = nibabel.Nifti1Image(values.astype("f4"), None)
        image.set_sform(AFFINE, sform_code)
        image.to_filename(self.directory / name)
        return name

    def run_program(self, *arguments: str, expected_exit_code: int = 0) -> str:
        result = subprocess.run([os.environ["SPIKESTUDY_PROGRAM"], *arguments], cwd=self.directory,
                                capture_output=True, text=True)
        self.assertEqual(result.returncode, expected_exit_code, result.stderr)
        return result.stderr if expected_exit_code or arguments[0] == "plan" else result.stdout

    def read_rows(self, *arguments: str) -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(self.run_program(*arguments))))

    def write_study(self, analyses: dict[str, dict[str, Any]]) -> None:
        (self.directory / "study.json").write_text(json.dumps({
            "data": {"manifest": "manifest.csv", "rate_hz": 100, "window_s": 1},
            "cube": {"neurons": "neurons.csv", "fan_out": 10}, "analyses": analyses}))

    def run_study(self, analyses: dict[str, dict[str, Any]]) -> None:
        self.write_study(analyses)
        self.run_program("run", "study.json", "--store", "s.db", "--workers", "1")

    def train_models(self, cubes: dict[str, dict[str, Any]]) -> dict[str, str]:
        """Returns the ID of the first subject's model for each `cube` section."""
        self.run_study({name: CONNECTIVITY | {"cube": cube} for name, cube in cubes.items()})
        rows = self.read_rows("query", "s.db", "select analysis, model from model_weights where subject = 'S0'")
        return {row["analysis"]: row["model"] for row in rows}

    def check_factors(self, model_id: str, values: np.ndarray, threshold_strength: float = 0.25) -> None:
        rows = self.read_rows("export", "s.db", "neurons", "--model", model_id)[:len(NEURONS)]
        for column, strength in ("threshold_factor", threshold_strength), ("leak_factor", 0.25):
            np.testing.assert_allclose([float(row[column]) for row in rows],
                                       compute_expected_factors(values, strength), rtol=1e-3)

    def test_factors_follow_maps_and_uniform_maps_have_no_effect(self) -> None:
        volume = self.random.uniform(1, 2, (10, 10, 10)) * (self.random.random((10, 10, 10)) < 0.8)
        mni_positions = apply_affine(np.linalg.inv(ICBM2TAL), NEURONS)
        values = volume[tuple(np.rint(apply_affine(np.linalg.inv(AFFINE), mni_positions.round(2))).astype(int).T)]
        numbers = np.arange(len(NEURONS))
        row_values = self.random.normal(size=len(NEURONS))
        models = self.train_models({
            "none": {},
            "uniform_volume": {"map": self.write_volume("uniform.nii", 0.1 * (volume > 0))},
            "uniform_table": {"map": self.write_table("uniform.csv", "neuron,value", [(3, 7.7), (5, 7.7)])},
            "volume": {"map": self.write_volume("map.nii.gz", volume), "map_threshold": -1},
            "numbers": {"map": self.write_table("numbers.csv", "neuron,value", np.c_[numbers, row_values][::-1])},
            "positions": {"map": self.write_table("genes.csv", "x,y,z,GRIA1", np.c_[mni_positions, row_values]),
                          "map_space": "mni", "map_column": "GRIA1"}})
        self.assertEqual(models["uniform_volume"], models["none"])
        self.assertEqual(models["uniform_table"], models["none"])
        self.assertEqual(models["positions"], models["numbers"])
        self.check_factors(models["volume"], np.where(values == 0, np.nan, values), -1)
        self.check_factors(models["numbers"], row_values)

    def test_classifier_is_exported_with_its_map_and_predicts_without_it(self) -> None:
        cube = {"map": self.write_volume("map.nii", self.random.uniform(1, 2, (10, 10, 10))), "model": "izhikevich",
                "long_distance_probability": 0.1}
        self.run_study({"a": {"type": "classification", "target": "state", "cube": cube,
                              "sweep": {"cube.map_threshold": [0.1, 0.5]}}})
        self.run_program("verify", "s.db")
        self.run_program("export", "s.db", "study", "--output", "exported")
        self.run_program("plan", str(next((self.directory / "exported").rglob("study.json"))))
        predictions = self.read_rows("predict", "s.db", "manifest.csv")
        self.assertEqual(len(predictions), 24)
        (self.directory / "map.nii").unlink()
        self.assertEqual(self.read_rows("predict", "s.db", "manifest.csv"), predictions)

    def test_adaptive_search_stores_and_checks_every_swept_map(self) -> None:
        maps = [self.write_table(f"map{i}.csv", "neuron,value", [(0, 1), (1 + i, 1 + i)]) for i in range(30)]
        self.run_study({"a": {"type": "classification", "target": "state", "sweep": {"cube.map": maps},
                              "search": {"method": "tpe", "trials": 4}, "validation": {"permutations": 0}}})
        self.assertIn("map0.csv: The parameter map has the same value", self.run_program("plan", "study.json"))
        self.run_program("export", "s.db", "study", "--output", "exported")
        self.assertCountEqual([path.name for path in (self.directory / "exported").rglob("map*.csv")], maps)

    def test_reports_invalid_maps(self) -> None:
        volume = np.ones((10, 10, 10))
        for cube, expected_pattern in (
            ({"map": self.write_volume("a.nii", volume, ALIGNED)}, r"cube\.map_space: is required"),
            ({"map": self.write_volume("b.nii", np.ones((2, 2, 2, 3)))}, r"b\.nii: has 3 volumes"),
            ({"map": self.write_volume("c.nii", 0 * volume)}, r"c\.nii has a value for no neuron"),
            ({"map": self.write_table("d.csv", "neuron,value", [(48, 1)])}, r"d\.csv, line 2.*from 0 to 47"),
            ({"map": self.write_table("e.csv", "neuron,value", [(4, 1), (4, 2)])}, r"line 3.*repeats neuron 4"),
            ({"map": self.write_table("f.csv", "x,y,z,value", np.c_[NEURONS / 1000, NEURONS[:, 0]])}, "millimetres"),
            ({"map": self.write_table("h.csv", "neuron,x,y,z,value", [(1, *NEURONS[0], 1)])}, "neuron 1 is not at"),
            ({"map": self.write_table("i.csv", "x,y,z,value", [(0, 0, 0, 1), (0, 0, 0.1, 2), (np.nan,) * 4,
                                                               (90, 0, 0, np.nan)])}, "millimetres"),
            ({"map": self.write_table("g.csv", "region,value", [(1, 1)])}, r'g\.csv: needs the column "neuron"'),
        ):
            with self.subTest(cube["map"]):
                self.write_study({"a": CONNECTIVITY | {"cube": cube}})
                self.assertRegex(self.run_program("plan", "study.json", expected_exit_code=2), expected_pattern)


if __name__ == "__main__":
    unittest.main()
