"""Runs the trials of a validation check and records its failures."""
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Iterable, Sequence, TypeVar

from study_runner import StudyRunner
from markdown_tables import print_row

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


@dataclass
class CheckSuite:
    """The options of the checks, and the rows that have failed so far."""
    program: Path
    is_quick: bool = False
    failures: list[str] = field(default_factory=list)

    def run_trials(self, items: Iterable[Item], run_trial: Callable[[StudyRunner, Item], Outcome]) -> list[Outcome]:
        """Calls `run_trial` for each item, on all cores and in separate temporary directories."""
        def run_isolated_trial(item: Item) -> Outcome:
            with tempfile.TemporaryDirectory() as directory_path:
                return run_trial(StudyRunner(self.program, Path(directory_path)), item)

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            return list(pool.map(run_isolated_trial, items))

    def report_row(self, cells: Sequence[object], has_passed: bool) -> None:
        """Prints a row of the current table, and records a failure unless `has_passed` is true."""
        if has_passed:
            print_row(*cells)
        else:
            print_row(*cells, "**FAILED**")
            self.failures.append(", ".join(map(str, cells)))
