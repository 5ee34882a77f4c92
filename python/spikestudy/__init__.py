"""Spiking-neural-network studies of EEG, ERP, fMRI and other time series. docs/python.md is the manual."""
from typing import TYPE_CHECKING, Any

from ._native import __version__
from .datasets import write_dataset
from .errors import IncompleteRunError, InputError, SpikestudyError
from .store import Model, Store
from .studies import plan_study, run_study

if TYPE_CHECKING:
    from .estimators import CubeClassifier, CubeTransformer

__all__ = ["CubeClassifier", "CubeTransformer", "IncompleteRunError", "InputError", "Model", "SpikestudyError",
           "Store", "__version__", "plan_study", "run_study", "write_dataset"]


def __getattr__(name: str) -> Any:
    """Imports the estimators on first use, because importing scikit-learn is slow."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import estimators
    return getattr(estimators, name)
