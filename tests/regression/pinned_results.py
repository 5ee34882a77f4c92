"""Compares the job keys, checksums and exported tables of a small synthetic study with their pinned values.

The studies cover every job kind. A changed key makes users recompute stored jobs, and a changed checksum under an
unchanged key makes `verify` fail on their stores. After an intended change, which increments the job kind's version,
pin the new values with --update.
"""
import argparse
import hashlib
import json
import math
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

TEST_DIRECTORY = Path(__file__).resolve().parent
SYNTH_OPTIONS = {
    "eeg": "--people 3 --seconds 4",
    "erp": "--design oddball --people 3 --trials 0,4,4",
    "fmri": "--design fmri --trials 20 --voxels 200",
}
# These columns hold messages, which may be reworded. Only whether they are empty is pinned.
MESSAGE_COLUMNS = {"note", "withheld"}
# The least significant bits of floating-point values depend on the CPU's BLAS kernel.
RELATIVE_TOLERANCE = 1e-7

Summary = dict[str, Any]


def compute_digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def summarize_jobs(connection: sqlite3.Connection) -> Summary:
    """Returns the job count and the digests of the keys and checksums, for each analysis and job kind."""
    jobs_by_group: dict[str, list[tuple[str, str]]] = {}
    for group_name, key, checksum in connection.execute(
            "SELECT analysis || '/' || kind, hex(key), hex(checksum) FROM current_jobs ORDER BY 1, 2"):
        jobs_by_group.setdefault(group_name, []).append((key, checksum))
    summary: Summary = {}
    for group_name, jobs in jobs_by_group.items():
        keys, checksums = zip(*jobs)
        summary[f"jobs/{group_name}"] = (
            f"{len(jobs)} jobs, keys {compute_digest(keys)}, checksums {compute_digest(checksums)}")
    return summary


def summarize_table(table_name: str, rows: list[dict[str, Any]]) -> Summary:
    """Returns a digest of the exact cells, and for each floating-point column a sum that depends on the row order."""
    summary: Summary = {}
    exact_columns = {}
    for column in rows[0]:
        cells = [row[column] for row in rows]
        if column in MESSAGE_COLUMNS:
            cells = [bool(cell) for cell in cells]
        elif any(isinstance(cell, float) for cell in cells):
            summary[f"sums/{table_name}/{column}"] = math.fsum(
                (2 + math.sin(index)) * (abs(cell) + cell / 2)
                for index, cell in enumerate(cells) if isinstance(cell, (int, float)))
            cells = [isinstance(cell, (int, float)) or cell for cell in cells]
        exact_columns[column] = cells
    return summary | {f"tables/{table_name}": f"{len(rows)} rows, cells {compute_digest(exact_columns)}"}


def summarize_study(program: Path, study_name: str, directory: Path) -> Summary:
    def run_command(*arguments: str) -> str:
        return subprocess.run([program, *arguments], cwd=directory, check=True, stdout=subprocess.PIPE,
                              text=True).stdout

    shutil.copy(TEST_DIRECTORY / "studies" / f"{study_name}.json", directory / "study.json")
    run_command("synth", "data", *SYNTH_OPTIONS[study_name].split())
    run_command("run", "study.json", "--store", "study.sqlite")
    with closing(sqlite3.connect(directory / "study.sqlite")) as connection:
        summary = summarize_jobs(connection)
        table_names = [name for (name,) in connection.execute("SELECT DISTINCT name FROM layouts ORDER BY name")]
    for name in table_names:
        summary |= summarize_table(name, json.loads(run_command("export", "study.sqlite", name, "--format", "json")))
    return summary


def list_differences(expected: Summary, actual: Summary) -> Iterator[str]:
    for name in sorted(expected.keys() | actual.keys()):
        expected_value, actual_value = expected.get(name), actual.get(name)
        if isinstance(expected_value, float) and isinstance(actual_value, float):
            is_equal = math.isclose(expected_value, actual_value, rel_tol=RELATIVE_TOLERANCE, abs_tol=1e-9)
        else:
            is_equal = expected_value == actual_value
        if not is_equal:
            yield f"{name}\n  expected: {expected_value}\n  actual:   {actual_value}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=SYNTH_OPTIONS)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--update", action="store_true", help="replace the pinned values with the actual ones")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as directory:
        actual = summarize_study(options.program.resolve(), options.study, Path(directory))
    expected_path = TEST_DIRECTORY / "expected" / f"{options.study}.json"
    if options.update:
        expected_path.write_text(json.dumps(actual, indent=0, sort_keys=True) + "\n")
        return 0
    differences = list(list_differences(json.loads(expected_path.read_text()), actual))
    print("\n".join(differences) or f"All {len(actual)} pinned values are unchanged.")
    return int(bool(differences))


if __name__ == "__main__":
    sys.exit(main())
