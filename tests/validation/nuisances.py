"""Measures false-positive rates in synthetic cohorts that have a nuisance variable and no effect."""
import csv
import math
from random import Random

from check_suite import CheckSuite
from noise_recordings import (make_autoregressive_series, make_evoked_response, make_noise, write_recording,
                              write_table)
from study_runner import StudyRunner, Settings
from markdown_tables import print_table_header

ALPHA = 0.05
# The p value of each test, or None if it was withheld.
PValues = dict[str, float | None]


def run_analysis(runner: StudyRunner, seed: int, data: Settings, analysis: Settings) -> None:
    runner.run_study({"seed": seed, "data": {"manifest": "data/manifest.csv", **data},
                      "cube": {"box": [6, 6, 5], "fan_out": 6}, "analyses": {"test": analysis}})


def run_anova(runner: StudyRunner, seed: int, data: Settings, factor_type: str, factor: str) -> PValues:
    run_analysis(runner, seed, data, {"type": "connectivity", factor_type: [factor], "group_models": False})
    return dict(runner.query_rows("SELECT measure, p FROM anova WHERE effect = ?", factor))


def run_prediction(runner: StudyRunner, seed: int, data: Settings, analysis: Settings) -> PValues:
    run_analysis(runner, seed, data, {"type": "classification", **analysis})
    table_name = "regression_scores" if analysis.get("type") == "regression" else "scores"
    return dict(runner.query_rows(f"SELECT method, p_permutation FROM {table_name}"))


def write_evoked_cohort(runner: StudyRunner, seed: int, trial_counts: tuple[int, int],
                        offsets_uv: tuple[int, int]) -> None:
    rng = Random(seed)
    rows = []
    for subject in range(10):
        gain = rng.lognormvariate(0, 0.1)
        for condition, trial_count, offset_uv in zip("ab", trial_counts, offsets_uv):
            file_name = f"{subject}{condition}.csv"
            signal = make_evoked_response(rng, trial_count, gain)
            write_recording(runner.directory / "data" / file_name,
                            [[value + offset_uv for value in row] for row in signal])
            rows.append([file_name, subject, condition, trial_count])
    write_table(runner.directory / "data/manifest.csv", ["file", "subject", "condition", "trial_count"], rows)


EVOKED_SETTINGS = {"kind": "erp", "rate_hz": 128}


def simulate_known_trial_counts(runner: StudyRunner, seed: int) -> PValues:
    write_evoked_cohort(runner, seed, (7, 13), (0, 0))
    return run_anova(runner, seed, {**EVOKED_SETTINGS, "trials_column": "trial_count"}, "within", "condition")


def simulate_unknown_trial_counts(runner: StudyRunner, seed: int) -> PValues:
    write_evoked_cohort(runner, seed, (7, 13), (0, 0))
    return run_anova(runner, seed, EVOKED_SETTINGS, "within", "condition")


def simulate_offsets(runner: StudyRunner, seed: int) -> PValues:
    write_evoked_cohort(runner, seed, (10, 10), (0, 20))
    return run_prediction(runner, seed, EVOKED_SETTINGS, {"target": "condition", "validation": {"folds": 5}})


def simulate_sampling_rates(runner: StudyRunner, seed: int) -> PValues:
    rows = []
    for rate_hz in (125, 250):
        runner.synthesize_cohort(f"data/{rate_hz}", seed=1000 * rate_hz + seed, effects="none", people=2,
                                 rate_hz=rate_hz, seconds=8)
        with (runner.directory / f"data/{rate_hz}/manifest.csv").open() as file:
            rows += [[f"{rate_hz}/{row['file']}", f"{rate_hz}-{row['subject']}", rate_hz]
                     for row in csv.DictReader(file) if row["time"] == "T1"]
    write_table(runner.directory / "data/manifest.csv", ["file", "subject", "group"], rows)
    return run_anova(runner, seed, {"resample_hz": 250, "window_s": 0.25}, "between", "group")


def simulate_artefact_rejection(runner: StudyRunner, seed: int) -> PValues:
    rng = Random(seed)
    rows = []
    for subject in range(8):
        sd_uv = 10 * rng.lognormvariate(0, 0.1)
        for time, artefact_count in (("T1", 0), ("T2", 24)):
            signal = make_noise(rng, 32 * 32, sd_uv)
            for window in rng.sample(range(32), artefact_count):
                signal[0][32 * window + 16] += 400
            write_recording(runner.directory / f"data/{subject}{time}.csv", signal)
            rows.append([f"{subject}{time}.csv", subject, time])
    write_table(runner.directory / "data/manifest.csv", ["file", "subject", "time"], rows)
    return run_anova(runner, seed, {"rate_hz": 64, "window_s": 0.5, "reject_uv": 200}, "within", "time")


