"""Times statistics, filters and readouts against afex, MNE, SciPy and scikit-learn, on one thread and synthetic noise.

Each is timed at a typical input size and at a larger one. The peers' times exclude start-up and imports.
"""
import itertools
import tempfile
from pathlib import Path

import mne
import numpy as np
from scipy import fft, signal
from sklearn.linear_model import RidgeClassifierCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from markdown_tables import print_row, print_table_header
from timing import PROGRAM, SOURCE_DIRECTORY, measure_min_seconds, capture_output, format_duration

RNG = np.random.default_rng(1)
AFEX_SCRIPT = """suppressMessages(library(afex))
time_anova <- function() system.time(summary(suppressMessages(aov_ez("subject", "value", read.csv(commandArgs(TRUE)),
  between = "group", within = c("time", "stimulus", "hemisphere", "site")))))[["elapsed"]]
cat(min(replicate(3, suppressWarnings(time_anova()))))"""


def print_comparison(task: str, size: str, peer: str, peer_s: float, spikestudy_s: float) -> None:
    print_row(task, size, format_duration(spikestudy_s), peer, format_duration(peer_s), f"{peer_s / spikestudy_s:.1f}×")


def time_library_call(*arguments: object) -> float:
    return float(capture_output(SOURCE_DIRECTORY / "build/bin/library-call", *arguments))


def time_anova(subject_count: int) -> None:
    with tempfile.TemporaryDirectory() as directory:
        table_path = Path(directory) / "table.csv"
        cells = itertools.product(range(subject_count), "ab", "ab", "ab", "abcde")
        table_path.write_text("subject,group,time,stimulus,hemisphere,site,value\n" + "".join(
            f"s{subject},g{subject % 2},{','.join(levels)},{RNG.normal()}\n" for subject, *levels in cells))
        spikestudy_s = measure_min_seconds(lambda: capture_output(
            PROGRAM, "stats", "anova", table_path, "--between", "group", "--within", "time,stimulus,hemisphere,site"))
        print_comparison("Five-factor ANOVA", f"{subject_count} subjects", "afex",
                         float(capture_output("Rscript", "-e", AFEX_SCRIPT, table_path)), spikestudy_s)


def time_cluster_tests(subject_count: int, grid_size: tuple[int, int, int]) -> None:
    """spikestudy also runs the maximum-statistic test and, for groups, 5,000 sign flips besides the permutations."""
    values = RNG.random((subject_count, np.prod(grid_size))) - 0.5
    options = {"adjacency": mne.stats.combine_adjacency(*grid_size), "n_permutations": 5000, "verbose": "error"}
    size = f"{subject_count} × {values.shape[1]:,}"
    print_comparison("Cluster test, paired", size, "MNE",
                     measure_min_seconds(lambda: mne.stats.permutation_cluster_1samp_test(values, **options), 1),
                     time_library_call("clusters", subject_count, 1, *grid_size))
    groups = [values[::2], values[1::2]]
    print_comparison("Cluster test, two groups", size, "MNE",
                     measure_min_seconds(lambda: mne.stats.permutation_cluster_test(groups, **options), 1),
                     time_library_call("clusters", subject_count, 2, *grid_size))


def apply_fft_band_pass(values: np.ndarray) -> np.ndarray:
    bins = fft.rfft(values)
    frequencies = fft.rfftfreq(values.shape[1], 1 / 500)
    bins[:, (frequencies < 8) | (frequencies >= 12)] = 0
    return fft.irfft(bins, values.shape[1], overwrite_x=True)


def time_filters(channel_count: int, time_point_count: int) -> None:
    values = RNG.random((channel_count, time_point_count))
    size = f"{channel_count} × {time_point_count:,}"
    sections = signal.butter(4, [8, 12], "bandpass", fs=500, output="sos")
    print_comparison("FFT band-pass", size, "SciPy", measure_min_seconds(lambda: apply_fft_band_pass(values)),
                     time_library_call("fft", channel_count, time_point_count))
    print_comparison("Butterworth", size, "SciPy", measure_min_seconds(lambda: signal.sosfiltfilt(sections, values)),
                     time_library_call("butterworth", channel_count, time_point_count))
    for up, down in ((1, 4), (125, 256)):
        print_comparison(f"Resampling by {up}/{down}", size, "SciPy",
                         measure_min_seconds(lambda: signal.resample_poly(values, up, down, axis=1)),
                         time_library_call("resample", channel_count, time_point_count, up, down))


def time_readouts(training_count: int, test_count: int, feature_count: int) -> None:
    training_features = RNG.random((training_count, feature_count))
    test_features = RNG.random((test_count, feature_count))
    labels = np.arange(training_count) // 10 % 2
    size = f"{training_count} + {test_count} × {feature_count}"
    ridge = make_pipeline(StandardScaler(), RidgeClassifierCV(np.logspace(-1, 6, 15), class_weight="balanced"))
    for task, name, model in (("Linear readout, 15 penalties", "linear", ridge),
                              ("Nearest neighbours", "nearest", KNeighborsClassifier(3, weights="distance"))):
        print_comparison(task, size, "scikit-learn",
                         measure_min_seconds(lambda: model.fit(training_features, labels).predict(test_features)),
                         time_library_call(name, training_count, test_count, feature_count))


def main() -> None:
    print_table_header("Task", "Size", "spikestudy", "Peer", "Peer time", "Ratio")
    with threadpool_limits(1):
        for scale in (1, 10):
            time_anova(20 * scale)
            time_filters(19, 30_000 * scale)
            time_readouts(500 * scale, 100 * scale, 1471)
        time_cluster_tests(20, (8, 8, 1))
        time_cluster_tests(40, (10, 10, 10))


if __name__ == "__main__":
    main()
