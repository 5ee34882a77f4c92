"""Checks that the example studies detect a planted amplitude change of 30%, with the papers' group sizes."""
from check_suite import CheckSuite
from study_runner import StudyRunner, override_settings, load_example
from markdown_tables import print_table_header

ALPHA = 0.05


def detect_resting_effects(runner: StudyRunner, seed: int) -> dict[str, bool]:
    runner.synthesize_cohort("data/resting", seed=seed, channels=62, rate_hz=250, seconds=32)
    runner.run_study(override_settings(load_example("resting_synthetic", "weights"), {
        "seed": seed, "data.resample_hz": 250, "analyses.weights.group_models": False,
        "analyses.weights.data": {"window_s": 1, "max_samples": 32}}))
    return {"Group × Time × Site": runner.query_anova_p("group:time:site") < ALPHA}


def detect_oddball_effects(runner: StudyRunner, seed: int) -> dict[str, bool]:
    runner.synthesize_cohort("data/oddball", seed=seed, design="oddball", channels=62)
    runner.run_study(override_settings(load_example("oddball_synthetic", "weights"), {
        "seed": seed, "analyses.weights.group_models": False, "analyses.weights.jackknife": False}))
    tau, p_value = runner.query_rows("""SELECT estimate, p_holm FROM correlations WHERE measure = 'adjusted_weight'
        AND score = 'ffmq' AND method = 'kendall' AND time = 'T1' AND stimulus = 'target' AND hemisphere = 'right'
        AND site = 'frontal'""")[0]
    return {"Group × Time × Site": runner.query_anova_p("group:time:site") < ALPHA,
            "Hemisphere × Stimulus": runner.query_anova_p("stimulus:hemisphere") < ALPHA,
            "Right frontal weight rises with the score (Kendall, Holm)": tau > 0 and p_value < ALPHA}


def detect_fmri_effects(runner: StudyRunner, seed: int) -> dict[str, bool]:
    runner.synthesize_cohort("data/fmri", seed=seed, design="fmri")
    runner.run_study(override_settings(load_example("fmri_synthetic", "stimulus"), {
        "seed": seed, "validation.repeats": 1}))
    p_value = runner.query_value("SELECT p_permutation FROM scores WHERE method = 'desnn'")
    return {"Picture against sentence (deSNN, permutation test)": p_value < ALPHA}


def run_check(suite: CheckSuite) -> None:
    seed_count, min_detections = (1, 1) if suite.is_quick else (10, 8)
    print_table_header("Study", "Planted effect", "Seeds in which p < 0.05")
    studies = {"resting": detect_resting_effects, "oddball": detect_oddball_effects, "fmri": detect_fmri_effects}
    for study_name, detect_effects in studies.items():
        results = suite.run_trials(range(1, seed_count + 1), detect_effects)
        for effect in results[0]:
            detection_count = sum(result[effect] for result in results)
            suite.report_row([study_name, effect, f"{detection_count} of {seed_count}"],
                             detection_count >= min_detections)
