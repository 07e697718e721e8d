"""Natural language inference by comparing dependency triplets."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nli.predict.predictor import Predictor

__all__ = ["Predictor"]


def __getattr__(name: str) -> Any:
    """Imported on first use, since it brings in torch."""
    if name != "Predictor":
        raise AttributeError(f"module 'nli' has no attribute {name!r}")
    from nli.predict.predictor import Predictor

    return Predictor
