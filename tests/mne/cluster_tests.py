#!/usr/bin/env python3
"""Runs a study of a synthetic cohort, and repeats its channel-wise tests with MNE-Python on the stored adjacency."""
import sys
import tempfile
from pathlib import Path
from typing import Any

from study_runner import StudyRunner

SKIP_EXIT_CODE = 77
try:
    import mne
    import numpy as np
    from numpy.testing import assert_allclose
    from scipy import sparse, stats
except ImportError as import_error:
    print(f"Skipped: {import_error}")
    sys.exit(SKIP_EXIT_CODE)

# Both programs enumerate all sign flips of this many subjects, so their p values are exact.
SUBJECT_COUNT = 10


class StoredTests:
    """The weights of one analysis, and its tests of one effect."""

    def __init__(self, runner: StudyRunner, analysis: str, effect: str) -> None:
        def query_rows(columns: str, table: str, condition: str = "TRUE") -> list[Any]:
            return runner.query_rows(f"SELECT {columns} FROM {table} WHERE analysis = ? AND {condition}", analysis)

        condition = f"measure = 'weight' AND effect = '{effect}'"
        self.channels, self.f_values, self.p_max, self.cluster_numbers = zip(
            *query_rows("channel, F, p_max, cluster", "channel_tests", condition))
        self.clusters = query_rows("cluster, coalesce(sign, 1) * mass, p_cluster", "channel_clusters", condition)
        self.threshold = query_rows("threshold", "channel_effects", condition)[0][0]
        self.weights: dict[str, list[float]] = {}
        for level, weight in query_rows(f'"{effect}", weight', "channel_weights"):
            self.weights.setdefault(level, []).append(weight)
        edges = np.array([[self.channels.index(name) for name in edge]
                          for edge in query_rows("channel_a, channel_b", "channel_adjacency")])
        self.adjacency = sparse.coo_matrix((np.ones(len(edges)), tuple(edges.T)), (len(self.channels),) * 2)

    def get_samples(self) -> list[Any]:
        """Returns an array of subjects by channels for each level."""
        return [np.reshape(weights, (-1, len(self.channels))) for weights in self.weights.values()]

    def compare_clusters(self, statistics: Any, clusters: list[Any]) -> list[int]:
        """Checks the members and the mass of each cluster, and returns their indices in `clusters`."""
        members = [sorted(indices) for indices, in clusters]
        assert len(self.clusters) == len(members) > 1
        indices = [members.index([i for i, number in enumerate(self.cluster_numbers) if number == cluster[0]])
                   for cluster in self.clusters]
        masses = [statistics[members[i]].sum() for i in indices]
        assert_allclose([cluster[1] for cluster in self.clusters], masses, 1e-9)
        return indices


def check_paired_test(tests: StoredTests) -> None:
    first, second = tests.get_samples()
    assert_allclose(tests.threshold, stats.t.ppf(0.975, SUBJECT_COUNT - 1) ** 2, 1e-7)
    t_values, clusters, p_values, _ = mne.stats.permutation_cluster_1samp_test(
        second - first, threshold=tests.threshold ** 0.5, adjacency=tests.adjacency, n_permutations=5000)
    assert_allclose(tests.f_values, t_values ** 2, 1e-9)
    assert_allclose([cluster[2] for cluster in tests.clusters], p_values[tests.compare_clusters(t_values, clusters)])
    assert min(p_values) < 0.05 < max(p_values)
    # MNE's two-sided maximum-statistic test counts the observed arrangement twice.
    expected_p_max = mne.stats.permutation_t_test(second - first, "all")[1]
    assert_allclose(tests.p_max, expected_p_max, atol=2 / 2 ** (SUBJECT_COUNT - 1))


def check_group_test(tests: StoredTests) -> None:
    f_values, clusters, p_values, _ = mne.stats.permutation_cluster_test(
        tests.get_samples(), threshold=tests.threshold, adjacency=tests.adjacency, tail=1, n_permutations=1000, seed=1)
    assert_allclose(tests.f_values, f_values, 1e-9)
    # These p values are estimated from random permutations, and spikestudy's is the larger of two schemes.
    assert_allclose([cluster[2] for cluster in tests.clusters], p_values[tests.compare_clusters(f_values, clusters)],
                    atol=0.07)


def check_adjacency(tests: StoredTests) -> None:
    """MNE triangulates another projection of the same montage, so some diagonals and edges of the hull differ."""
    info = mne.create_info([name for name in tests.channels if not name.startswith("CB")], 100, "eeg")
    adjacency, names = mne.channels.find_ch_adjacency(info.set_montage("standard_1005"), "eeg")
    expected_edges = {frozenset((names[a], names[b])) for a, b in zip(*adjacency.nonzero()) if a != b}
    edges = {frozenset((tests.channels[a], tests.channels[b])) for a, b in zip(*tests.adjacency.nonzero())}
    print(f"{len(edges & expected_edges)} of MNE's {len(expected_edges)} edges are among the {len(edges)} stored.")
    assert len(edges & expected_edges) > 0.8 * len(expected_edges)


def main() -> None:
    mne.set_log_level("error")
    with tempfile.TemporaryDirectory() as directory:
        runner = StudyRunner(Path(sys.argv[1]), Path(directory))
        runner.synthesize_cohort("data", people=f"{SUBJECT_COUNT},7,5", channels=62, rate_hz=100, seconds=4)
        common_settings = {"type": "connectivity", "group_models": False}
        runner.run_study({"data": {"manifest": "data/manifest.csv", "window_s": 1}, "analyses": {
            "paired": {**common_settings, "within": ["time"], "where": {"group": "ND"}},
            "groups": {**common_settings, "between": ["group"], "where": {"time": "T2"}}}})
        paired_tests = StoredTests(runner, "paired", "time")
        check_paired_test(paired_tests)
        check_group_test(StoredTests(runner, "groups", "group"))
        check_adjacency(paired_tests)


if __name__ == "__main__":
    main()
