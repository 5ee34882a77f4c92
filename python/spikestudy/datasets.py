"""Writes MNE objects, arrays and DataFrames as recordings with a manifest."""
import sys
import tempfile
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Optional, Union

import numpy as np
import pandas as pd

from ._settings import PathLike
from .errors import InputError

Metadata = Union[pd.DataFrame, Sequence[Mapping[str, Any]], Mapping[str, Sequence[Any]]]

MANIFEST_NAME = "manifest.csv"
MAX_EEG_MEDIAN_V = 0.5
MIN_FIF_RATE_HZ = 1e-3
TIME_COLUMN_NAMES = ("time", "timestamp", "date", "datetime")


def _make_manifest(metadata: Metadata) -> pd.DataFrame:
    try:
        manifest = pd.DataFrame(metadata)
    except (TypeError, ValueError) as error:
        raise InputError(f"metadata: is not a table with one row per recording: {error}") from None
    manifest = manifest.reset_index(drop=any(name is None or name in manifest for name in manifest.index.names))
    column_names = [str(name).lower() for name in manifest.columns]
    if "subject" not in column_names:
        raise InputError(f'metadata: needs a column "subject", but has the columns {list(manifest.columns)}')
    if "file" in column_names:
        raise InputError('metadata: the column "file" is reserved for the written files; rename it')
    # Otherwise a missing value would turn the other integers of its column into "1.0".
    return manifest.apply(lambda column: column.convert_dtypes() if column.dtype.kind == "f" else column)


def _is_mne_recording(value: object) -> bool:
    """Does not import MNE-Python, which DataFrames do not require."""
    mne = sys.modules.get("mne")
    return mne is not None and isinstance(value, (mne.io.BaseRaw, mne.BaseEpochs, mne.Evoked))


def _convert_array(values: Any, kind: str, sfreq: Optional[float], ch_names: Optional[Sequence[str]],
                   tmin: float) -> Any:
    import mne

    if isinstance(values, (str, Path)):
        raise ValueError("is a path; load the file with MNE-Python, or list it in a manifest")
    array = np.asarray(values, dtype=np.float64)
    if array.ndim not in (2, 3):
        raise ValueError("is neither a Raw, Epochs, Evoked or DataFrame, nor an array of shape (channels, times) or "
                         f"(epochs, channels, times); its shape is {array.shape}")
    if kind == "eeg" and (sfreq is None or ch_names is None):
        raise ValueError('is an array, so sfreq and ch_names are required; if it is not EEG, pass kind="series"')
    if ch_names is None:
        raise ValueError("is an array, so ch_names is required")
    if sfreq is not None and sfreq < MIN_FIF_RATE_HZ:
        raise ValueError(f"sfreq={sfreq:g} is below the minimum of {MIN_FIF_RATE_HZ} Hz for arrays; omit it to count "
                         "each time point as one second, or pass a DataFrame and set data.rate_hz")
    if array.shape[-2] != len(ch_names):
        raise ValueError(f"has {array.shape[-2]} channels (shape {array.shape}), but ch_names has {len(ch_names)}")
    if kind == "eeg" and np.count_nonzero(np.abs(array) > MAX_EEG_MEDIAN_V) > array.size / 2:
        warnings.warn(f"recordings: most values of an array exceed {MAX_EEG_MEDIAN_V} V, and a study multiplies them "
                      'by 1e6 to get microvolts; convert EEG to volts, or pass kind="series"', stacklevel=3)
    # The FIF reader converts EEG channels to microvolts, and does not scale "misc" channels.
    info = mne.create_info(list(ch_names), 1.0 if sfreq is None else sfreq, "eeg" if kind == "eeg" else "misc")
    if array.ndim == 2:
        return mne.io.RawArray(array, info, verbose="error")
    return mne.EpochsArray(array, info, tmin=tmin, verbose="error")


def _save_recording(recording: Any, stem: Path) -> str:
    """Saves an MNE object without rounding, where its format allows that, and returns the file name."""
    import mne

    if isinstance(recording, mne.Evoked):
        path = stem.with_name(f"{stem.name}-ave.fif")
        recording.save(path, verbose="error")
    else:
        path = stem.with_name(stem.name + ("-epo.fif" if isinstance(recording, mne.BaseEpochs) else "_raw.fif"))
        recording.save(path, fmt="double", verbose="error")
    return path.name


def _needs_time_column(frame: pd.DataFrame) -> bool:
    """Returns whether the index is written as the column "time"."""
    if any(str(name).lower() in TIME_COLUMN_NAMES or dtype.kind == "M" for name, dtype in frame.dtypes.items()):
        return False
    is_row_number = frame.index.dtype.kind in "iu" and (np.diff(frame.index) == 1).all()
    # Without the name "time", the CSV reader would parse a header of numbers as a row of values.
    has_numeric_name = pd.to_numeric(frame.columns.astype(str), errors="coerce").notna().any()
    # With one column, a missing value would be a blank line, which the reader skips.
    has_blank_line = frame.shape[1] == 1 and frame.isna().any(axis=None)
    return bool(has_numeric_name or has_blank_line or not is_row_number)


