"""Natural language inference with small models that a person can look inside.

Given a premise and a hypothesis, a model says whether the hypothesis follows from the premise
(entailment), conflicts with it (contradiction), or does neither (neutral):

    import nli

    model = nli.Predictor.load("ready")
    [answer] = model.predict([("A dog runs in the park.", "An animal is outside.")])

`Predictor` predicts, explains, evaluates, and verifies a text against its sources. `train` makes a
model from your own pairs. docs/architecture.md is a guide to the packages.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nli.core.optional import explaining_missing_library

if TYPE_CHECKING:
    from nli.inference.explain.explanation import Explanation
    from nli.inference.runner import Prediction
    from nli.inference.verify.result import Verification
    from nli.pipeline.train import train
    from nli.predictor import Predictor

__version__ = "0.3.0"
__all__ = ["Explanation", "Prediction", "Predictor", "Verification", "__version__", "train"]
_MODULE_OF = {
    "Explanation": "nli.inference.explain.explanation",
    "Prediction": "nli.inference.runner",
    "Predictor": "nli.predictor",
    "Verification": "nli.inference.verify.result",
    "train": "nli.pipeline.train",
}

if not TYPE_CHECKING:  # A type checker that saw this function would accept any name.

    def __getattr__(name: str) -> Any:
        """Import a public name when it is first used, so that `import nli` stays quick."""
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'nli' has no attribute {name!r}")
        with explaining_missing_library():
            return getattr(import_module(_MODULE_OF[name]), name)
