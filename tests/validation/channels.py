"""Measures the family-wise error and the power of the channel-wise and regional tests, also with covariates."""
import re
from random import Random

from check_suite import CheckSuite
from markdown_tables import print_table_header
from noise_recordings import CHANNELS, make_noise, write_recording, write_table
from study_runner import Settings, StudyRunner

ALPHA = 0.05
ATLAS = {"volume": "/usr/share/mricron/templates/aal.nii.gz", "labels": "/usr/share/mricron/templates/aal.nii.txt",
         "space": "mni"}
# Each test's table, the column that names its unit, and its corrected p value.
TESTS = {"Channels, maximum F": ("channel_tests", "channel", "p_max"),
         "Channels, clusters": ("channel_tests", "channel", "p_cluster"),
         "Regions, maximum F": ("region_tests", "region", "p_max")}
OCCIPITAL_PATTERN = re.compile("O[12]$|Occipital|Calcarine|Cuneus|Lingual")
FRONTAL_PATTERN = re.compile("F|AF|Precentral|Rectus|Supp_Motor|Cingulum_Ant")


def run_analysis(runner: StudyRunner, seed: int, analysis: Settings) -> None:
    runner.run_study({"seed": seed, "data": {"manifest": "data/manifest.csv", "window_s": 1}, "atlas": ATLAS,
                      "analyses": {"weights": {"type": "connectivity", "group_models": False, **analysis}}})


def query_significant_units(runner: StudyRunner, test_name: str, effect: str) -> list[str]:
    table, unit_column, p_column = TESTS[test_name]
    return [name for name, in runner.query_rows(
        f"SELECT {unit_column} FROM {table} WHERE measure LIKE 'weight%' AND effect = ? AND {p_column} <= ?",
        effect, ALPHA)]


def simulate_null_cohort(runner: StudyRunner, seed: int) -> dict[tuple[str, str], bool]:
    runner.synthesize_cohort("data", seed=seed, effects="none", people=4, rate_hz=128, seconds=4)
    run_analysis(runner, seed, {"within": ["time"], "between": ["group"]})
    return {(test_name, effect): bool(query_significant_units(runner, test_name, effect))
            for test_name in TESTS for effect in ("group", "time", "group:time")}


def check_null_cohorts(suite: CheckSuite) -> None:
    # With 3 cohorts, a valid test rejects every time with probability 1/8000.
    cohort_count, min_rejections, max_rejections = (3, 0, 2) if suite.is_quick else (200, 2, 16)
    print_table_header("Test", "Effect", f"Null cohorts with a finding, of {cohort_count}")
    results = suite.run_trials(range(1, cohort_count + 1), simulate_null_cohort)
    for key in results[0]:
        rejection_count = sum(result[key] for result in results)
        suite.report_row([*key, f"{rejection_count / cohort_count:.1%}"],
                         min_rejections <= rejection_count <= max_rejections)


def locate_planted_effect(runner: StudyRunner, seed: int) -> dict[str, bool]:
    """In the group ND, the occipitoparietal channels are 30% larger at T2."""
    runner.synthesize_cohort("data", seed=seed, people="16,1,1", channels=62, rate_hz=128, seconds=20)
    run_analysis(runner, seed, {"within": ["time"], "where": {"group": "ND"}})
    units = {test_name: query_significant_units(runner, test_name, "time") for test_name in TESTS}
    return {test_name: any(map(OCCIPITAL_PATTERN.match, names)) and not any(map(FRONTAL_PATTERN.match, names))
            for test_name, names in units.items()}


def check_planted_effect(suite: CheckSuite) -> None:
    seed_count, min_detections = (1, 1) if suite.is_quick else (10, 9)
    print_table_header("Test", "Seeds with an occipital finding and no frontal one")
    results = suite.run_trials(range(1, seed_count + 1), locate_planted_effect)
    for test_name in TESTS:
        detection_count = sum(result[test_name] for result in results)
        suite.report_row([test_name, f"{detection_count} of {seed_count}"], detection_count >= min_detections)


def find_undriven_regions(runner: StudyRunner, seed: int) -> list[str]:
    """Returns the frontal regions in which any measure has an effect, although all electrodes are posterior."""
    runner.synthesize_cohort("data", seed=seed, people="10,1,1", rate_hz=100, seconds=4, effect_size=0.9)
    run_analysis(runner, seed, {"within": ["time"], "where": {"group": "ND"}, "data": {"channels": ["O1", "O2"]},
                                "pairwise": [{"factor": "time", "at": ["site"]}]})
    names = [name for name, in runner.query_rows("""SELECT region FROM region_tests WHERE p_max <= ?1
        UNION SELECT at_level FROM region_pairwise WHERE p_holm <= ?1""", ALPHA)]
    return list(filter(FRONTAL_PATTERN.match, names)) if names else ["no region is significant"]


def check_undriven_regions(suite: CheckSuite) -> None:
    print_table_header("Electrodes", "Frontal regions with an effect")
    (names,) = suite.run_trials([1], find_undriven_regions)
    suite.report_row(["O1, O2", ", ".join(names) or "none"], not names)


def simulate_age_effect(runner: StudyRunner, seed: int) -> dict[str, list[bool]]:
    """Returns whether each test finds a difference between the groups, without and with the covariate.

    The patients are 20 years older, and the occipital amplitude grows by 1.5% a year in everyone.
    """
    rng = Random(seed)
    rows = []
    for index in range(24):
        age = round(rng.gauss(35 + 20 * (index % 2), 8))
        gains = [1 + 0.015 * (age - 45) if channel.startswith("O") else 1 for channel in CHANNELS]
        write_recording(runner.directory / f"data/{index}.csv",
                        [[gain * value for value in values] for gain, values in zip(gains, make_noise(rng, 1024, 10))])
        rows.append((f"{index}.csv", index, ("control", "patient")[index % 2], age))
    write_table(runner.directory / "data/manifest.csv", ("file", "subject", "group", "age"), rows)
    rejections: dict[str, list[bool]] = {}
    for covariates in ([], ["age"]):
        run_analysis(runner, seed, {"between": ["group"], "covariates": covariates, "data": {"rate_hz": 128}})
        rejections.setdefault("ANOVA, group:site", []).append(runner.query_anova_p("group:site") < ALPHA)
        for test_name in list(TESTS)[:2]:
            rejections.setdefault(test_name, []).append(bool(query_significant_units(runner, test_name, "group")))
    return rejections


def check_age_effect(suite: CheckSuite) -> None:
    # A valid test at 0.05 rejects more than 3 times in 20 seeds with probability 0.016.
    seed_count, min_detections, max_false_count = (1, 1, 0) if suite.is_quick else (20, 16, 3)
    print_table_header("Test", "Seeds with a group effect", "With age as a covariate")
    results = suite.run_trials(range(1, seed_count + 1), simulate_age_effect)
    for test_name in results[0]:
        counts = [sum(column) for column in zip(*(result[test_name] for result in results))]
        suite.report_row([test_name, *(f"{count} of {seed_count}" for count in counts)],
                         counts[0] >= min_detections and counts[1] <= max_false_count)


def run_check(suite: CheckSuite) -> None:
    check_planted_effect(suite)
    check_undriven_regions(suite)
    check_age_effect(suite)
    check_null_cohorts(suite)
