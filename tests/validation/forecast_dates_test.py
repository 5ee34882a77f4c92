"""Tests how a forecast aligns its recordings in time. The path of the program is the first argument."""
import sys
import tempfile
import unittest
from datetime import datetime, timedelta, timezone
from pathlib import Path
from random import Random
from typing import Callable, Sequence

from forecast import HORIZON, SMALL_CUBE, STUDY, VARIABLES, make_series
from noise_recordings import write_table
from study_runner import StudyRunner, override_settings

START = datetime(2024, 1, 2, tzinfo=timezone.utc)
SIGNAL_ROWS = list(zip(*make_series(Random(1), 400, False)))
# Returns the time cells, by column name, of a row of SIGNAL_ROWS.
Clock = Callable[[int], dict[str, object]]


def format_time(pattern: str, **offset: float) -> str:
    return (START + timedelta(**offset)).strftime(pattern)


CLOCKS: dict[str, Clock] = {
    "dates": lambda index: {"date": format_time("%m/%d/%Y", days=index)},
    "months": lambda index: {"date": f"01/{index % 12 + 1:02}/{1980 + index // 12}"},
    "Unix times": lambda index: {"timestamp": int(START.timestamp() + index) * 1000},
    "one date per file": lambda index: {"date": format_time("%m/%d/%Y", days=index // 100 * 10),
                                        "time": format_time("%H:%M", minutes=index % 100)},
    "numbers": lambda index: {"t": index}}


class ForecastDatesTest(unittest.TestCase):
    def setUp(self) -> None:
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.runner = StudyRunner(Path(sys.argv[1]).resolve(), Path(directory.name))

    def run_forecast(self, recordings: Sequence[tuple[str, range, Clock]]) -> None:
        """Each recording has a subject, its rows of SIGNAL_ROWS, and a clock."""
        for file_index, (_, indices, clock) in enumerate(recordings):
            write_table(self.runner.directory / f"data/{file_index}.csv", [*clock(0), *VARIABLES],
                        ([*clock(index).values(), *SIGNAL_ROWS[index]] for index in indices))
        write_table(self.runner.directory / "data/manifest.csv", ("file", "subject"),
                    ((f"{file_index}.csv", recording[0]) for file_index, recording in enumerate(recordings)))
        self.runner.run_study(override_settings(STUDY, {**SMALL_CUBE, "data.step_s": 2, "validation.folds": 3}))

    def list_test_periods(self) -> list[tuple[int, int]]:
        """Returns the first and the last row of SIGNAL_ROWS that is an origin in each fold."""
        origins_by_fold: dict[int, list[int]] = {}
        for fold, truth in self.runner.query_rows("SELECT fold, truth FROM forecasts WHERE method = 'persistence'"):
            target_index = min(range(len(SIGNAL_ROWS)), key=lambda index: abs(SIGNAL_ROWS[index][0] - truth))
            origins_by_fold.setdefault(fold, []).append(target_index - HORIZON)
        return [(min(origins), max(origins)) for _, origins in sorted(origins_by_fold.items())]

    def assert_folds_follow_each_other(self) -> None:
        periods = self.list_test_periods()
        self.assertEqual(len(periods), 3)
        self.assertLess(periods[0][1], periods[1][0])
        self.assertLess(periods[1][1], periods[2][0])

    def test_subjects_with_different_starts_are_aligned(self) -> None:
        for name in ("dates", "months", "numbers"):
            with self.subTest(name):
                self.run_forecast([("a", range(200), CLOCKS[name]), ("b", range(70, 270), CLOCKS[name])])
                self.assert_folds_follow_each_other()

    def test_dates_order_the_recordings_of_a_subject(self) -> None:
        for name in ("Unix times", "one date per file"):
            with self.subTest(name):
                self.run_forecast([("a", range(start, start + 100), CLOCKS[name]) for start in (200, 100, 0)])
                self.assert_folds_follow_each_other()

    def test_row_numbers_of_a_split_table_do_not_separate_simultaneous_series(self) -> None:
        self.run_forecast([("a", range(200), CLOCKS["numbers"]), ("b", range(199), lambda index: {"t": 200 + index})])
        self.assert_folds_follow_each_other()

    def test_simultaneous_subjects_are_not_independent_units(self) -> None:
        self.run_forecast([(f"S{index}", range(220 + index), CLOCKS["dates"]) for index in range(5)])
        self.assertEqual(self.runner.query_rows("SELECT DISTINCT paired_by FROM forecast_scores"), [("block",)])

    def test_unknown_order_is_an_error(self) -> None:
        with self.assertRaisesRegex(RuntimeError, r"1\.csv: has no dates, whereas .*0\.csv has"):
            self.run_forecast([("a", range(100), CLOCKS["dates"]), ("b", range(99), CLOCKS["numbers"])])
        with self.assertRaisesRegex(RuntimeError, r"0\.csv: its dates may have the day or the month first"):
            self.run_forecast([("a", range(100), lambda index: {"time": f"01/02/2024 {index // 60}:{index % 60:02}"}),
                               ("a", range(99), lambda index: {"time": f"02/01/2024 {index // 60}:{index % 60:02}"})])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
