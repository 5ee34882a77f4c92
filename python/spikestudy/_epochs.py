"""The input of the estimators: arrays of epochs, MNE's Epochs, or lists of DataFrames."""
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Optional

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import check_array

from .errors import InputError


@dataclass(frozen=True)
class EpochFormat:
    """The properties that are unknown for a plain array are None."""

    ch_names: Optional[Sequence[str]]
    sfreq: Optional[float]
    tmin: Optional[float]


def _list_mne_epochs(X: Any) -> list[Any]:
    """Returns the Epochs objects in `X`. scikit-learn's cross-validation splits one into a list of single epochs."""
    mne = sys.modules.get("mne")
    items = list(X) if isinstance(X, (list, tuple)) else [X]
    if mne and isinstance(X, (mne.io.BaseRaw, mne.Evoked)):
        raise InputError(f"X: is {type(X).__name__}, but must be Epochs or an array of shape (epochs, channels, times)")
    return items if mne and all(isinstance(item, mne.BaseEpochs) for item in items) else []


def _read_mne_epochs(epochs: Any, expected_format: EpochFormat) -> NDArray[np.float64]:
    assert expected_format.ch_names is not None
    for name, actual, expected in (("sfreq", epochs.info["sfreq"], expected_format.sfreq),
                                   ("tmin", epochs.tmin, expected_format.tmin)):
        if expected is not None and not np.isclose(actual, expected, rtol=1e-6, atol=0.5 / epochs.info["sfreq"]):
            raise InputError(f"X: the epochs have {name}={actual:g}, but the estimator has {name}={expected:g}")
    if missing_names := [name for name in expected_format.ch_names if name not in epochs.ch_names]:
        raise InputError(f"X: the epochs lack the channels {', '.join(missing_names)}")
    if bad_names := [name for name in expected_format.ch_names if name in epochs.info["bads"]]:
        raise InputError(f"X: the epochs mark the channels {', '.join(bad_names)} as bad; interpolate them")
    if not all(projector["active"] for projector in epochs.info["projs"]):
        epochs = epochs.copy().load_data().apply_proj(verbose="error")
    channel_indices = [epochs.ch_names.index(name) for name in expected_format.ch_names]
    values: NDArray[np.float64] = epochs.get_data(picks=channel_indices)
    return values


def _read_data_frames(frames: Sequence[pd.DataFrame], ch_names: Sequence[str]) -> list[NDArray[Any]]:
    """Returns the columns `ch_names` of each DataFrame, as an array of shape (channels, times)."""
    arrays = []
    for index, frame in enumerate(frames):
        column_names = [str(name) for name in frame.columns]
        if missing_names := [name for name in ch_names if name not in column_names]:
            raise InputError(f"X[{index}]: lacks the columns {', '.join(missing_names)}")
        if len(set(column_names)) < len(column_names):
            raise InputError(f"X[{index}]: has duplicate column names")
        if len(frame) != len(frames[0]):
            raise InputError(f"X[{index}]: has {len(frame)} rows, but X[0] has {len(frames[0])}")
        try:
            arrays.append(frame.iloc[:, [column_names.index(name) for name in ch_names]].astype(float).to_numpy().T)
        except (TypeError, ValueError) as error:
            raise InputError(f"X[{index}]: {error}; name the numeric columns in ch_names") from None
    return arrays


def read_epochs(X: Any, known_format: EpochFormat, is_series: bool = False,
                min_feature_count: int = 1) -> tuple[NDArray[np.float64], EpochFormat]:
    """Returns `X` as an array, and `known_format` completed from `X`.

    Epochs must agree with `known_format`. Unless that names channels, their good EEG channels are used or, with
    `is_series`, all good channels but the triggers. Each DataFrame of a list is an epoch with a column per channel.
    """
    if epochs_list := _list_mne_epochs(X):
        first = epochs_list[0]
        bad_names = {name for epochs in epochs_list for name in epochs.info["bads"]}
        good_names = [name for name, channel_type in zip(first.ch_names, first.get_channel_types())
                      if (channel_type != "stim" if is_series else channel_type in ("eeg", "csd"))
                      and name not in bad_names]
        known_format = EpochFormat(good_names if known_format.ch_names is None else known_format.ch_names,
                                   first.info["sfreq"] if known_format.sfreq is None else known_format.sfreq,
                                   first.tmin if known_format.tmin is None else known_format.tmin)
        if len(known_format.ch_names or ()) == 0:
            raise InputError("X: the epochs have no good EEG channel; name the channels to use in ch_names, or set "
                             'kind="series"')
        X = np.concatenate([_read_mne_epochs(epochs, known_format) for epochs in epochs_list])
    elif isinstance(X, (list, tuple)) and X and all(isinstance(item, pd.DataFrame) for item in X):
        ch_names = [str(name) for name in (X[0].columns if known_format.ch_names is None else known_format.ch_names)]
        known_format = replace(known_format, ch_names=ch_names)
        X = _read_data_frames(X, ch_names)
    try:
        values = check_array(X, dtype=np.float64, order="C", allow_nd=True, ensure_min_features=min_feature_count,
                             input_name="X")
    except ValueError as error:
        raise InputError(str(error)) from None
    return values, known_format


def read_head_positions(X: Any) -> dict[str, list[float]]:
    """Returns the positions in the montage of Epochs by channel name, in mm. An array has none."""
    channels = [channel for epochs in _list_mne_epochs(X)[:1] for channel in epochs.info["chs"]]
    return {channel["ch_name"]: (1000 * channel["loc"][:3]).tolist() for channel in channels
            if np.isfinite(channel["loc"][:3]).all() and channel["loc"][:3].any()}


def encode_ids(ids: Any, name: str) -> list[int]:
    """Numbers the distinct `ids` in order of first appearance, as a study numbers its subjects. None gives []."""
    codes = pd.Series([] if ids is None else np.asarray(ids).ravel(), dtype=object).factorize()[0]
    if (codes < 0).any():
        raise InputError(f"{name}: has a missing value")
    return [int(code) for code in codes]
