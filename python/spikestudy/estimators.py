"""The cube as scikit-learn estimators."""
import warnings
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, Literal, Optional, TypeVar, Union

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from . import _native
from ._epochs import EpochFormat, encode_ids, read_epochs, read_head_positions
from ._settings import serialize_settings
from .errors import InputError

Section = Optional[Mapping[str, Any]]
Self = TypeVar("Self", bound="_CubeEstimator")

SECTION_NAMES = ("data", "encoder", "cube", "selection", "readout")


class _CubeEstimator(BaseEstimator):
    """
    `X` is an array of shape (epochs, channels, times), in volts for EEG, or MNE's Epochs. An array of shape
    (epochs, times) has one channel, and so has a single DataFrame. In a list of DataFrames, each is an epoch with a
    row per time point and a column per channel. Each epoch is filtered separately.

    Args:
        kind: "eeg" if the classes differ in their oscillations, or "erp" if they differ in their evoked response.
            "series" is for other variables, such as sensors, in any units and without positions.
        bands: As in a study, such as ["alpha", "beta"] or {"mu": [8, 13]}. Each band has its own cube.
        sfreq: The sampling rate of an array, in Hz. It is required for bands, filters and ERPs.
        ch_names: The channel names of an array, or the channels to use from Epochs or DataFrames.
        tmin: The time of an array's first time point relative to the stimulus, in seconds.
        data, encoder, cube, selection, readout: The sections of a study, such as cube={"threshold": 0.4}.
            set_params() and parameter grids address their keys as in "cube__threshold".
        seed: The seed of the network's wiring.

    Attributes:
        ch_names_: The channels that are inputs to the cube.
        notes_: What a study would print as notes, such as the channels that were excluded.
    """

    def __init__(self, *, kind: Literal["eeg", "erp", "series"] = "eeg",
                 bands: Union[None, Sequence[str], Mapping[str, Sequence[float]]] = None, sfreq: Optional[float] = None,
                 ch_names: Optional[Sequence[str]] = None, tmin: Optional[float] = None, data: Section = None,
                 encoder: Section = None, cube: Section = None, selection: Section = None, readout: Section = None,
                 seed: int = 1) -> None:
        self.kind = kind
        self.bands = bands
        self.sfreq = sfreq
        self.ch_names = ch_names
        self.tmin = tmin
        self.data = data
        self.encoder = encoder
        self.cube = cube
        self.selection = selection
        self.readout = readout
        self.seed = seed

    def set_params(self: Self, **params: Any) -> Self:
        """Sets parameters. A name such as `cube__threshold` sets one key of a section."""
        section_keys = [name for name in params if "__" in name and name.partition("__")[0] in SECTION_NAMES]
        super().set_params(**{name: value for name, value in params.items() if name not in section_keys})
        for name in section_keys:
            section_name, _, key = name.partition("__")
            setattr(self, section_name, {**(getattr(self, section_name) or {}), key: params[name]})
        return self

    def _more_tags(self) -> dict[str, Any]:
        """Returns the tags for scikit-learn before 1.6."""
        return {"X_types": ["2darray", "3darray"]}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def _serialize_settings(self) -> str:
        settings = {name: getattr(self, name) for name in (*SECTION_NAMES, "bands", "seed")
                    if getattr(self, name) is not None}
        if isinstance(data := settings.get("data", {}), Mapping):
            settings["data"] = {"kind": self.kind, **data}
        return serialize_settings(settings, type(self).__name__)

    def _fit_model(self, X: Any, class_indices: Sequence[int], groups: Any, subjects: Any) -> None:
        for name in "sfreq", "tmin":
            if not isinstance(value := getattr(self, name), (Real, type(None))):
                raise InputError(f"{name}: must be a number, not {value!r}")
        kind = self.data.get("kind", self.kind) if isinstance(self.data, Mapping) else self.kind
        values, epoch_format = read_epochs(X, EpochFormat(self.ch_names, self.sfreq, self.tmin),
                                           is_series=kind == "series", min_feature_count=2)
        self._model = _native.EpochModel(
            type(self).__name__, self._serialize_settings(), values,
            [] if epoch_format.ch_names is None else [str(name) for name in epoch_format.ch_names],
            read_head_positions(X), epoch_format.sfreq, epoch_format.tmin or 0.0, class_indices,
            range(len(values)) if groups is None else encode_ids(groups, "groups"),
            encode_ids(groups if subjects is None else subjects, "subjects"))
        self._format = epoch_format
        self.n_features_in_ = values.shape[1]
        self.ch_names_ = self._model.channel_names
        self.notes_ = self._model.notes
        if self._model.degeneracy_reason:
            warnings.warn(self._model.degeneracy_reason, RuntimeWarning, stacklevel=3)

    def _read_test_epochs(self, X: Any, subjects: Any) -> tuple[NDArray[np.float64], list[int]]:
        check_is_fitted(self, "notes_")
        values, _ = read_epochs(X, self._format)
        if values.ndim == 2 and values.shape[1] != self.n_features_in_:
            raise InputError(f"X has {values.shape[1]} features, but {type(self).__name__} is expecting "
                             f"{self.n_features_in_} features as input. An array with two axes is read as the epochs "
                             "of one channel")
        return values, encode_ids(subjects, "subjects")


