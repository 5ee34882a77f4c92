"""Compares `stats anova --covariates`, its means and its pairwise tests with afex and emmeans, on synthetic data."""
import csv
import itertools
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from check_suite import CheckSuite
from markdown_tables import print_table_header
from noise_recordings import write_table
from study_runner import StudyRunner

TOLERANCE = 1e-8
ANOVA_COLUMNS = ("df1", "df2", "F", "p", "partial_eta2", "generalised_eta2", "gg_p", "hf_p")
MEAN_COLUMNS = {"adjusted_mean": "emmean", "adjusted_se": "SE", "adjusted_ci95_low": "lower.CL"}
PAIR_COLUMNS = {"difference": "estimate", "se": "SE", "df": "df", "p": "p.value"}


@dataclass
class Design:
    between: dict[str, int]  # The number of levels of each factor.
    within: dict[str, int]
    covariates: list[str]
    group_sizes: list[int]

    def list_mean_factors(self) -> list[str]:
        return ["group", *list(self.within)[:1]]


DESIGNS = [
    Design({"group": 2}, {}, ["age"], [8, 8]),
    Design({"group": 3}, {}, ["age", "iq"], [7, 4, 11]),
    Design({"group": 2}, {"time": 2}, ["age"], [5, 12]),
    Design({"group": 3}, {"time": 2, "site": 5}, ["age"], [7, 6, 5]),
    Design({"group": 3, "sex": 2}, {"time": 3}, ["age", "iq"], [4, 7, 3, 5, 6, 2]),
    Design({"group": 2, "sex": 2}, {"time": 2, "side": 2, "site": 3}, ["age"], [5, 5, 5, 5]),
    Design({}, {"time": 4}, ["age"], [13])]


def list_cells(level_counts: dict[str, int]) -> list[tuple[str, ...]]:
    return list(itertools.product(*([f"{name}{i}" for i in range(count)] for name, count in level_counts.items())))


def write_data(path: Path, design: Design, rng: Random) -> None:
    """The covariates differ between the groups, and their slopes and the variance differ between the cells."""
    rows = []
    for group_index, (group, size) in enumerate(zip(list_cells(design.between), design.group_sizes)):
        for index in range(size):
            covariates = [rng.gauss(40 + 4 * group_index, 8) for _ in design.covariates]
            offset = rng.gauss(0.4 * group_index, 1)
            for cell_index, cell in enumerate(list_cells(design.within)):
                value = offset + (0.05 + 0.01 * cell_index) * sum(covariates) + rng.gauss(0, 1 + cell_index % 3)
                rows.append([f"s{group_index}_{index}", *group, *cell, *covariates, value])
    write_table(path, ["subject", *design.between, *design.within, *design.covariates, "value"], rows)


def read_rows(path: str) -> list[dict[str, str]]:
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def compute_errors(rows: list[Any], expected_rows: list[dict[str, str]], columns: dict[str, str]) -> list[float]:
    """Returns the relative errors. A corrected p that does not apply must be the uncorrected one."""
    return [abs((row["p"] if row[column] is None else row[column]) / float(expected_row[expected_column]) - 1)
            for row, expected_row in zip(rows, expected_rows, strict=True)
            for column, expected_column in columns.items()]


def compare_design(runner: StudyRunner, path: Path, design: Design) -> tuple[int, float]:
    """Returns the number of effects and the largest relative error."""
    def run_stats(command: str, **options: Any) -> Any:
        arguments = [f"--{name}={','.join(names)}" for name, names in options.items() if names]
        return json.loads(runner.run_command("stats", command, path, "--covariates", ",".join(design.covariates),
                                             "--format", "json", *arguments))

    effects = run_stats("anova", between=design.between, within=design.within)["effects"]
    expected_effects = read_rows(f"{path}.anova")
    if [row["effect"] for row in effects] != [row[""] for row in expected_effects]:
        return len(effects), float("inf")
    errors = compute_errors(effects, expected_effects, dict(zip(ANOVA_COLUMNS, ANOVA_COLUMNS)))
    if design.between:
        factors = design.list_mean_factors()
        means = run_stats("anova", between=design.between, within=design.within, means=factors)["adjusted_means"]
        expected_means = sorted(read_rows(f"{path}.means"), key=lambda row: [row[factor] for factor in factors])
        errors += compute_errors(means, expected_means, MEAN_COLUMNS)
    if len(design.between) == 1:
        pairs = run_stats("pairwise", factor=["group"], **{"average-over": design.within})["comparisons"]
        errors += compute_errors(pairs, read_rows(f"{path}.pairs"), PAIR_COLUMNS)
    return len(effects), max(errors)


def compare_designs(runner: StudyRunner, seed: int) -> list[tuple[int, float]]:
    paths = [runner.directory / f"design_{index}.csv" for index in range(len(DESIGNS))]
    rows = []
    for path, design in zip(paths, DESIGNS):
        write_data(path, design, Random(seed))
        name_lists = [list(design.between), list(design.within), design.covariates, design.list_mean_factors()]
        rows.append([path, *map(",".join, name_lists)])
    write_table(runner.directory / "designs.csv", ["file", "between", "within", "covariates", "means"], rows)
    subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), runner.directory / "designs.csv"], check=True)
    return [compare_design(runner, path, design) for path, design in zip(paths, DESIGNS)]


def run_check(suite: CheckSuite) -> None:
    print_table_header("Factors", "Covariates", "Group sizes", "Effects", "Largest relative error")
    for design, (effect_count, error) in zip(DESIGNS, suite.run_trials([1], compare_designs)[0]):
        suite.report_row([" × ".join([*design.between, *design.within]), len(design.covariates),
                          ", ".join(map(str, design.group_sizes)), effect_count, f"{error:.0e}"], error <= TOLERANCE)
