"""Measures the false-positive rate of the ANOVA of the adjusted weights, in cohorts with no planted effect."""
from check_suite import CheckSuite
from study_runner import StudyRunner
from markdown_tables import print_table_header

EFFECTS = ("group", "time", "hemisphere", "site", "group:time")


def run_anova(runner: StudyRunner, seed: int, data_settings: dict[str, object],
              within_factors: list[str]) -> dict[str, bool]:
    """Returns, by effect, whether the ANOVA rejects the null hypothesis at p < 0.05."""
    runner.run_study({
        "seed": seed, "data": {"manifest": "data/manifest.csv", **data_settings}, "analyses": {"weights": {
            "type": "connectivity", "within": within_factors, "between": ["group"], "where": {"time": ["T1", "T2"]},
            "group_models": False}}})
    return {effect: runner.query_anova_p(effect) < 0.05 for effect in (*EFFECTS, *within_factors)}


def simulate_resting_cohort(runner: StudyRunner, seed: int) -> dict[str, bool]:
    runner.synthesize_cohort("data", seed=seed, effects="none", people=3, channels=62, rate_hz=128, seconds=8)
    return run_anova(runner, seed, {"window_s": 0.25}, ["time"])


def simulate_oddball_cohort(runner: StudyRunner, seed: int) -> dict[str, bool]:
    """Standards have 1.5 times as many trials as targets, and the same response."""
    runner.synthesize_cohort("data", seed=seed, design="oddball", effects="none", people=5, channels=62, rate_hz=100,
                             trials="18,12,0")
    data_settings: dict[str, object] = {
        "events": ["standard", "target"], "event_factor": "stimulus", "epoch_s": [-0.1, 0.5]}
    return run_anova(runner, seed, data_settings, ["time", "stimulus"])


def run_check(suite: CheckSuite) -> None:
    # With 12 cohorts, a valid test rejects more than 3 times with probability 1/450.
    cohort_count, min_rejections, max_rejections = (12, 0, 3) if suite.is_quick else (200, 2, 20)
    print_table_header("Cohorts", "Effect", f"Rejections at 0.05 in {cohort_count}")
    designs = {"resting": simulate_resting_cohort, "oddball": simulate_oddball_cohort}
    for design_name, simulate_cohort in designs.items():
        results = suite.run_trials(range(1, cohort_count + 1), simulate_cohort)
        for effect in results[0]:
            rejection_count = sum(result[effect] for result in results)
            suite.report_row([design_name, effect, f"{rejection_count / cohort_count:.1%}"],
                             min_rejections <= rejection_count <= max_rejections)
