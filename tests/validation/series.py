"""Measures the default classification of synthetic sensors that have no positions, and their placement."""
import math
from itertools import combinations
from random import Random
from statistics import fmean
from typing import NamedTuple

from check_suite import CheckSuite
from markdown_tables import print_table_header
from noise_recordings import Signal, make_autoregressive_series, write_table
from study_runner import StudyRunner

EFFECTS = ("level", "variance", "lag")
RECORDING_COUNT = 40


class Design(NamedTuple):
    variable_count: int
    length: int
    recordings_per_subject: int
    autocorrelation: float
    lag: int


DESIGNS = (Design(2, 30, 1, 0.3, 2), Design(3, 1000, 4, 0.9, 7), Design(5, 60, 10, 0.6, 1), Design(12, 150, 1, 0, 4),
           Design(24, 300, 2, 0.8, 5), Design(50, 30, 4, 0.4, 3))


def make_sensor_signal(rng: Random, design: Design, effect: str, class_index: int, affected: list[int]) -> Signal:
    """Returns variables with an SD of 1. In class 1, those in `affected` are 2 higher or have an SD of 2.5.

    For the effect "lag", they form pairs with a common source, and the class decides which of a pair leads. Their
    levels, variances, spectra and simultaneous correlations are therefore equal in both classes.
    """
    def make_series(length: int) -> list[float]:
        return make_autoregressive_series(rng, length, design.autocorrelation)

    signal = [make_series(design.length) for _ in range(design.variable_count)]
    if effect == "lag":
        for pair in zip(affected[::2], affected[1::2]):
            source = make_series(design.length + design.lag)
            for index, values in zip(pair[::-1] if class_index else pair, (source, source[design.lag:])):
                signal[index] = [0.96 * value + 0.28 * noise for value, noise in zip(values, signal[index])]
    elif class_index == 1 and effect != "none":
        for index in affected:
            signal[index] = [value + 2 if effect == "level" else 2.5 * value for value in signal[index]]
    return signal


