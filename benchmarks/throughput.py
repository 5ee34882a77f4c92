"""Measures the throughput of the scheduler and the store with 2 workers, on --jobs / 10 and on --jobs no-op jobs.

If SPIKESTUDY_REFERENCE is set, it also times the Optuna, Snakemake and mpi4py scripts in $SPIKESTUDY_REFERENCE/peers.
"""
import json
import os
import subprocess
import tempfile
from pathlib import Path

from harness import MPIRUN, PYTHON, StudyFixture, make_argument_parser


def list_peer_commands(peers_directory: Path, directory: Path) -> list[list[str]]:
    persistent_commands = [[PYTHON, f"{peers_directory}/{peer}_noop.py", "run", f"{directory}/{peer}", "1000"]
                           for peer in ("optuna", "snakemake")]
    return [
        *persistent_commands,
        [*MPIRUN, "-n", "3", PYTHON, "-m", "mpi4py.futures", f"{peers_directory}/mpi4py_noop.py", "20000"]
    ]


def main() -> None:
    parser = make_argument_parser(__doc__)
    parser.add_argument("--jobs", type=int, default=1_000_000)
    args = parser.parse_args()
    print(f"Load average: {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as temporary_directory:
        for job_count in (args.jobs // 10, args.jobs):
            study = StudyFixture(args.program, Path(temporary_directory), jobs=job_count)
            print(study.time_run())
            study.store.unlink()
        reference_directory = os.environ.get("SPIKESTUDY_REFERENCE")
        if not reference_directory:
            return
        for command in list_peer_commands(Path(reference_directory) / "peers", Path(temporary_directory)):
            timing = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
            peer_jobs_per_s = timing["n"] / timing["seconds"]
            speedup = study.jobs_per_s / peer_jobs_per_s
            print(f"{timing['tool']}: {peer_jobs_per_s:.0f} jobs/s, so spikestudy is {speedup:.1f} times as fast")


if __name__ == "__main__":
    main()
