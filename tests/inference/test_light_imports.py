"""Using a model imports none of the libraries that only making one needs."""

import subprocess
import sys

HEAVY = {"dvc", "pandas", "spacy", "stanza", "torch", "transformers"}
READ_AND_OPEN = """
import sys
from pathlib import Path
import nli.cli.app, nli.cli.tables, nli.serve.listen, nli.predictor
import nli.evaluation.behaviour, nli.evaluation.comparison, nli.evaluation.explanation_sample
import nli.inference.explain.page, nli.inference.labelled_file, nli.inference.selection
from nli.inference.source import PairSource, ReadOptions
from nli.store.opening import open_model

assert PairSource(Path(sys.argv[1]), open_model("ready"), ReadOptions(), "required").size == 1
assert nli.Predictor.load("ready").explain([("A dog runs.", "It moves.")])
print(*sys.modules)
"""


def test_reading_a_file_and_running_the_shipped_model_import_no_heavy_library(tmp_path):
    file = tmp_path / "pairs.csv"
    file.write_text("premise,hypothesis,label\nA dog runs.,It moves.,entailment\n")
    loaded = subprocess.check_output([sys.executable, "-c", READ_AND_OPEN, file], text=True).split()
    assert "numpy" in loaded and not HEAVY & set(loaded)
