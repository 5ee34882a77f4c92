"""Times a sweep for each count in --workers, measures the master's CPU use, and checks that the digests are equal.

Without --study it generates a study that uses the whole brain template and a synthetic cohort.
"""
import os
import subprocess
import tempfile
import time
from pathlib import Path

from harness import (SPIKESTUDY, StudyFixture, make_argument_parser, make_threshold_sweep, read_process_stat, require,
                     wait_until)


def measure_master_cpu_fraction(study: StudyFixture, process: subprocess.Popen[bytes]) -> float:
    """Returns the master's use of one core, from the first result to the last second of the run."""
    wait_until(study.count_done_jobs, "the first committed job", timeout_s=3600)
    master_pid = int(study.query_json("status")["last_run"]["owner"].split()[1])
    samples = []
    while stat_fields := read_process_stat(master_pid):
        user_ticks, system_ticks = map(int, stat_fields[11:13])
        samples.append((time.monotonic(), (user_ticks + system_ticks) / os.sysconf("SC_CLK_TCK")))
        time.sleep(0.1)
    process.wait()
    (first_s, first_cpu_s), (last_s, last_cpu_s) = samples[0], samples[-10]
    return (last_cpu_s - first_cpu_s) / (last_s - first_s)


def main() -> None:
    parser = make_argument_parser(__doc__, SPIKESTUDY)
    parser.add_argument("--study", type=Path)
    parser.add_argument("--points", type=int, default=20)
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2, 63])
    args = parser.parse_args()
    print(f"Load average: {os.getloadavg()[0]:.1f}")
    seconds_by_worker_count, digests = {}, set()
    with tempfile.TemporaryDirectory() as directory:
        study = make_threshold_sweep(args.program, Path(directory), [], fold_count=6, point_count=args.points,
                                     bands=["alpha"], data={
                                         "resample_hz": 125,
                                         "window_s": 2
                                     }, readout={"method": "linear"})
        study.file = args.study or study.file
        for worker_count in args.workers:
            start = time.perf_counter()
            process = subprocess.Popen(study.make_run_command("--workers", str(worker_count)),
                                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            cpu_fraction = measure_master_cpu_fraction(study, process)
            seconds_by_worker_count[worker_count] = time.perf_counter() - start
            require(process.returncode == 0, f"the run with {worker_count} workers failed")
            status = study.query_json("status")
            fold_jobs, = study.query_json(
                "query", "SELECT count(*) AS n, avg(seconds) AS s FROM jobs WHERE kind = 'fold'")
            digests.add(status["digest"])
            print(f"{worker_count + 1} ranks: {seconds_by_worker_count[worker_count]:.1f} s, "
                  f"master {cpu_fraction:.1%} of a core, "
                  f"workers {status['last_run']['busy_share']:.1%} busy, "
                  f"{fold_jobs['n']} jobs of {fold_jobs['s']:.3f} s, "
                  f"digest {status['digest']}")
            study.store.unlink()
    require(len(digests) == 1, f"the digest depends on the worker count: {sorted(digests)}")
    if 1 in seconds_by_worker_count and 2 in seconds_by_worker_count:
        print(f"2 workers are {seconds_by_worker_count[1] / seconds_by_worker_count[2]:.2f} times as fast as 1.")


if __name__ == "__main__":
    main()
