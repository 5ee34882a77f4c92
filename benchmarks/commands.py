"""Times every command and job kind through the command line, on synthetic cohorts of 12 and of 120 subjects."""
import json
import tempfile
from pathlib import Path

from study_runner import StudyRunner
from markdown_tables import print_row, print_table_header
from timing import PROGRAM, measure_min_seconds, format_duration

STUDY = {
    "data": {"manifest": "data/manifest.csv", "events": ["standard", "target"], "epoch_s": [-0.1, 0.6],
             "average": True},
    "analyses": {
        "weights": {"type": "connectivity", "within": ["time", "event"], "between": ["group"], "correlate": ["ffmq"],
                    "simple_effects": [["time"]], "pairwise": [{"factor": "time", "at": ["site"]}], "coupling": True,
                    "routes": {"from": ["Pz"]}},
        "stability": {"type": "connectivity", "where": {"time": "T1", "event": "target"}, "jackknife": True},
        "event": {"type": "classification", "target": "event", "where": {"time": "T1"}, "data": {"average": False},
                  "validation": {"folds": 4, "compare": ["svm", "mlp", "mlr"]}, "sweep": {"readout.k": [1, 5]}}}}
FORECAST_STUDY = {
    "data": {"manifest": "data/manifest.csv", "window_s": 0.125, "channels": ["Fz", "Cz", "Pz"]},
    "analyses": {"forecast": {"type": "regression", "target": "Pz", "horizon_s": 1 / 64, "where": {"time": "T1"}}}}

QUERY = "SELECT * FROM site_weights WHERE analysis = 'weights'"
COMMANDS: list[list[str]] = [
    ["--help"], ["inspect", "data/sub-01_T1.edf"], ["plan", "study.json"], ["slurm", "study.json"],
    ["status", "study.sqlite"], ["query", "study.sqlite", "SELECT site, avg(weight) FROM site_weights GROUP BY 1"],
    ["export", "study.sqlite", "channel_weights"], ["provenance", "study.sqlite", "--table", "anova"],
    ["prune", "study.sqlite"], ["report", "study.sqlite"], ["predict", "study.sqlite", "data/manifest.csv"],
    ["stats", "anova", "study.sqlite", "--query", QUERY, "--value", "weight", "--within", "time,event,hemisphere,site"]]


def time_commands(subject_count: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as directory:
        runner = StudyRunner(PROGRAM, Path(directory))
        (runner.directory / "study.json").write_text(json.dumps(STUDY))
        (runner.directory / "forecast.json").write_text(json.dumps(FORECAST_STUDY))
        single_run_commands = {
            "`synth`": lambda: runner.synthesize_cohort("data", design="oddball", people=subject_count // 2,
                                                        rate_hz=128, trials="10,10,0"),
            "`init`": lambda: runner.run_command("init", "data", "--output", "fresh"),
            "`run`": lambda: runner.run_study(STUDY, worker_count=2),
            "`run` with all jobs cached": lambda: runner.run_study(STUDY, worker_count=2),
            "`run` of the forecast": lambda: runner.run_command("run", "forecast.json", "--workers", 2),
            "`verify --share 0.1`": lambda: runner.run_command("verify", "study.sqlite", "--share", 0.1)}
        seconds_by_row = {name: measure_min_seconds(call, 1) for name, call in single_run_commands.items()}
        for arguments in COMMANDS:
            seconds_by_row[f"`{arguments[0]}`"] = measure_min_seconds(lambda: runner.run_command(*arguments), 2)
        for kind, total_s in runner.query_rows("SELECT kind, sum(seconds) FROM jobs GROUP BY kind ORDER BY min(id)"):
            seconds_by_row[f"All `{kind}` jobs"] = total_s
        return seconds_by_row


def main() -> None:
    small_cohort_s, large_cohort_s = time_commands(12), time_commands(120)
    print_table_header("", "12 subjects", "120 subjects", "Ratio")
    for name in small_cohort_s:
        small_s, large_s = small_cohort_s[name], large_cohort_s[name]
        print_row(name, format_duration(small_s), format_duration(large_s), f"{large_s / small_s:.1f}")


if __name__ == "__main__":
    main()
