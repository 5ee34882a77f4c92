"""Tests swarm selection through the commands of the program, whose path is the first argument."""
import csv
import json
import sys
import tempfile
import unittest
from pathlib import Path

from model_selection import SMALL_CUBE
from study_runner import Settings, StudyRunner, override_settings
from swarm import Design, make_study, write_cohort

DESIGN = Design(group_count=1, effect=1, voxel_count=100, selected_count=2, run_count=3, trials_per_run=40)


class SwarmCommandsTest(unittest.TestCase):
    def setUp(self) -> None:
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.runner = StudyRunner(Path(sys.argv[1]).resolve(), Path(directory.name))
        write_cohort(self.runner, DESIGN, 1)

    def make_study(self, overrides: Settings) -> Settings:
        return override_settings(make_study(DESIGN, 1, ("swarm",)), {"cube": SMALL_CUBE, **overrides})

    def test_stored_study_is_verified_predicted_and_exported(self) -> None:
        self.runner.run_study(self.make_study({"selection.particles": 5}), worker_count=2)
        self.assertEqual(self.runner.query_rows("SELECT count(*) FROM selected_channels GROUP BY channel"),
                         [(3,), (3,)])
        self.runner.run_command("verify", "study.sqlite", "--workers", 1)

        rows = csv.DictReader(self.runner.run_command("predict", "study.sqlite", "data/manifest.csv").splitlines())
        self.assertGreater(sum(row["predicted"] == row["truth"] for row in rows), 108)
        # This command fails unless it selects the fold's voxels again.
        self.runner.run_command("predict", "study.sqlite", "data/manifest.csv", "--fold", 2)

        self.runner.run_command("export", "study.sqlite", "study", "--output", "exported")
        (study_path,) = (self.runner.directory / "exported").glob("*.json")
        self.assertEqual(json.loads(study_path.read_text())["analyses"]["swarm"]["selection"],
                         {"count": 2, "method": "swarm", "particles": 5})

    def test_sweep_prefers_swarm_and_omits_its_keys_for_snr(self) -> None:
        self.runner.run_study(self.make_study({
            "analyses.swarm.sweep": {"selection.method": ["snr", "swarm"], "selection.iterations": [0, 5]}}))
        rows = self.runner.query_rows('SELECT "selection.method", count(*), sum(chosen) FROM sweep GROUP BY 1')
        self.assertEqual(rows, [("snr", 1, 0), ("swarm", 2, 3)])
        self.assertEqual(self.runner.query_rows("SELECT DISTINCT p_exact FROM scores"), [(1 / 40,)])

    def test_regression_rejects_snr(self) -> None:
        study = self.make_study(
            {"analyses.swarm": {"type": "regression", "target": "score", "selection": {"count": 2}}})
        with self.assertRaisesRegex(RuntimeError, 'selection.count.*set selection.method to "swarm"'):
            self.runner.run_study(study)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
