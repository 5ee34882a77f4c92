#!/usr/bin/env python3
"""Measures how often `spikestudy predict` rejects valid recordings of subjects that are not in the training set.

Usage: predict_rejections.py PROGRAM DATA_DIRECTORY
"""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

Row = dict[str, str]
FOLD_COUNT = 3


class Dataset(NamedTuple):
    name: str
    unit_column: str
    target: str
    data_settings: dict[str, Any]


DATASETS = [
    Dataset("eegmat", "subject", "condition", {"window_s": 4, "resample_hz": 125}),
    Dataset("adhd", "subject", "group", {"window_s": 4}),
    Dataset("uci_erp", "subject", "condition", {"kind": "erp", "rate_hz": 256}),
    Dataset("haxby2001", "run", "event", {"events": ["face", "house"], "mask": "mask_1slice.nii.gz"}),
]


def read_manifest(directory: Path) -> list[Row]:
    with open(directory / "manifest.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row | {key: str(directory / row[key]) for key in ("file", "events") if key in row} for row in rows]


def write_manifest(path: Path, rows: list[Row]) -> None:
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def list_rejections(program: str, study: dict[str, Any], training_rows: list[Row], test_rows: list[Row]) -> list[str]:
    """Trains on `training_rows`, and returns one error line for each rejected recording of `test_rows`."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        write_manifest(directory / "training.csv", training_rows)
        write_manifest(directory / "test.csv", test_rows)
        (directory / "study.json").write_text(json.dumps(study))
        store = directory / "study.sqlite"
        run_command = [program, "run", str(directory / "study.json"), "--store", str(store), "--workers", "1"]
        subprocess.run(run_command, check=True, capture_output=True)
        predict_command = [program, "predict", str(store), str(directory / "test.csv")]
        result = subprocess.run(predict_command, check=False, capture_output=True, text=True)
    print(result.stderr, end="", file=sys.stderr)
    rejections = [line for line in result.stderr.splitlines() if any(row["file"] in line for row in test_rows)]
    if result.returncode != 0 and not rejections:
        raise RuntimeError(result.stderr)
    return rejections


def measure_dataset(program: str, directory: Path, dataset: Dataset) -> None:
    rows = read_manifest(directory)
    units = list(dict.fromkeys(row[dataset.unit_column] for row in rows))
    data_settings = dataset.data_settings | {"manifest": "training.csv"}
    if "mask" in data_settings:
        data_settings["mask"] = str(directory / data_settings["mask"])
    study = {
        "data": data_settings,
        "cube": {"box": [4, 4, 4], "fan_out": 3},
        "validation": {"controls": False, "permutations": 0, "folds": 2},
        "analyses": {"held_out": {"type": "classification", "target": dataset.target}},
    }
    designs = {
        "two thirds": [set(units) - set(units[fold::FOLD_COUNT]) for fold in range(FOLD_COUNT)],
        "six": [set(units[fold::len(units) // 6][:6]) for fold in range(2)],
    }
    for design, training_sets in designs.items():
        rejection_count = test_count = 0
        for training_units in training_sets:
            training_rows = [row for row in rows if row[dataset.unit_column] in training_units]
            test_rows = [row for row in rows if row[dataset.unit_column] not in training_units]
            rejection_count += len(list_rejections(program, study, training_rows, test_rows))
            test_count += len(test_rows)
        print(f"{dataset.name}, trained on {design}: {rejection_count} of {test_count} recordings rejected", flush=True)


if __name__ == "__main__":
    for selected_dataset in DATASETS:
        measure_dataset(sys.argv[1], Path(sys.argv[2]).resolve() / selected_dataset.name, selected_dataset)