def _save_data_frame(frame: pd.DataFrame, stem: Path, sfreq: Optional[float], ch_names: Optional[Sequence[str]]) -> str:
    """Saves a DataFrame as CSV, and returns the file name."""
    if sfreq is not None or ch_names is not None:
        raise ValueError("is a DataFrame, so sfreq and ch_names do not apply; its columns name the variables, and the "
                         "study's data.rate_hz sets the rate")
    if frame.index.nlevels > 1 or frame.columns.nlevels > 1:
        raise ValueError("has a MultiIndex; pass one DataFrame per recording, with a row per time point and a column "
                         "per variable")
    if frame.empty:
        raise ValueError(f"is an empty DataFrame of shape {frame.shape}")
    if isinstance(frame.index, pd.PeriodIndex):
        frame = frame.to_timestamp()
    elif isinstance(frame.index, pd.TimedeltaIndex):
        frame = frame.set_axis(frame.index.total_seconds())
    frame = frame.astype({name: "Int8" for name in frame.select_dtypes(["bool", "boolean"])})
    path = stem.with_suffix(".csv")
    frame.to_csv(path, index=_needs_time_column(frame), index_label="time")
    return path.name


def write_dataset(recordings: Iterable[Any], metadata: Metadata, directory: PathLike, *,
                  kind: Literal["eeg", "series"] = "eeg", sfreq: Optional[float] = None,
                  ch_names: Optional[Sequence[str]] = None, tmin: float = 0.0, overwrite: bool = False) -> Path:
    """Saves recordings as FIF or CSV files with a manifest, and returns the manifest's path for `data.manifest`.

    Args:
        recordings: MNE Raw, Epochs or Evoked objects, arrays of shape (channels, times) or (epochs, channels, times),
            or DataFrames with a row per time point and a column per variable. With a generator, only one recording is
            in memory at a time.
        metadata: One row per recording, with the column `subject` and any factors or scores.
        directory: It is created if necessary. After an error, its files are unchanged.
        kind: "eeg" if arrays are EEG or ERPs in volts, or "series" if they are other variables, which keep their units.
        sfreq: The sampling rate of arrays, in Hz. For kind="series", the default is 1.
        ch_names: The channel names of arrays.
        tmin: The time of the first time point of an array's epochs, in seconds.
        overwrite: Whether an earlier dataset in `directory` may be replaced.

    Raises:
        InputError: A recording or `metadata` is invalid, or a file exists.
    """
    if kind not in ("eeg", "series"):
        raise InputError(f'kind: must be "eeg" or "series", not {kind!r}')
    manifest = _make_manifest(metadata)
    is_single_recording = (_is_mne_recording(recordings) or isinstance(recordings, pd.DataFrame)
                           or isinstance(recordings, pd.Series) and recordings.dtype != object
                           or isinstance(recordings, np.ndarray) and len(manifest) == 1)
    output_directory = Path(directory)

    def require_writable(name: str) -> None:
        if not overwrite and (output_directory / name).exists():
            raise InputError(f"{output_directory / name}: already exists; pass overwrite=True to replace it")

    require_writable(MANIFEST_NAME)
    output_directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=output_directory) as staging_name:
        staging_directory = Path(staging_name)
        file_names = []
        for index, recording in enumerate([recordings] if is_single_recording else recordings):
            stem = staging_directory / f"recording{index + 1:04}"
            try:
                if isinstance(recording, (pd.DataFrame, pd.Series)):
                    file_names.append(_save_data_frame(pd.DataFrame(recording), stem, sfreq, ch_names))
                elif _is_mne_recording(recording):
                    file_names.append(_save_recording(recording, stem))
                else:
                    file_names.append(_save_recording(_convert_array(recording, kind, sfreq, ch_names, tmin), stem))
            except (TypeError, ValueError) as error:
                raise InputError(f"recordings[{index}]: {error}") from error
        if len(file_names) != len(manifest):
            raise InputError(f"metadata: has {len(manifest)} rows, but there are {len(file_names)} recordings")
        manifest.insert(0, "file", file_names)
        staged_paths = list(staging_directory.iterdir())  # MNE splits a large recording into several files.
        staged_paths.append(staging_directory / MANIFEST_NAME)
        manifest.to_csv(staged_paths[-1], index=False)
        for path in staged_paths:
            require_writable(path.name)
        for path in staged_paths:
            path.replace(output_directory / path.name)
    return output_directory / MANIFEST_NAME
