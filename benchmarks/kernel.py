#!/usr/bin/env python3
"""Times the kernel against Brian2 on synthetic cases, and prints a Markdown table.

Fails unless both write the same weights and activity, byte for byte. Compiling Brian2's programs takes most
of the time; a second run with the same `work` directory reuses them.
"""
import argparse
import csv
import filecmp
import json
import os
import subprocess
import sys
from pathlib import Path

SCRIPT_DIRECTORY = Path(__file__).resolve().parent
PHASES = ("train_seconds", "recall_seconds")
# Options of make_cube_case.py, whose defaults are 1471 neurons, 62 channels and 16 samples of 1000 steps.
CASES = {
    "usual": "",
    "14_channels": "--seed 2 --channels 14",
    "256_channels": "--seed 3 --channels 256",
    "nearly_silent": "--seed 4 --alpha 3 --threshold 1",
    "near_saturation": "--seed 5 --threshold 0.03",
    "50_steps": "--seed 6 --samples 320 --steps 50",
    "15000_steps": "--seed 7 --samples 2 --steps 15000",
    "500_neurons": "--seed 8 --neurons 500",
    "15000_neurons": "--seed 9 --neurons 15000",
    "mixed_inputs": "--seed 10 --channels 19 --fan-in 8 --leak 0.1 --refractory 2 --alpha 0 --inhibitory-fraction 0.5",
    "mixed_64_channels":
        "--seed 11 --channels 64 --fan-in 8 --leak 0.1 --refractory 2 --alpha 0 --inhibitory-fraction 0.5",
    "izhikevich": "--seed 12 --model izhikevich",
}


def run_command(*command: object) -> None:
    # A fixed hash seed makes Brian2 generate identical code, which it then does not recompile.
    subprocess.run([str(argument) for argument in command], check=True, stdout=subprocess.DEVNULL,
                   env=os.environ | {"PYTHONHASHSEED": "0"})


def read_timing(output_directory: Path) -> list[float]:
    timing = json.loads((output_directory / "timing.json").read_text())
    return [timing[phase] for phase in PHASES]


def time_spikestudy(program: Path, case: Path, output_directory: Path, repeat_count: int) -> list[float]:
    timings = []
    for _ in range(repeat_count):
        run_command(program, "simulate", case, output_directory)
        timings.append(read_timing(output_directory))
    return [min(seconds) for seconds in zip(*timings)]


def compare_case(program: Path, case: Path, work_directory: Path, repeat_count: int) -> str:
    """Runs `case` in both programs and returns its row of the table."""
    brian2_directory, spikestudy_directory = (work_directory / case.name / name for name in ("brian2", "spikestudy"))
    run_command(sys.executable, SCRIPT_DIRECTORY / "brian2_cube.py", case, brian2_directory, "--repeats", repeat_count)
    timings = zip(read_timing(brian2_directory), time_spikestudy(program, case, spikestudy_directory, repeat_count))
    for name in ("weights.csv", "activity.csv"):
        if not filecmp.cmp(brian2_directory / name, spikestudy_directory / name, shallow=False):
            sys.exit(f"{brian2_directory / name} and {spikestudy_directory / name} differ")

    case_settings = json.loads((case / "case.json").read_text())
    step_count = case_settings["samples"] * case_settings["steps"]
    with (spikestudy_directory / "activity.csv").open(newline="") as activity:
        spike_count = sum(int(row["spikes"]) for row in csv.DictReader(activity))
    cells = [case.name.replace("_", " "), f"{spike_count / step_count:.1f}"]
    for brian2_s, spikestudy_s in timings:
        cells += [
            f"{brian2_s / step_count * 1e6:.2f}", f"{spikestudy_s / step_count * 1e6:.2f}",
            f"{brian2_s / spikestudy_s:.1f}×"
        ]
    return "| " + " | ".join(cells) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the spikestudy program")
    parser.add_argument("work", type=Path, help="a directory for the cases and their results")
    parser.add_argument("--only", nargs="*", choices=CASES, default=CASES,
                        help="the synthetic cases to generate and run")
    parser.add_argument("--also", nargs="+", type=Path, default=[], metavar="CASE",
                        help="case directories to run first")
    parser.add_argument("--repeats", type=int, default=5,
                        help="the number of runs per program; the fastest is reported")
    arguments = parser.parse_args()

    for name in arguments.only:
        run_command(sys.executable, SCRIPT_DIRECTORY / "make_cube_case.py", arguments.work / name, *CASES[name].split())
    print("| Case | Spikes per step | Training: Brian2, µs per step | spikestudy | Ratio "
          "| Recall: Brian2, µs per step | spikestudy | Ratio |")
    print("|---|" + "--:|" * 7)
    for case in arguments.also + [arguments.work / name for name in arguments.only]:
        print(compare_case(arguments.program, case, arguments.work, arguments.repeats), flush=True)


if __name__ == "__main__":
    main()
