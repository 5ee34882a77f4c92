"""Times whole studies: share, readouts and examples. Public recordings come from the directory SPIKESTUDY_REFERENCE."""
import json
import os
import re
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from study_runner import StudyRunner, Settings, override_settings, load_example
from markdown_tables import print_row, print_table_header
from timing import PROGRAM, SOURCE_DIRECTORY, capture_output, format_duration

# Matches the kernel's functions. The vectorised ones are in Highway's per-target namespaces, such as N_AVX2.
SIMULATION_SYMBOL_PATTERN = re.compile(
    r"spikestudy::(N_\w+::|train_cube\b|recall_activity\b|SynapseRows::|KernelState::|.*\b(Trainer|Simulator)::)")
STATE_STUDY = load_example("resting_public", "state_linear")


@contextmanager
def make_public_data_runner() -> Iterator[StudyRunner]:
    with tempfile.TemporaryDirectory() as directory:
        (Path(directory) / "data").mkdir()
        for dataset_path in (Path(os.environ["SPIKESTUDY_REFERENCE"]).resolve() / "data").iterdir():
            (Path(directory) / "data" / dataset_path.name).symlink_to(dataset_path)
        yield StudyRunner(PROGRAM, Path(directory))


def measure_simulation_fraction() -> None:
    """Prints the fraction of all processes' CPU time that is spent in simulation, measured with perf."""
    with make_public_data_runner() as runner:
        study_path = runner.directory / "study.json"
        sweep = {"cube.threshold": [0.4, 0.5, 0.6]}
        study_path.write_text(json.dumps(override_settings(STATE_STUDY, {"analyses.state_linear.sweep": sweep})))
        profile_path = runner.directory / "samples"
        capture_output("perf", "record", "-q", "-e", "cpu-clock", "-F", 200, "-o", profile_path,
                       PROGRAM, "run", study_path)
        lines = capture_output("perf", "script", "-i", profile_path, "-F", "ip,sym,dso").splitlines()
    simulation_count = sum(bool(SIMULATION_SYMBOL_PATTERN.search(line)) for line in lines)
    algebra_count = sum("openblas" in line for line in lines)
    print_table_header("Simulation", "Matrix algebra", "All else")
    other_count = len(lines) - simulation_count - algebra_count
    print_row(*(f"{count / len(lines):.1%}" for count in (simulation_count, algebra_count, other_count)))


def time_readout_sweeps() -> None:
    """Times the inner folds with nine readout settings and with one. Both also sweep two cube.threshold values."""
    print_table_header("Readout", "One setting", "Nine", "Ratio")
    readout_sweeps: dict[str, Settings] = {"desnn": {"readout.mod": [0.6, 0.8, 0.95], "readout.k": [1, 3, 5]},
                                           "linear": {"readout.penalty": [10 ** power for power in range(9)]}}
    for method, readout_sweep in readout_sweeps.items():
        seconds = []
        for sweep in (dict[str, object](), readout_sweep):
            with make_public_data_runner() as runner:
                runner.run_study(override_settings(STATE_STUDY, {
                    "bands": ["alpha"], "validation": {"folds": 4, "controls": False, "permutations": 0},
                    "analyses.state_linear.readout.method": method,
                    "analyses.state_linear.sweep": {"cube.threshold": [0.4, 0.6], **sweep}}))
                seconds.append(runner.query_value("SELECT sum(seconds) FROM jobs WHERE kind = 'fold'"))
        print_row(method, *map(format_duration, seconds), f"{seconds[1] / seconds[0]:.2f}")


def time_examples(names: list[str]) -> None:
    """Times each example study on two workers, and compares it with the estimates of `plan`."""
    print_table_header("Study", "Wall time", "Job time", "`plan`", "Ratio", "Largest process", "`plan`", "Store")
    for name in names or sorted(file.stem for file in (SOURCE_DIRECTORY / "studies/examples").glob("*.json")):
        text = (SOURCE_DIRECTORY / "studies/examples" / f"{name}.json").read_text()
        with make_public_data_runner() as runner:
            for arguments in re.findall(r"spikestudy (synth .*)", text):
                runner.run_command(*arguments.replace("studies/examples/", "").split())
            study_path = runner.directory / "study.json"
            study_path.write_text(text)
            plan = json.loads(runner.run_command("plan", study_path, "--format", "json"))
            start = time.perf_counter()
            peak_kb = capture_output("time", "-f", "%M", "-o", "/dev/stdout", "sh", "-c", '"$@" >/dev/null', "sh",
                                     PROGRAM, "run", study_path, "--workers", 2)
            wall_s = time.perf_counter() - start
            job_s, estimated_s = runner.query_value("SELECT sum(seconds) FROM jobs"), plan["core_hours"] * 3600
            print_row(f"`{name}`", format_duration(wall_s), format_duration(job_s), format_duration(estimated_s),
                      f"{estimated_s / job_s:.2f}", f"{int(peak_kb) / 1e3:.0f} MB",
                      f"{plan['worker_bytes'] / 1e6:.0f} MB", f"{runner.store.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    {
        "share": measure_simulation_fraction,
        "readouts": time_readout_sweeps,
        "examples": lambda: time_examples(sys.argv[2:])
    }[sys.argv[1]]()
