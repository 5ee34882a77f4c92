"""Read access to a store of results."""
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Optional, Union

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _native
from ._settings import PathLike, serialize_settings
from .errors import InputError

if TYPE_CHECKING:
    from ._native import _Column


def _make_data_frame(columns: Sequence["_Column"]) -> pd.DataFrame:
    # The columns are numbered first, because a query can return one name twice.
    frame = pd.DataFrame({index: values if categories is None else pd.Categorical.from_codes(values, categories)
                          for index, (_, values, categories) in enumerate(columns)})
    frame.columns = pd.Index([name for name, _, _ in columns])
    return frame


def _convert_scalar(value: Any) -> Any:
    scalar = value.item() if isinstance(value, np.generic) else value
    if not isinstance(scalar, (type(None), int, float, str)):
        raise InputError(f"parameters: {value!r} is not a number, a string or None")
    return scalar


def _emit_warnings(notes: Sequence[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)


@dataclass(frozen=True)
class Model:
    """A trained cube. Its neurons are the cube neurons, then each channel's ON input, then each channel's OFF input."""

    positions: NDArray[np.float64]
    """Of shape (neurons, 3), in Talairach mm."""
    types: NDArray[np.str_]
    """Per neuron: excitatory, inhibitory, input_on or input_off."""
    channels: NDArray[np.str_]
    """Per neuron: the channel of an input neuron, or an empty string."""
    pre: NDArray[np.int64]
    """Per synapse: the index of its presynaptic neuron."""
    post: NDArray[np.int64]
    """Per synapse: the index of its postsynaptic neuron."""
    weights: NDArray[np.float64]
    """Per synapse."""
    threshold_factors: NDArray[np.float64]
    """Per neuron: the factor that `cube.map` applies to `cube.threshold`. It is 1 for inputs, and without a map."""
    leak_factors: NDArray[np.float64]
    """Per neuron: the same for `cube.leak`."""


class Store:
    """The SQLite file of a study's results. It is never modified, and may be read while a run writes to it.

    In every DataFrame, a text column is categorical, with the categories in order of first appearance.
    All methods raise InputError for an unknown name or an unreadable file.
    """

    def __init__(self, path: PathLike, revision: Optional[int] = None) -> None:
        """With a `revision` from list_revisions(), the store shows only that one instead of the current ones."""
        self.path = Path(path).absolute()
        self.revision = revision
        self._open_reader()

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r}, revision={self.revision})"

    def _open_reader(self) -> _native.StoreReader:
        """Each call has its own connection, so that threads can share a Store."""
        return _native.StoreReader(self.path, self.revision)

    def list_studies(self) -> list[str]:
        """Returns the names of the store's studies."""
        return self._open_reader().list_studies()

    def list_revisions(self) -> pd.DataFrame:
        """Returns a row for each revision of each study."""
        return _make_data_frame(self._open_reader().list_revisions())

    def list_tables(self) -> list[str]:
        """Returns the names that read_table() accepts."""
        columns = self._open_reader().execute_query("SELECT DISTINCT name FROM layouts ORDER BY name", [])
        return list(_make_data_frame(columns)["name"])

    def read_table(self, name: str, *, analysis: Optional[str] = None, study: Optional[str] = None) -> pd.DataFrame:
        """Returns a result table, such as "scores" or "site_weights", as `spikestudy export` does.

        With `analysis`, the table has only the rows and columns of that analysis.
        """
        reader = self._open_reader()
        if not analysis:
            _emit_warnings(reader.describe_incomplete_analyses(study or ""))
        return _make_data_frame(reader.export_table(name, study or "", analysis or "", ""))

    def query(self, sql: str, parameters: Sequence[Union[None, int, float, str]] = ()) -> pd.DataFrame:
        """Executes one read-only SQL statement, with `parameters` bound to its `?` placeholders."""
        if isinstance(parameters, (Mapping, str)):
            raise InputError("parameters: must be a list with one value for each ? placeholder")
        reader = self._open_reader()
        _emit_warnings(reader.describe_incomplete_analyses(""))
        values = [_convert_scalar(value) for value in parameters]
        return _make_data_frame(reader.execute_query(sql, values))

    def load_model(self, model_id: str) -> Model:
        """Returns the cube whose id is in the column `model` of "model_weights", or `models` of "folds"."""
        if not isinstance(model_id, str) or not model_id:
            raise InputError(f"model_id: must be the id of a model, not {model_id!r}")
        reader = self._open_reader()
        neurons, synapses = (_make_data_frame(reader.export_table(table, "", "", model_id))
                             for table in ("neurons", "synapses"))
        factors = neurons.reindex(columns=["threshold_factor", "leak_factor"]).fillna(1.0)
        return Model(positions=neurons[["x", "y", "z"]].to_numpy(np.float64),
                     types=neurons["type"].to_numpy(str),
                     channels=neurons["channel"].astype(object).fillna("").to_numpy(str),
                     pre=synapses["pre"].to_numpy(np.int64),
                     post=synapses["post"].to_numpy(np.int64),
                     weights=synapses["weight"].to_numpy(np.float64),
                     threshold_factors=factors["threshold_factor"].to_numpy(np.float64),
                     leak_factors=factors["leak_factor"].to_numpy(np.float64))

    def predict(self, manifest: PathLike, *, analysis: Optional[str] = None, study: Optional[str] = None,
                band: Optional[str] = None, part: Optional[Mapping[str, str]] = None, fold: Optional[int] = None,
                per: Literal["sample", "recording", "subject"] = "sample", events: Optional[Sequence[str]] = None,
                learn: Optional[PathLike] = None, encoding: Optional[str] = None) -> pd.DataFrame:
        """Applies a stored classifier, regression or forecast to the recordings that `manifest` lists.

        The parameters are the options of `spikestudy predict`. write_dataset() creates a manifest from data in memory.
        """
        if not isinstance(manifest, (str, os.PathLike)):
            raise InputError("manifest: must be a path; spikestudy.write_dataset() saves recordings and returns one")
        options: dict[str, Any] = {"manifest": manifest, "analysis": analysis, "study": study, "band": band,
                                   "part": part, "fold": fold, "per": per, "events": events, "learn": learn,
                                   "encoding": encoding}
        columns, notes = self._open_reader().predict(
            serialize_settings({key: value for key, value in options.items() if value is not None}, "predict"))
        _emit_warnings(notes)
        return _make_data_frame(columns)

    def write_report(self, output: Optional[PathLike] = None, *, study: Optional[str] = None,
                     figures: Optional[PathLike] = None, timeout_s: Optional[float] = None) -> Path:
        """Writes the report and returns its path. `output` is an HTML or PDF file, by default HTML beside the store.

        `figures` is a directory in which every figure is saved as SVG and PNG. It and a PDF need Chromium, which may
        take `timeout_s` seconds for each figure and to print the PDF.
        """
        path, notes = self._open_reader().write_report(output or "", study or "", figures or "", timeout_s)
        _emit_warnings(notes)
        return Path(path)
