"""Runs studies through the command line, as a user would, for the checks and the benchmarks."""
import copy
import json
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from typing import Any

SOURCE_DIRECTORY = Path(__file__).resolve().parents[2]
Settings = dict[str, Any]


def load_example(name: str, *analysis_names: str) -> Settings:
    """Returns the example study `name`. If `analysis_names` are given, all other analyses are removed."""
    text = (SOURCE_DIRECTORY / "studies/examples" / f"{name}.json").read_text()
    study: Settings = json.loads(re.sub(r"^\s*//.*", "", text, flags=re.MULTILINE))
    if analysis_names:
        study["analyses"] = {analysis: study["analyses"][analysis] for analysis in analysis_names}
    return study


def override_settings(study: Settings, overrides: Settings) -> Settings:
    """Returns a copy of `study` with the values at the dotted paths of `overrides` replaced."""
    result = copy.deepcopy(study)
    for path, value in overrides.items():
        *parents, key = path.split(".")
        section = result
        for parent in parents:
            section = section.setdefault(parent, {})
        section[key] = value
    return result


class StudyRunner:
    """Runs commands in a directory that holds a study file, its data and its store."""

    def __init__(self, program: Path, directory: Path) -> None:
        self.program = program
        self.directory = directory
        self.store = directory / "study.sqlite"

    def run_command(self, *arguments: object) -> str:
        process = subprocess.run([str(self.program), *map(str, arguments)], cwd=self.directory, capture_output=True,
                                 text=True)
        if process.returncode != 0:
            raise RuntimeError(f"spikestudy {arguments[0]} exited with status {process.returncode}:\n{process.stderr}")
        return process.stdout

    def synthesize_cohort(self, directory: str, **options: object) -> None:
        self.run_command("synth", directory,
                         *(f"--{name.replace('_', '-')}={value}" for name, value in options.items()))

    def run_study(self, study: Settings, worker_count: int = 1) -> None:
        (self.directory / "study.json").write_text(json.dumps(study))
        self.run_command("run", "study.json", "--workers", worker_count)

    def query_rows(self, query: str, *parameters: object) -> list[Any]:
        with closing(sqlite3.connect(self.store)) as connection:
            return connection.execute(query, parameters).fetchall()

    def query_value(self, query: str, *parameters: object) -> Any:
        (row,) = self.query_rows(query, *parameters)
        return row[0]

    def query_anova_p(self, effect: str) -> float:
        """Returns the p value of `effect`, with the Greenhouse-Geisser correction where it applies."""
        query = "SELECT coalesce(gg_p, p) FROM anova WHERE effect = ? AND measure = 'adjusted_weight'"
        return float(self.query_value(query, effect))
