"""Measures a real study whose nested sweep has --jobs fold jobs, and one of a tenth of that size.

Each fold job uses a cube of 8 neurons and 0.25 s of 2 channels, so a million jobs take over ten minutes of
CPU time. The queries of docs/store.md are then timed on the larger store.
"""
import math
import os
import tempfile
from pathlib import Path

from harness import SPIKESTUDY, StudyFixture, make_argument_parser, make_threshold_sweep, measure_command
from manual_examples import add_small_study, extract_examples


def make_minimal_sweep(program: Path, directory: Path, job_count: int, fold_count: int) -> StudyFixture:
    directory.mkdir(parents=True, exist_ok=True)
    return make_threshold_sweep(program, directory, ["--people", "4,3,3", "--seconds", "2", "--rate-hz", "125"],
                                fold_count, point_count=math.ceil(job_count / math.comb(fold_count, 2)),
                                bands=["broadband"], data={"channels": ["Fz", "Cz"], "to_s": 0.25},
                                cube={"box": [2, 2, 2], "fan_out": 4})


def main() -> None:
    parser = make_argument_parser(__doc__, SPIKESTUDY)
    parser.add_argument("--jobs", type=int, default=1_000_000)
    parser.add_argument("--folds", type=int, default=10, choices=range(3, 11))
    parser.add_argument("--keep", type=Path, help="a directory in which to keep the stores for later runs")
    args = parser.parse_args()
    print(f"Load average: {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as temporary_directory:
        for job_count in (args.jobs // 10, args.jobs):
            study_directory = (args.keep or Path(temporary_directory)) / str(job_count)
            study = make_minimal_sweep(args.program, study_directory, job_count, args.folds)
            print(study.time_run(), flush=True)
            merged_store = Path(temporary_directory) / f"merged-{job_count}.sqlite"
            merge_s, merge_mib = measure_command(str(args.program), "merge", str(merged_store), str(study.store))
            print(f"Merging it into a new store takes {merge_s:.1f} s and {merge_mib:.0f} MiB.", flush=True)
        add_small_study(args.program, study.store.parent)
        query_durations_s = [study.time_command("query", query) for query in extract_examples("sql")]
        print("The manual's queries take", ", ".join(f"{duration:.2f}" for duration in query_durations_s), "s.")


if __name__ == "__main__":
    main()
