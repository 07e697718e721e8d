"""Natural language inference with small models that a person can look inside."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nli.inference.explain.explanation import Explanation
    from nli.inference.runner import Prediction
    from nli.pipeline.train import train
    from nli.predictor import Predictor

    __version__: str

__all__ = ["Explanation", "Prediction", "Predictor", "__version__", "train"]
_HOMES = {
    "Explanation": "inference.explain.explanation",
    "Prediction": "inference.runner",
    "Predictor": "predictor",
    "train": "pipeline.train",
}

if not TYPE_CHECKING:  # so that a type checker still knows which names do not exist

    def __getattr__(name: str) -> Any:
        """Imported on first use, since they bring in torch."""
        if name == "__version__":
            return import_module("importlib.metadata").version("rhd-nli")
        if name not in _HOMES:
            raise AttributeError(f"module 'nli' has no attribute {name!r}")
        return getattr(import_module(f"nli.{_HOMES[name]}"), name)
