"""Measures the accuracy of Izhikevich neurons, long-distance synapses and a synthetic map on public recordings."""
from statistics import mean

from check_suite import CheckSuite
from markdown_tables import print_table_header
from public import link_public_recordings
from study_runner import SOURCE_DIRECTORY, Settings, StudyRunner, load_example, override_settings

SEED_COUNT = 3
CUBE_VARIANTS: dict[str, Settings] = {
    "Default": {},
    "Izhikevich": {"model": "izhikevich"},
    "Long-distance": {"long_distance_probability": 0.005},
    "Map": {"map": "gradient.csv"},
}
# The title, the example study, its analysis, and the settings that replace the example's.
TASKS: list[tuple[str, str, str, Settings]] = [
    ("Wrist movements", "wrist_public", "linear", {}),
    ("Rest or arithmetic, alpha", "resting_public", "state_linear", {"bands": ["alpha"]}),
    ("Object or matching object", "oddball_public", "match_linear", {}),
    ("Face or house", "fmri_public", "linear", {}),
]


def write_gradient_map(runner: StudyRunner) -> None:
    """Writes a synthetic map whose value is the y coordinate of each neuron of the template."""
    lines = (SOURCE_DIRECTORY / "core/geometry/data/template_talairach_1471.csv").read_text().split()[1:]
    (runner.directory / "gradient.csv").write_text(
        "x,y,z,value\n" + "".join(f"{line},{line.split(',')[1]}\n" for line in lines))


def run_variants(runner: StudyRunner, trial: tuple[tuple[str, str, str, Settings], str]) -> list[float | None]:
    """Returns the mean balanced accuracy of each of `CUBE_VARIANTS`, or None if its cube is degenerate."""
    (_, study_name, analysis_name, overrides), inputs = trial
    link_public_recordings(runner)
    write_gradient_map(runner)
    study = override_settings(load_example(study_name, analysis_name), {
        **overrides, "cube.inputs": inputs, "validation.repeats": SEED_COUNT, "validation.controls": False,
        "validation.permutations": 0})
    analysis = study["analyses"][analysis_name]
    analysis.get("validation", {}).pop("compare", None)
    study["analyses"] = {f"variant_{i}": {**analysis, "cube": cube} for i, cube in enumerate(CUBE_VARIANTS.values())}
    runner.run_study(study)
    query = "SELECT balanced_accuracy FROM scores WHERE analysis = ? AND method = 'linear' AND health IS NULL"
    score_lists = [[score for (score,) in runner.query_rows(query, name)] for name in study["analyses"]]
    return [mean(scores) if len(scores) == SEED_COUNT else None for scores in score_lists]


def run_public_check(suite: CheckSuite) -> None:
    trials = [(task, inputs) for task in TASKS for inputs in ("local", "mixed")]
    print_table_header("Task", "Inputs", *CUBE_VARIANTS)
    for (task, inputs), scores in zip(trials, suite.run_trials(trials, run_variants)):
        suite.report_row([task[0], inputs, *("degenerate" if score is None else f"{score:.1%}" for score in scores)],
                         None not in scores)
