"""Compares swarm selection with SNR selection, and measures the false-positive rate of its permutation test."""
import math
import struct
from array import array
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean

from check_suite import CheckSuite
from default_accuracy import EEG_TASKS, score_seeds
from markdown_tables import print_row, print_table_header
from model_selection import SMALL_CUBE
from noise_recordings import write_table
from study_runner import Settings, StudyRunner, load_example

ALPHA = 0.05
REPETITION_TIME_S = 2
VOLUMES_PER_TRIAL = 4
SHARED_NOISE_SD = 5
SELECTION_METHODS = ("snr", "swarm")
# By selection method and prediction method: the balanced accuracy or r, and the permutation test's p value.
Scores = dict[tuple[str, str], tuple[float, float]]


@dataclass(frozen=True)
class Design:
    """One subject's fMRI, in which each voxel has independent noise with an SD of 1 in each volume.

    In each of `group_count` groups of `group_size` voxels, each voxel also has noise with an SD of SHARED_NOISE_SD
    that is constant during a trial, and cancels in the group's sum after alternate voxels are negated. The target adds
    `effect` times a value of about +-1 to each voxel, with the same signs.
    """
    group_size: int = 2
    group_count: int = 3
    effect: float = 0.6
    voxel_count: int = 400
    selected_count: int = 10
    class_count: int = 2  # 0 for regression.
    run_count: int = 6
    trials_per_run: int = 24


