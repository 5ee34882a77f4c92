"""Checks that forecasts of synthetic series use no later values, and beat persistence only if they are predictable."""
import csv
import io
from itertools import accumulate
from random import Random
from statistics import fmean

from check_suite import CheckSuite
from markdown_tables import print_table_header
from noise_recordings import Signal, write_table
from study_runner import Settings, StudyRunner, override_settings

ALPHA = 0.05
VARIABLES = ("level", "driver", "other")
DELAY = 4
HORIZON = 3
WINDOW = 12
METHODS = ("linear", "untrained", "no_cube", "baseline")
STUDY = {"data": {"manifest": "data/manifest.csv", "rate_hz": 1, "window_s": WINDOW},
         "analyses": {"forecast": {"type": "regression", "target": "level", "horizon_s": HORIZON}}}
SMALL_CUBE = {"cube.box": [5, 5, 5]}
Scores = dict[str, tuple[float, float]]


def make_series(rng: Random, length: int, is_predictable: bool) -> Signal:
    """Returns random walks. If `is_predictable` is true, the first is instead the delayed second plus noise."""
    level, driver, other = (list(accumulate(rng.gauss(0, 1) for _ in range(length + DELAY))) for _ in VARIABLES)
    if is_predictable:
        level = [value + rng.gauss(0, 0.3) for value in driver]
    return [[1000 + 20 * value for value in level[:length]], driver[DELAY:], other[DELAY:]]


def write_cohort(runner: StudyRunner, directory: str, recordings: list[Signal]) -> None:
    for index, signal in enumerate(recordings):
        write_table(runner.directory / directory / f"{index}.csv", VARIABLES, zip(*signal))
    write_table(runner.directory / directory / "manifest.csv", ("file", "subject"),
                ((f"{index}.csv", index) for index in range(len(recordings))))


