"""Helpers of the stress tests and benchmarks. They run `spikestudy`, or `toy`: the same platform with dummy jobs."""
import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Callable, Sequence, TypeVar

SOURCE_DIRECTORY = Path(__file__).resolve().parents[2]
TOY = SOURCE_DIRECTORY / "build/tests/bin/toy"
SPIKESTUDY = SOURCE_DIRECTORY / "build/bin/spikestudy"
PYTHON = "/usr/bin/python3"  # The interpreter that has Debian's packages.
MPIRUN = ["mpirun", "--oversubscribe", "--bind-to", "none"] + (["--allow-run-as-root"] if os.geteuid() == 0 else [])
Value = TypeVar("Value")


def make_argument_parser(description: str | None, program: Path = TOY) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--program", type=Path, default=program, help="the path of the executable to run")
    return parser


def require(condition: object, message: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {message}")


def wait_until(condition: Callable[[], Value], description: str, timeout_s: float = 60) -> Value:
    """Polls `condition` and returns its first true value. Fails after `timeout_s`."""
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        require(time.monotonic() < deadline, f"timed out after {timeout_s} s while waiting for {description}")
        time.sleep(0.1)
    return result


def run_shell(script: str) -> None:
    subprocess.run(["bash", "-ec", script], check=True)


def measure_command(*command: str) -> tuple[float, float]:
    """Runs `command`. Returns its wall time in seconds, and the peak memory in MiB of its largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, wait_status, usage = os.wait4(process.pid, 0)
    require(wait_status == 0, f"{command} failed with wait status {wait_status}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def enter_sandbox() -> None:
    """Re-executes this script in new network, mount, UTS and PID namespaces, which are removed when it exits."""
    if os.environ.get("TOY_SANDBOX"):
        run_shell("ip link set lo up; mount -t tmpfs none /run")
        return
    require(os.geteuid() == 0, "this check creates namespaces, which requires root")
    os.environ["TOY_SANDBOX"] = "1"
    # A shell runs as PID 1, which must reap orphaned processes.
    os.execvp("unshare", ["unshare", "--net", "--uts", "--pid", "--mount-proc", "--kill-child",
                          "bash", "-c", '"$@"; exit $?', "sandbox", sys.executable, *sys.argv])


class StudyFixture:
    """A study file with `settings` and its store, both in `directory`."""

    def __init__(self, program: Path, directory: Path, **settings: object) -> None:
        self.program = program.resolve()
        self.file = directory / "study.json"
        self.store = directory / "study.sqlite"
        self.file.write_text(json.dumps(settings))
        self.jobs_per_s = 0.0

    def make_run_command(self, *options: str) -> list[str]:
        return [str(self.program), "run", str(self.file), "--store", str(self.store), *options]

    def query_json(self, command: str, *arguments: str) -> Any:
        process = subprocess.run([str(self.program), command, str(self.store), *arguments, "--format", "json"],
                                 capture_output=True, text=True, timeout=90)
        require(process.returncode == 0, f"{command} failed: {process.stderr}")
        return json.loads(process.stdout)

    def count_done_jobs(self) -> int:
        return int(self.query_json("status")["jobs"]["done"]) if self.store.exists() else 0

    def time_command(self, command: str, *arguments: str) -> float:
        return measure_command(str(self.program), command, str(self.store), *arguments)[0]

    def time_run(self) -> str:
        """Plans and runs the study with 2 workers, runs it again, and returns a summary of the times and memory use."""
        plan_s, _ = measure_command(str(self.program), "plan", str(self.file), "--store", f"{self.store}.none")
        run_s, run_mib = measure_command(*self.make_run_command("--workers", "2"))
        computed_count = self.query_json("status")["last_run"]["computed"]
        self.jobs_per_s = computed_count / run_s
        rerun_s, rerun_mib = measure_command(*self.make_run_command("--workers", "2"))
        return (f"{self.count_done_jobs()} jobs: plan {plan_s:.2f} s; {computed_count} computed in {run_s:.1f} s = "
                f"{self.jobs_per_s:.0f} jobs/s, master {run_mib:.0f} MiB; fully cached run {rerun_s:.2f} s, "
                f"master {rerun_mib:.0f} MiB; status {self.time_command('status'):.3f} s; "
                f"store {self.store.stat().st_size / self.count_done_jobs():.0f} bytes per job")

    def read_results(self) -> object:
        """Returns the digest and the scores table. Fails if the study is incomplete or the store is corrupt."""
        require(self.query_json("status")["state"] == "complete", "the study is not complete")
        require(self.query_json("query", "PRAGMA integrity_check") == [{"integrity_check": "ok"}],
                f"{self.store} failed PRAGMA integrity_check")
        return self.query_json("status")["digest"], self.query_json("export", "scores")

    def compute_reference_results(self, worker_count: int) -> object:
        """Runs the study without interruption, returns its results and deletes the store."""
        subprocess.run(self.make_run_command("--workers", str(worker_count)), check=True, capture_output=True)
        results = self.read_results()
        self.store.unlink()
        return results


def make_threshold_sweep(program: Path, directory: Path, synth_options: Sequence[str], fold_count: int,
                         point_count: int, **sections: Any) -> StudyFixture:
    """Returns a nested sweep of cube.threshold on a synthetic cohort, with a fold job per point and pair of folds."""
    subprocess.run([str(program), "synth", str(directory / "data"), *synth_options], check=True, capture_output=True)
    sections["data"]["manifest"] = "data/manifest.csv"
    analysis = {"type": "classification", "target": "time",
                "validation": {"folds": fold_count, "permutations": 0, "controls": False},
                "sweep": {"cube.threshold": {"from": 0.3, "to": 0.6, "steps": point_count}}}
    return StudyFixture(program, directory, analyses={"time": analysis}, **sections)


def read_process_file(process_id: int, file_name: str) -> str:
    """Returns the content of /proc/`process_id`/`file_name`, or an empty string if the process has exited."""
    try:
        return Path(f"/proc/{process_id}/{file_name}").read_text(errors="replace")
    except OSError:
        return ""


def read_process_stat(process_id: int) -> Sequence[str]:
    """Returns the fields of /proc/`process_id`/stat, starting at the state field."""
    return read_process_file(process_id, "stat").rpartition(")")[2].split()


def find_run_processes(directory: Path) -> dict[int, str]:
    """Returns the role of each running process whose TMPDIR is `directory`, by process id."""
    roles = {}
    for process_id in (int(name) for name in os.listdir("/proc") if name.isdigit()):
        environment = read_process_file(process_id, "environ").split("\0")
        if f"TMPDIR={directory}" not in environment:
            continue
        command_name = read_process_file(process_id, "comm").strip()
        role = {"toy": "launcher", "toy-mpi": "rank", "toy-job": "job"}.get(command_name, "mpirun")
        if role in ("launcher", "rank") and "OMPI_COMM_WORLD_RANK=0" in environment:
            role = "master"
        roles[process_id] = role
    return roles