def write_image(path: Path, volumes: list[list[float]]) -> None:
    """Writes a NIfTI-1 image with 10 x 10 voxels of 4 mm in each slice."""
    header = bytearray(352)
    struct.pack_into("<i", header, 0, 348)
    struct.pack_into("<8h", header, 40, 4, 10, 10, len(volumes[0]) // 100, len(volumes), 1, 1, 1)
    struct.pack_into("<2h", header, 70, 16, 32)  # The data type float32, and its bit count.
    struct.pack_into("<9f", header, 76, 1, 4, 4, 4, REPETITION_TIME_S, 0, 0, 0, len(header))
    header[123] = 10  # The units mm and s.
    struct.pack_into("<h", header, 254, 1)  # The sform has scanner coordinates.
    struct.pack_into("<12f", header, 280, 4, 0, 0, -18, 0, 4, 0, -18, 0, 0, 4, 0)
    header[344:348] = b"n+1\0"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(header + array("f", (1000 + value for volume in volumes for value in volume)).tobytes())


def make_trial(rng: Random, design: Design, voxel_groups: list[list[int]], target: float) -> list[list[float]]:
    means = [0.0] * design.voxel_count
    for group_index, voxels in enumerate(voxel_groups):
        code = target if design.class_count == 0 else 1 if target == group_index % design.class_count else -1
        noise = [rng.gauss(0, SHARED_NOISE_SD) for _ in voxels[1:]]
        for index, (voxel, shared_noise) in enumerate(zip(voxels, [*noise, -sum(noise)])):
            means[voxel] = (-1) ** index * (design.effect * code + shared_noise)
    return [[rng.gauss(value, 1) for value in means] for _ in range(VOLUMES_PER_TRIAL)]


def write_cohort(runner: StudyRunner, design: Design, seed: int) -> None:
    """Writes an image per run. For regression, all of a run's trials have the target in the column `score`."""
    rng = Random(seed)
    voxels = rng.sample(range(design.voxel_count), design.group_count * design.group_size)
    voxel_groups = [voxels[index::design.group_count] for index in range(design.group_count)]
    duration_s = VOLUMES_PER_TRIAL * REPETITION_TIME_S
    rows = []
    for run in range(design.run_count):
        score = round(rng.gauss(0, 1), 3)
        labels = [index % max(design.class_count, 2) for index in range(design.trials_per_run)]
        rng.shuffle(labels)
        # Each run is standardised, so a regression target is the response's amplitude relative to the other trials.
        targets = labels if design.class_count else [score * (-1) ** label for label in labels]
        write_image(runner.directory / f"data/{run}.nii",
                    [volume for target in targets for volume in make_trial(rng, design, voxel_groups, target)])
        write_table(runner.directory / f"data/{run}.csv", ("onset", "duration", "trial_type"),
                    [(index * duration_s, duration_s, f"class{label}") for index, label in enumerate(labels)])
        rows.append((f"{run}.nii", 1 if design.class_count else run, run, f"{run}.csv", score))
    write_table(runner.directory / "data/manifest.csv", ("file", "subject", "run", "events", "score"), rows)


def make_study(design: Design, seed: int, selection_methods: tuple[str, ...]) -> Settings:
    """Returns a study with an analysis for each of `selection_methods`."""
    analysis = ({"type": "classification", "target": "event"} if design.class_count
                else {"type": "regression", "target": "score"})
    events = [f"class{index}" for index in range(design.class_count or 1)]
    return {"seed": seed, "data": {"manifest": "data/manifest.csv", "events": events, "delay_s": 0},
            "validation": {"permutations": 39},
            "analyses": {method: {**analysis, "selection": {"count": design.selected_count, "method": method}}
                         for method in selection_methods}}


def score_cohort(design: Design, settings: Settings, runner: StudyRunner, seed: int) -> Scores:
    """SNR selection is omitted for regression, which it does not support, and for designs without an effect."""
    write_cohort(runner, design, seed)
    runner.run_study(make_study(design, seed, SELECTION_METHODS if design.class_count and design.effect else ("swarm",))
                     | settings)
    columns = "balanced_accuracy, p_permutation FROM scores" if design.class_count else (
        "r, p_permutation FROM regression_scores")
    return {(analysis, method): (score, p_value)
            for analysis, method, score, p_value in runner.query_rows(f"SELECT analysis, method, {columns}")}


def check_planted_effects(suite: CheckSuite) -> None:
    # Each design, and the least gain of swarm selection over SNR for the cube and for the baseline model.
    designs = {
        "3 pairs, 10 of 400 voxels": (Design(), 0.15),
        "3 pairs, 30 of 1,500 voxels": (Design(voxel_count=1500, selected_count=30), 0.1),
        "4 pairs, 4 classes, 8 of 700 voxels": (
            Design(group_count=4, class_count=4, voxel_count=700, selected_count=8), 0.15),
        "2 triples, 10 of 400 voxels": (Design(group_size=3, group_count=2), 0.15),
        "3 pairs, 10 of 5,000 voxels": (Design(voxel_count=5000), 0.15),
        "15 single voxels, 10 of 400": (Design(group_size=1, group_count=15, effect=0.18), -0.03)}
    seed_count = 1 if suite.is_quick else 5
    print_table_header("Effect", "Cube, SNR", "Cube, swarm", "Baseline, SNR", "Baseline, swarm",
                       f"Cube significant in {seed_count}, SNR", "The same, swarm")
    for title, (design, min_gain) in list(designs.items())[:1 if suite.is_quick else None]:
        results = suite.run_trials(range(1, seed_count + 1), partial(score_cohort, design, {}))
        accuracies = [mean(result[selection, method][0] for result in results)
                      for method in ("linear", "baseline") for selection in SELECTION_METHODS]
        detection_counts = [sum(result[selection, "linear"][1] <= ALPHA for result in results)
                            for selection in SELECTION_METHODS]
        suite.report_row([title, *(f"{accuracy:.1%}" for accuracy in accuracies), *detection_counts],
                         min(accuracies[1] - accuracies[0], accuracies[3] - accuracies[2]) >= min_gain
                         and detection_counts[1] >= 0.8 * seed_count)


def check_regression(suite: CheckSuite) -> None:
    seed_count = 1 if suite.is_quick else 5
    design = Design(class_count=0, run_count=24, trials_per_run=8, voxel_count=200)
    settings = {"validation": {"permutations": 39, "folds": 4}}
    results = suite.run_trials(range(1, seed_count + 1), partial(score_cohort, design, settings))
    print_table_header("Regression on 3 pairs, 10 of 200 voxels", "Mean r", f"Significant in {seed_count}")
    for method in ("linear", "baseline"):
        correlations, p_values = zip(*(result["swarm", method] for result in results))
        detection_count = sum(p_value <= ALPHA for p_value in p_values)
        suite.report_row([method, f"{mean(correlations):.2f}", detection_count],
                         mean(correlations) >= 0.6 and detection_count >= 0.8 * seed_count)


def check_null_cohorts(suite: CheckSuite) -> None:
    # With 3 cohorts, a valid test rejects every time with probability 1/8000.
    cohort_count, max_rejections = (3, 2) if suite.is_quick else (200, 16)
    # Three standard errors, as one cohort's accuracy has an SD of about 0.09.
    tolerance = 0.27 / math.sqrt(cohort_count)
    design = Design(effect=0, group_count=20, voxel_count=200, selected_count=6, run_count=4, trials_per_run=16)
    results = suite.run_trials(range(1, cohort_count + 1), partial(score_cohort, design, {"cube": SMALL_CUBE}))
    print_table_header("Method", f"Mean balanced accuracy in {cohort_count} null cohorts", "Permutation p ≤ 0.05")
    for key in results[0]:
        accuracies, p_values = zip(*(result[key] for result in results))
        rejection_count = sum(p_value <= ALPHA for p_value in p_values)
        suite.report_row([key[1], f"{mean(accuracies):.1%}", f"{rejection_count / cohort_count:.1%}"],
                         abs(mean(accuracies) - 0.5) <= tolerance and rejection_count <= max_rejections)


def run_check(suite: CheckSuite) -> None:
    check_planted_effects(suite)
    check_regression(suite)
    check_null_cohorts(suite)


def run_public_check(suite: CheckSuite) -> None:
    """Prints the accuracies on public recordings, for which there is no acceptance bound."""
    fmri_task = {"target": "category", "data": load_example("fmri_public")["data"], "validation": {"by": "run"}}
    tasks = {"Face or house, 20 voxels": (fmri_task, 20), "Face or house, 4 voxels": (fmri_task, 4),
             "Imagined fists or feet, 8 channels": (EEG_TASKS["Imagined fists or feet"], 8)}
    print_table_header("Task", "Selection", "Cube", "No cube", "Baseline")
    for title, (analysis, count) in tasks.items():
        for selection in SELECTION_METHODS:
            scores = score_seeds(suite, {**analysis, "selection": {"count": count, "method": selection}})
            print_row(title, selection,
                      *(f"{mean(scores[method]):.1%}" for method in ("linear", "no_cube", "baseline")))