def simulate_bad_spans(runner: StudyRunner, seed: int) -> PValues:
    """Simulates unwindowed recordings of 24 s with 1 or 8 marked artefacts of 0.5 s."""
    rng = Random(seed)
    rows = []
    for subject in range(8):
        sd_uv = 10 * rng.lognormvariate(0, 0.1)
        for time, artefact_count in (("T1", 1), ("T2", 8)):
            signal = make_noise(rng, 24 * 64, sd_uv)
            start_indices = rng.sample(range(0, 24 * 64, 32), artefact_count)
            for channel in signal:
                for start_index in start_indices:
                    span = slice(start_index, start_index + 32)
                    channel[span] = [30 * value for value in channel[span]]
            file_stem = f"{subject}{time}"
            write_recording(runner.directory / f"data/{file_stem}.csv", signal)
            write_table(runner.directory / f"data/{file_stem}_events.csv", ["onset", "duration", "trial_type"],
                        ([start_index / 64, 0.5, "BAD_muscle"] for start_index in start_indices))
            rows.append([f"{file_stem}.csv", subject, time, f"{file_stem}_events.csv"])
    write_table(runner.directory / "data/manifest.csv", ["file", "subject", "time", "events"], rows)
    return run_anova(runner, seed, {"rate_hz": 64}, "within", "time")


def simulate_label_runs(runner: StudyRunner, seed: int, run_length: int) -> PValues:
    """Simulates 120 trials of 1 s whose label alternates every `run_length` trials.

    Each channel's log amplitude drifts with an SD of 0.3 and a time constant of 20 s.
    """
    rng = Random(seed)
    signal = make_noise(rng, 120 * 64, 10)
    for channel in signal:
        for index, drift in enumerate(make_autoregressive_series(rng, len(channel), math.exp(-1 / (20 * 64)))):
            channel[index] *= math.exp(0.3 * drift)
    write_recording(runner.directory / "data/recording.csv", signal)
    write_table(runner.directory / "data/events.csv", ["onset", "duration", "trial_type"],
                ([trial, 1, "ab"[trial // run_length % 2]] for trial in range(120)))
    write_table(runner.directory / "data/manifest.csv", ["file", "subject", "events"],
                [["recording.csv", 1, "events.csv"]])
    return run_prediction(runner, seed, {"kind": "eeg", "rate_hz": 64, "events": ["a", "b"]}, {"target": "event"})


def write_subject_cohort(runner: StudyRunner, seed: int) -> None:
    """Writes twelve subjects with 4 to 12 s of noise, individual channel gains, and an arbitrary group and score."""
    rng = Random(seed)
    rows = []
    for subject in range(12):
        signal = make_noise(rng, 64 * rng.choice([4, 8, 12]), 10)
        gains = [rng.lognormvariate(0, 0.2) for _ in signal]
        write_recording(runner.directory / f"data/{subject}.csv",
                        [[gain * value for value in channel] for gain, channel in zip(gains, signal)])
        rows.append([f"{subject}.csv", subject, "ab"[subject % 2], round(rng.gauss(0, 1), 3)])
    write_table(runner.directory / "data/manifest.csv", ["file", "subject", "group", "iq"], rows)


def simulate_subject_target(runner: StudyRunner, seed: int) -> PValues:
    write_subject_cohort(runner, seed)
    return run_prediction(runner, seed, {"rate_hz": 64, "window_s": 1}, {"type": "regression", "target": "iq"})


def simulate_window_sweep(runner: StudyRunner, seed: int) -> PValues:
    write_subject_cohort(runner, seed)
    return run_prediction(runner, seed, {"rate_hz": 64, "window_s": 1}, {
        "target": "group", "validation": {"folds": 3}, "sweep": {"data.window_s": [1, 2]}})


def simulate_unequal_classes(runner: StudyRunner, seed: int) -> PValues:
    runner.synthesize_cohort("data", seed=seed, design="oddball", effects="none", people=1, rate_hz=64,
                             trials="100,20,0")
    return run_prediction(runner, seed, {"events": ["standard", "target"], "epoch_s": [-0.1, 0.5]},
                          {"target": "event", "where": {"subject": "sub-01", "time": "T1"}})


DESIGNS = {
    "Evoked responses of 7 against 13 trials": simulate_known_trial_counts,
    "The same, without `trials_column`": simulate_unknown_trial_counts,
    "One group at 125 Hz and one at 250 Hz": simulate_sampling_rates,
    "Rejection leaves 32 against 8 windows": simulate_artefact_rejection,
    "One bad span against eight": simulate_bad_spans,
    "Short ERP files with an offset in one class": simulate_offsets,
    "Drift, and labels in 6 runs of 20 trials": lambda runner, seed: simulate_label_runs(runner, seed, 20),
    "Drift, and labels in 20 runs of 6 trials": lambda runner, seed: simulate_label_runs(runner, seed, 6),
    "Regression of one value per subject": simulate_subject_target,
    "A sweep of `window_s`": simulate_window_sweep,
    "100 trials against 20": simulate_unequal_classes}


def run_check(suite: CheckSuite) -> None:
    # At a true rate of 5%, P(more than 2 rejections in 6 cohorts) = 1/450 and P(more than 16 in 200) = 1/40.
    cohort_count, max_rejections = (6, 2) if suite.is_quick else (200, 16)
    print_table_header("Design", f"p ≤ 0.05 in {cohort_count} cohorts", "Withheld")
    for design_name, simulate_cohort in DESIGNS.items():
        results = suite.run_trials(range(1, cohort_count + 1), simulate_cohort)
        rejection_counts = {test: sum((result[test] or 1) <= ALPHA for result in results) for test in results[0]}
        withheld_count = sum(None in result.values() for result in results)
        rate_summary = ", ".join(f"`{test}` {count / cohort_count:.1%}" for test, count in rejection_counts.items())
        suite.report_row([design_name, rate_summary, f"{withheld_count / cohort_count:.1%}"],
                         max(rejection_counts.values()) <= max_rejections)
