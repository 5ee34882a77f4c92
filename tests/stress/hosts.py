"""Runs a study over TCP on three hosts, which are network namespaces, and disconnects one during the run.

All processes must exit without intervention, including those on the disconnected host. A second run on the other two
hosts must then produce the results of an uninterrupted run.
"""
import os
import subprocess
import tempfile
import time
from pathlib import Path

from harness import (MPIRUN, StudyFixture, enter_sandbox, find_run_processes, make_argument_parser, require, run_shell,
                     wait_until)

NETWORK_SETUP_SCRIPT = """
ip link add switch type bridge; ip link set switch up
for i in 1 2 3; do
  host=10.77.0.$i
  ip netns add $host
  ip link add cable$i master switch up type veth peer name eth0 netns $host
  ip -n $host address add $host/24 dev eth0
  ip -n $host link set eth0 up; ip -n $host link set lo up
done
"""

# A substitute for ssh. As with ssh, killing it does not kill the remote command.
REMOTE_SHELL_SCRIPT = """#!/bin/bash
host=$1; shift
setsid --fork --wait ip netns exec "$host" unshare --uts bash -c "hostname host${host##*.}; $*"
"""


def start_run(study: StudyFixture, directory: Path, host_count: int) -> subprocess.Popen[bytes]:
    host_list = ",".join(f"10.77.0.{i + 1}:2" for i in range(host_count))
    command = [*MPIRUN, "--host", host_list, "--mca", "plm_rsh_agent", str(directory / "remote"), "--mca", "pml", "ob1",
               "--mca", "btl", "self,tcp", *study.make_run_command("--silence-s", "5")]
    return subprocess.Popen(["ip", "netns", "exec", "10.77.0.1", *command], stdout=subprocess.DEVNULL,
                            env={**os.environ, "TMPDIR": str(directory)})


def main() -> None:
    args = make_argument_parser(__doc__).parse_args()
    enter_sandbox()
    run_shell(NETWORK_SETUP_SCRIPT)
    with tempfile.TemporaryDirectory() as directory_path:
        directory = Path(directory_path)
        (directory / "remote").write_text(REMOTE_SHELL_SCRIPT)
        (directory / "remote").chmod(0o700)
        study = StudyFixture(args.program, directory, jobs=600, rounds=2, sleep_s=0.1)
        expected = study.compute_reference_results(worker_count=8)

        run_process = start_run(study, directory, host_count=3)
        wait_until(lambda: study.count_done_jobs() > 150, "more than 150 of 600 jobs to be done")
        used_hosts = study.query_json("query", "SELECT DISTINCT host FROM jobs")
        require(len(used_hosts) == 3, f"expected jobs on 3 hosts, got {used_hosts}")
        run_shell("ip link set cable3 down")
        disconnect_time = time.monotonic()
        exit_status = run_process.wait(120)
        exit_delay_s = time.monotonic() - disconnect_time
        require(exit_status != 0 and study.query_json("status")["state"] == "stopped",
                f"expected a nonzero exit status and state 'stopped'; the exit status is {exit_status}")
        wait_until(lambda: not find_run_processes(directory), "every process on every host to exit")
        stored_job_count = study.count_done_jobs()

        require(start_run(study, directory, host_count=2).wait(120) == 0, "the resumed run on 2 hosts failed")
        require(study.read_results() == expected, "the digest or scores differ from the uninterrupted run's")
    print(f"Passed: the run exited with {exit_status}, {exit_delay_s:.1f} s after the disconnection, "
          f"kept {stored_job_count} jobs and resumed.")


if __name__ == "__main__":
    main()
