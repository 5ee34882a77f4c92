"""Helpers of the benchmarks. They also use tests/validation, which scripts/benchmark puts on the PYTHONPATH."""
import subprocess
import time
from pathlib import Path
from typing import Callable

SOURCE_DIRECTORY = Path(__file__).resolve().parents[1]
PROGRAM = SOURCE_DIRECTORY / "build/bin/spikestudy"


def measure_min_seconds(function: Callable[[], object], repeat_count: int = 3) -> float:
    def measure_seconds() -> float:
        start = time.perf_counter()
        function()
        return time.perf_counter() - start

    return min(measure_seconds() for _ in range(repeat_count))


def capture_output(*arguments: object) -> str:
    return subprocess.run(list(map(str, arguments)), check=True, capture_output=True, text=True).stdout


def format_duration(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