def write_sensor_cohort(runner: StudyRunner, rng: Random, signals: list[Signal], recordings_per_subject: int) -> None:
    """Gives each variable a unit from 1e-6 to 1e6, and an offset of up to 10,000 times that."""
    scales = [10 ** rng.uniform(-6, 6) for _ in signals[0]]
    offsets = [rng.choice((-1, 1)) * 10 ** rng.uniform(0, 4) for _ in scales]
    for index, signal in enumerate(signals):
        write_table(runner.directory / f"data/{index}.csv", ["time", *(f"P{i + 1}" for i in range(len(scales)))],
                    ([time, *(f"{scale * (offset + value):.9g}" for scale, offset, value in zip(scales, offsets, row))]
                     for time, row in enumerate(zip(*signal))))
    write_table(runner.directory / "data/manifest.csv", ("file", "subject", "state"),
                ((f"{index}.csv", index // recordings_per_subject, "ab"[index % 2]) for index in range(len(signals))))


def classify_sensors(runner: StudyRunner, trial: tuple[Design, str, int, int]) -> dict[str, tuple[float, float]]:
    """Returns the balanced accuracy and the permutation p value of each method."""
    design, effect, seed, permutation_count = trial
    rng = Random(f"{design} {effect} {seed}")
    affected = rng.sample(range(design.variable_count), 2 * math.ceil(design.variable_count / 10))
    signals = [make_sensor_signal(rng, design, effect, index % 2, affected) for index in range(RECORDING_COUNT)]
    write_sensor_cohort(runner, rng, signals, design.recordings_per_subject)
    runner.run_study({"seed": seed, "data": {"manifest": "data/manifest.csv", "kind": "series", "rate_hz": 1},
                      "validation": {"folds": 4, "permutations": permutation_count},
                      "analyses": {"state": {"type": "classification", "target": "state"}}})
    return {method: (accuracy, p) for method, accuracy, p in
            runner.query_rows("SELECT method, balanced_accuracy, p_permutation FROM scores")}


def check_sensor_effects(suite: CheckSuite) -> None:
    print_table_header("Variables", "Time points", "Recordings per subject", "Difference", "Cube", "Input spikes",
                       "Baseline model")
    trials = [(design, effect, 1, 0) for design in (DESIGNS[2:3] if suite.is_quick else DESIGNS) for effect in EFFECTS]
    for (design, effect, _, _), scores in zip(trials, suite.run_trials(trials, classify_sensors)):
        accuracies = [scores[method][0] for method in ("screened", "no_cube", "baseline")]
        suite.report_row([*design[:3], effect, *(f"{accuracy:.1%}" for accuracy in accuracies)], accuracies[0] > 0.9)


def check_null_sensors(suite: CheckSuite) -> None:
    # A valid test at 0.05 rejects more than 5 times in 40 cohorts with probability 0.014.
    cohort_count, max_rejections, max_deviation = (2, 1, 0.2) if suite.is_quick else (40, 5, 0.05)
    print_table_header("Method", f"Mean accuracy in {cohort_count} null cohorts", "Cohorts with p ≤ 0.05")
    designs = (DESIGNS[0], DESIGNS[2], DESIGNS[5])
    results = suite.run_trials([(designs[seed % 3], "none", seed, 19) for seed in range(cohort_count)],
                               classify_sensors)
    for method in ("screened", "baseline"):
        accuracy = fmean(scores[method][0] for scores in results)
        rejection_count = sum(scores[method][1] <= 0.05 for scores in results)
        suite.report_row([method, f"{accuracy:.1%}", rejection_count],
                         abs(accuracy - 0.5) <= max_deviation and rejection_count <= max_rejections)


def measure_group_distances(runner: StudyRunner, trial: tuple[int, int]) -> list[float]:
    """Returns the mean distance between correlated variables under graph matching, and under random placement."""
    variable_count, seed = trial
    rng = Random(f"{variable_count} {seed}")
    ranks = rng.sample(range(variable_count), variable_count)
    groups = {f"P{index + 1}": rank // 4 for index, rank in enumerate(ranks)}

    def make_signal() -> Signal:
        sources = [make_autoregressive_series(rng, 200, 0.7) for _ in range(variable_count // 4)]
        return [[value + 0.7 * rng.gauss(0, 1) for value in sources[group]] for group in groups.values()]

    write_sensor_cohort(runner, rng, [make_signal() for _ in range(3)], 1)
    placements = ("graph_matching", "random")
    runner.run_study({"seed": seed, "data": {"manifest": "data/manifest.csv", "kind": "series"}, "analyses": {
        placement: {"type": "connectivity", "anova": False, "group_models": False, "cube": {"placement": placement}}
        for placement in placements}})
    distances = []
    for placement in placements:
        rows = runner.query_rows("SELECT channel, x, y, z FROM variable_positions WHERE analysis = ?", placement)
        distances.append(fmean(math.dist(a[1:], b[1:]) for a, b in combinations(rows, 2)
                               if groups[a[0]] == groups[b[0]]))
    return distances


def check_placement(suite: CheckSuite) -> None:
    variable_counts, seed_count = ((20,), 1) if suite.is_quick else ((8, 20, 48), 10)
    print_table_header("Variables", "Distance by graph matching (mm)", "At random (mm)", "Seeds in which it is less")
    for variable_count in variable_counts:
        results = suite.run_trials([(variable_count, seed) for seed in range(seed_count)], measure_group_distances)
        closer_count = sum(matched_distance < random_distance for matched_distance, random_distance in results)
        suite.report_row([variable_count, *(f"{fmean(column):.0f}" for column in zip(*results)),
                          f"{closer_count} of {seed_count}"], closer_count >= 0.9 * seed_count)


def run_check(suite: CheckSuite) -> None:
    check_sensor_effects(suite)
    check_null_sensors(suite)
    check_placement(suite)
