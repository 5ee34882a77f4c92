"""Tests the data kind "series" through the commands of the program, whose path is the first argument."""
import csv
import json
import sys
import tempfile
import unittest
from datetime import date, datetime, timedelta
from pathlib import Path
from random import Random
from typing import Iterable, Sequence

from noise_recordings import write_table
from series import Design, make_sensor_signal, write_sensor_cohort
from study_runner import Settings, StudyRunner

DESIGN = Design(variable_count=6, length=40, recordings_per_subject=2, autocorrelation=0.5, lag=1)
TRADING_DAYS = [day for offset in range(56) if (day := date(2024, 1, 1) + timedelta(offset)).weekday() < 5]


class SeriesTest(unittest.TestCase):
    def setUp(self) -> None:
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.runner = StudyRunner(Path(sys.argv[1]).resolve(), Path(directory.name))

    def write_cohort(self, effect: str, changed_subject: int | None = None) -> None:
        signals = [make_sensor_signal(Random(index + 100 * (index // 2 == changed_subject)), DESIGN, effect, index % 2,
                                      [1, 4]) for index in range(16)]
        write_sensor_cohort(self.runner, Random(1), signals, DESIGN.recordings_per_subject)

    def run_analysis(self, analysis: Settings, **data: object) -> None:
        self.runner.run_study({"data": {"manifest": "data/manifest.csv", "kind": "series", **data},
                               "cube": {"box": [6, 6, 6]}, "analyses": {"state": analysis}})

    def classify(self, **settings: object) -> None:
        self.run_analysis({"type": "classification", "target": "state", "validation": {"folds": 4, "permutations": 0},
                           **settings})

    def inspect_table(self, columns: Sequence[str], leading_cells: Iterable[Sequence[object]]) -> Settings:
        """Fills the remaining `columns` with noise."""
        rng = Random(1)
        write_table(self.runner.directory / "table.csv", columns,
                    ([*cells, *(round(rng.gauss(20, 3), 2) for _ in columns[len(cells):])] for cells in leading_cells))
        inspection: Settings = json.loads(self.runner.run_command("inspect", "table.csv", "--series", "--format=json"))
        return inspection

    def test_time_columns_are_not_variables(self) -> None:
        hours = [datetime(2024, 2, 28) + timedelta(hours=index) for index in range(60)]
        layouts: dict[tuple[str, ...], list[Sequence[object]]] = {
            **{(f"Date {pattern}",): [[day.strftime(pattern)] for day in TRADING_DAYS]
               for pattern in ("%Y-%m-%d", "%m/%d/%Y", "%d.%m.%y", "%b %d, %Y", "%Y%m%d")},
            ("", "month"): [[index, f"{2000 + index // 12}-{index % 12 + 1:02}"] for index in range(40)],
            ("Date", "Time"): [[time.strftime("%d/%m/%Y"), time.strftime("%I:%M %p")] for time in hours],
            ("No", "year", "month", "day", "hour"): [[i + 1, *time.timetuple()[:4]] for i, time in enumerate(hours)],
            ("elapsed_ms",): [[100 * index + index % 3] for index in range(40)]}
        variables = ["T", "index", "steps", "time_in_bed", "battery (mV)", "O2"]
        for columns, rows in layouts.items():
            with self.subTest(columns):
                inspection = self.inspect_table([*columns, *variables], rows)
                self.assertEqual([channel["name"] for channel in inspection["channels"]], variables)
                self.assertEqual(inspection["breaks_s"], [])

    def test_gap_is_a_break(self) -> None:
        times = [[f"10:{minute:02}"] for minute in [*range(25), *range(27, 50)]]
        self.assertEqual(self.inspect_table(["clock", "flow"], times)["breaks_s"], [25])

    def test_invalid_times_are_reported(self) -> None:
        days_by_message: dict[str, Sequence[object]] = {
            "line 3.*earlier than.*sort the rows": TRADING_DAYS[::-1],
            "line 3.*equals that of the previous row": sorted(2 * TRADING_DAYS),
            "line 42.*no valid time": [*TRADING_DAYS, "2024-02-30"],
            "line 5.*irregular": [index + 5 * (index // 3) for index in range(40)]}
        for message, days in days_by_message.items():
            with self.subTest(message), self.assertRaisesRegex(RuntimeError, "table.csv, " + message):
                self.inspect_table(["date", "close"], [[day] for day in days])

    def test_stacked_series_are_rejected_unless_they_are_consecutive_trials(self) -> None:
        with self.assertRaisesRegex(RuntimeError, "line 42.*returns to its first value"):
            self.inspect_table(["date", "ticker", "close"], ([day, name] for name in "AB" for day in TRADING_DAYS))
        inspection = self.inspect_table(["time", "trial", "a"], ([t, trial] for trial in (1, 2) for t in range(30)))
        self.assertEqual(len(inspection["breaks_s"]), 1)

    def test_months_do_not_split_a_series(self) -> None:
        months = [divmod(index, 12) for index in range(24002, 24050)]
        for columns, rows in ((["year", "month"], [[year, month + 1] for year, month in months]),
                              (["date"], [[100 * year + month + 1] for year, month in months])):
            self.assertEqual(self.inspect_table([*columns, "a", "b"], rows)["breaks_s"], [])

    def test_numeric_names_are_a_header(self) -> None:
        inspection = self.inspect_table(["Date", "1", "2", "5", "10"], ([day] for day in TRADING_DAYS))
        self.assertEqual([channel["name"] for channel in inspection["channels"]], ["1", "2", "5", "10"])

    def test_prices_with_a_currency_sign_are_not_dropped(self) -> None:
        write_table(self.runner.directory / "data/manifest.csv", ["file", "subject"], [["../table.csv", "a"]])
        self.inspect_table(["Date", "Close", "Volume"], ([day, f"${day.day}.5"] for day in TRADING_DAYS))
        with self.assertRaisesRegex(RuntimeError, "Close"):
            self.run_analysis({"type": "regression", "target": "Volume", "horizon_s": 1}, window_s=3)

    def test_init_recognises_eeg_with_auxiliary_channels(self) -> None:
        rng = Random(1)
        write_table(self.runner.directory / "eeg/s1.csv", ["time", "C3", "Cz", "C4", "EOG1", "EOG2", "EOG3"],
                    ([index / 250, *(round(rng.gauss(0, 10), 2) for _ in range(6))] for index in range(500)))
        self.runner.run_command("init", "eeg", "--output", "study")
        self.assertNotIn("series", (self.runner.directory / "study/study.json").read_text())

    def test_classifier_is_verified_applied_and_exported(self) -> None:
        self.write_cohort("level")
        self.classify(sweep={"cube.placement": ["graph_matching", "random"]})
        self.runner.run_command("verify", "study.sqlite", "--workers", 1)
        self.runner.run_command("export", "study.sqlite", "study", "--output", "exported")
        rows = list(csv.reader((self.runner.directory / "data/1.csv").read_text().splitlines()))

        def predict_table(table: list[list[str]]) -> dict[str, str]:
            write_table(self.runner.directory / "new.csv", table[0], table[1:])
            write_table(self.runner.directory / "manifest.csv", ("file", "subject"), [("new.csv", "new")])
            output = self.runner.run_command("predict", "study.sqlite", "manifest.csv")
            return next(csv.DictReader(output.splitlines()))

        prediction = predict_table(rows)
        self.assertEqual(prediction["predicted"], "b")
        self.assertEqual(predict_table([row[::-1] for row in rows]), prediction)
        with self.assertRaisesRegex(RuntimeError, 'variable "P6" has a mean of.*unit'):
            predict_table([rows[0], *([*row[:-1], str(1000 * float(row[-1]))] for row in rows[1:])])
        with self.assertRaisesRegex(RuntimeError, 'no variable "P6", which the classifier needs'):
            predict_table([row[:-1] for row in rows])

    def test_fold_model_ignores_its_test_subjects(self) -> None:
        models = []
        for changed_subject in (None, 0):
            self.write_cohort("lag", changed_subject)
            self.runner.store.unlink(missing_ok=True)
            self.classify()
            models.append({model for model, in self.runner.query_rows("SELECT models FROM folds")})
        self.assertEqual((len(models[0]), len(models[0] & models[1])), (4, 1))

    def test_init_writes_a_study_that_finds_the_lag(self) -> None:
        self.write_cohort("lag")
        self.runner.run_command("init", "data/manifest.csv", "--rate-hz=1")
        self.runner.run_command("run", "study.json", "--workers", 1, "--set", "cube.box=[6,6,6]",
                                "--set", "validation.permutations=0")
        self.assertGreater(self.runner.query_value("SELECT accuracy FROM scores WHERE method = 'screened'"), 0.8)
        self.assertEqual(self.runner.query_rows("SELECT DISTINCT site FROM site_means"), [("all",)])
        pair = self.runner.query_rows("SELECT source, target FROM coupling_tests WHERE measure = 'direction' "
                                      "AND effect = 'state' ORDER BY f DESC")[0]
        self.assertEqual(pair, ("P2", "P5"))

    def test_given_positions_are_kept(self) -> None:
        self.write_cohort("level")
        positions = [("P1", 3.5, -7, 0), ("P4", -20, 11, 9)]
        write_table(self.runner.directory / "positions.csv", ("name", "x", "y", "z"), positions)
        self.run_analysis({"type": "connectivity", "within": ["state"], "group_models": False},
                          positions="positions.csv")
        rows = self.runner.query_rows("SELECT channel, x, y, z FROM variable_positions")
        self.assertEqual([rows[0], rows[3]], positions)
        self.assertEqual(len({row[1:] for row in rows}), 6)
        self.assertEqual(self.runner.query_rows("SELECT channel FROM channel_tests WHERE measure = 'mean_level' AND "
                                                "p_max < 0.02"), [("P2",), ("P5",)])

    def test_keys_for_eeg_are_rejected(self) -> None:
        self.write_cohort("level")
        with self.assertRaisesRegex(RuntimeError, "(?s)reject_uv.*not apply to a series.*threshold.*not apply"):
            self.classify(data={"reject_uv": 100}, encoder={"threshold": 1})


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