def measure_skill(runner: StudyRunner, trial: tuple[int, bool, int, Settings]) -> Scores:
    """Returns the skill and the p value of each method, for a seed, predictability, subject count and settings."""
    seed, is_predictable, subject_count, overrides = trial
    rng = Random(seed)
    write_cohort(runner, "data", [make_series(rng, 360 // subject_count + WINDOW + HORIZON, is_predictable)
                                  for _ in range(subject_count)])
    runner.run_study(override_settings(STUDY, {"seed": seed, **overrides}))
    rows = runner.query_rows("SELECT method, skill, p FROM forecast_scores")
    return {method: (skill, p) for method, skill, p in rows}


def check_skill(suite: CheckSuite) -> None:
    print_table_header("Series", "Subjects", "Method", "Mean skill", "Significant wins over persistence")
    designs = [(False, 1, 2), (True, 1, 1)] if suite.is_quick else [(False, 1, 100), (False, 6, 50), (True, 1, 10)]
    for is_predictable, subject_count, seed_count in designs:
        results = suite.run_trials([(seed, is_predictable, subject_count, SMALL_CUBE if suite.is_quick else {})
                                    for seed in range(1, seed_count + 1)], measure_skill)
        for method in METHODS:
            mean_skill = fmean(scores[method][0] for scores in results)
            win_count = sum(scores[method][0] > 0 and scores[method][1] < ALPHA for scores in results)
            has_passed = (mean_skill > 0.7 and win_count == seed_count if is_predictable
                          else mean_skill <= 0 and win_count <= 0.08 * seed_count)
            suite.report_row(["Follows another variable" if is_predictable else "Random walk", subject_count, method,
                              f"{mean_skill:.3f}", f"{win_count} of {seed_count}"], has_passed)


def count_changed_forecasts(runner: StudyRunner, overrides: Settings) -> tuple[int, int, int]:
    """Replaces both subjects' data from the second origin of fold 2 on.

    Returns the number of forecasts with earlier origins, how many of those changed, and how many later ones changed.
    """
    rng = Random(1)
    recordings = [make_series(rng, length, True) for length in (200, 150)]
    study = override_settings(STUDY, {**SMALL_CUBE, "validation.folds": 3, **overrides})
    query = "SELECT method, subject, origin_s, predicted FROM forecasts"
    write_cohort(runner, "data", recordings)
    runner.run_study(study)
    forecasts = runner.query_rows(query)
    last_index = int(runner.query_value("SELECT min(origin_s) FROM forecasts WHERE fold = 2"))
    write_cohort(runner, "data", [[values[:last_index + 1] + [rng.gauss(500, 300) for _ in values[last_index + 1:]]
                                   for values in signal] for signal in recordings])
    runner.run_study(study)
    changed_rows = set(forecasts) - set(runner.query_rows(query))
    changed_early_count = sum(row[2] <= last_index for row in changed_rows)
    return sum(row[2] <= last_index for row in forecasts), changed_early_count, len(changed_rows) - changed_early_count


def check_causality(suite: CheckSuite) -> None:
    sweep = {"data.window_s": [8, WINDOW], "readout.penalty": [10, 100, 1000, 10000]}
    variants: dict[str, Settings] = {"Sweep and swarm selection": {
        "analyses.forecast.sweep": sweep, "selection": {"count": 2, "method": "swarm"}}}
    if not suite.is_quick:
        variants |= {"Defaults": {},
                     "Levels, whitened": {"data.baseline_s": [], "encoder.whiten": True},
                     "Local inputs and deSNN": {"cube.inputs": "local", "readout.method": "desnn"},
                     "Sweep with halving": {"analyses.forecast.sweep": sweep, "search.halving": 2}}
    print_table_header("Settings", "Earlier forecasts that changed", "Later forecasts that changed")
    for name, counts in zip(variants, suite.run_trials(variants.values(), count_changed_forecasts)):
        early_count, changed_early_count, changed_late_count = counts
        suite.report_row([name, f"{changed_early_count} of {early_count}", changed_late_count],
                         changed_early_count == 0 and early_count > 0 and changed_late_count > 0)


def list_failed_guards(runner: StudyRunner) -> list[str]:
    """Returns the keys that would let later values into a forecast, but that `run` does not reject by name."""
    invalid_settings: Settings = {"data.kind": "eeg", "data.filter_hz": [0.01, 0.2], "data.resample_hz": 2,
                                  "bands.slow": [0.01, 0.1], "encoder.scope": "recording",
                                  "validation.protocol": "paper"}
    try:
        runner.run_study(override_settings(STUDY, invalid_settings))
    except RuntimeError as error:
        return [key for key in invalid_settings if f"{key}: " not in str(error)]
    return list(invalid_settings)


def evaluate_stored_model(runner: StudyRunner, seed: int) -> dict[str, bool]:
    rng = Random(seed)
    write_cohort(runner, "data", [make_series(rng, 500, True)])
    new_signal = [[value + 300 for value in values] for values in make_series(rng, 151, True)]
    write_cohort(runner, "new", [new_signal])
    failed_guards = list_failed_guards(runner)
    runner.run_study(override_settings(STUDY, {**SMALL_CUBE, "data.step_s": 2, "validation.folds": 2}))

    def read_forecasts(*arguments: object) -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(runner.run_command("predict", runner.store, *arguments))))

    rows = read_forecasts("new/manifest.csv")
    known_rows = [row for row in rows if row["truth"]]
    errors, persistence_errors = (fmean((float(row[column]) - float(row["truth"])) ** 2 for row in known_rows)
                                  for column in ("predicted", "last_value"))
    fold_forecasts = {float(row["origin_s"]): float(row["predicted"])
                      for row in read_forecasts("data/manifest.csv", "--fold", 2)}
    return {
        "Settings that use later values are rejected": not failed_guards,
        "The target is the value one horizon after the window": all(
            float(row["truth"]) == new_signal[0][int(float(row["origin_s"])) + HORIZON] for row in known_rows),
        "New levels outside the training range have a skill above 0.4": errors < 0.6 * persistence_errors,
        "The last time point has a forecast without a target": (
            float(rows[-1]["origin_s"]) == 150 and not rows[-1]["truth"] and bool(rows[-1]["predicted"])),
        "A fold's model repeats its stored forecasts": max(
            abs(fold_forecasts[origin_s] - predicted) for origin_s, predicted in runner.query_rows(
                "SELECT origin_s, predicted FROM forecasts WHERE fold = 2 AND method = 'linear'")) < 1e-6}


def run_check(suite: CheckSuite) -> None:
    print_table_header("Property", "Holds")
    for name, has_passed in suite.run_trials([1], evaluate_stored_model)[0].items():
        suite.report_row([name, "yes" if has_passed else "no"], has_passed)
    check_causality(suite)
    check_skill(suite)
