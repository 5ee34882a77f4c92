"""Writes synthetic recordings without any effect as CSV files, for designs that `spikestudy synth` does not have."""
import csv
import math
from pathlib import Path
from random import Random
from typing import Iterable, Sequence

CHANNELS = ("F3", "F4", "C3", "C4", "P3", "P4", "O1", "O2")
Signal = list[list[float]]


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([columns, *rows])


def write_recording(path: Path, signal: Signal) -> None:
    write_table(path, CHANNELS, ([f"{value:.3f}" for value in time_point] for time_point in zip(*signal)))


def make_autoregressive_series(rng: Random, length: int, correlation: float) -> list[float]:
    """Returns `length` values of a stationary AR(1) process with an SD of 1 and lag-1 autocorrelation `correlation`."""
    values = [rng.gauss(0, 1)]
    for _ in range(length - 1):
        values.append(correlation * values[-1] + math.sqrt(1 - correlation ** 2) * rng.gauss(0, 1))
    return values


def make_noise(rng: Random, length: int, sd_uv: float) -> Signal:
    return [[sd_uv * value for value in make_autoregressive_series(rng, length, 0.7)] for _ in CHANNELS]


def make_evoked_response(rng: Random, trial_count: int, gain: float) -> Signal:
    """Returns 0.8 s at 128 Hz: a peak at 300 ms plus the residual noise of the mean of `trial_count` trials."""
    return [[gain * (value + 6 * math.exp(-((index / 128 - 0.3) / 0.06) ** 2)) for index, value in enumerate(channel)]
            for channel in make_noise(rng, 102, 10 / math.sqrt(trial_count))]