def _encode_classes(y: Any) -> tuple[NDArray[Any], list[int]]:
    """Returns the sorted classes, and each epoch's index into them."""
    try:
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
    except ValueError as error:
        raise InputError(str(error)) from None
    classes, class_indices = np.unique(labels, return_inverse=True)
    return classes, class_indices.tolist()


class CubeTransformer(TransformerMixin, _CubeEstimator):
    __doc__ = """Encodes epochs as spikes and returns the features of a trained cube's response.

    By default, these are the square roots of each neuron's spike count, for each band and time bin. Training is
    unsupervised, unless `selection` is set.
    """ + (_CubeEstimator.__doc__ or "")

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> "CubeTransformer":
        """Fits the encoder and trains the cube. `groups` is each epoch's subject, by default the same for all."""
        self._fit_model(X, _encode_classes(y)[1] if self.selection and y is not None else [], groups, None)
        return self

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None) -> NDArray[np.float64]:
        """Like fit() followed by transform(), but simulates each epoch only once."""
        return self.fit(X, y, groups)._model.compute_training_features()

    def transform(self, X: Any, subjects: Any = None) -> NDArray[np.float64]:
        """Returns an array of shape (epochs, features). The encoder scope "subject" requires `subjects`."""
        values, subject_indices = self._read_test_epochs(X, subjects)
        return self._model.compute_features(values, subject_indices)


class CubeClassifier(ClassifierMixin, _CubeEstimator):
    __doc__ = """The model of a study's classification: an encoder, one cube per band, and a readout.
    """ + (_CubeEstimator.__doc__ or "")

    def fit(self, X: Any, y: Any, groups: Any = None, subjects: Any = None) -> "CubeClassifier":
        """Trains the model.

        Args:
            groups: Each epoch's subject or run. The readout selects its penalty by holding out whole groups, or
                single epochs if `groups` is None.
            subjects: Each epoch's subject, if `groups` are runs.
        """
        classes, class_indices = _encode_classes(y)
        if len(classes) < 2:
            raise InputError(f"y: has {len(classes)} class, and at least two are required")
        self._fit_model(X, class_indices, groups, subjects)
        self.classes_ = classes
        return self

    def predict(self, X: Any, subjects: Any = None) -> NDArray[Any]:
        """Returns each epoch's class. The encoder scope "subject" requires `subjects`."""
        values, subject_indices = self._read_test_epochs(X, subjects)
        class_indices, _ = self._model.predict(values, subject_indices)
        predictions: NDArray[Any] = self.classes_[class_indices]
        return predictions

    def decision_function(self, X: Any, subjects: Any = None) -> NDArray[np.float64]:
        """Returns an array of shape (epochs, classes) or, for two classes, each epoch's margin for the second."""
        values, subject_indices = self._read_test_epochs(X, subjects)
        _, scores = self._model.predict(values, subject_indices)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores
