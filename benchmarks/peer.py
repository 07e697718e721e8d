"""The fastest peer that we know: a MiniLM cross-encoder as int8 under ONNX Runtime.

Usage: python -m benchmarks.peer PAIRS.jsonl OUTPUT.jsonl
"""

import json
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from nli.core.batching import batches_by_length
from nli.core.cache import open_cached
from nli.core.processes import usable_cores

NAME = "cross-encoder/nli-MiniLM2-L6-H768"
PIECES_AT_ONCE = 512
INPUTS = ["input_ids", "attention_mask"]
# What a person would write to try it on one pair.
SCRIPT = f"""
from transformers import AutoModelForSequenceClassification, AutoTokenizer
tokenizer = AutoTokenizer.from_pretrained({NAME!r})
model = AutoModelForSequenceClassification.from_pretrained({NAME!r})
print(model(**tokenizer("A dog runs.", "An animal moves.", return_tensors="pt")).logits)
"""


def export(folder: Path) -> None:
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(NAME)
    model = AutoModelForSequenceClassification.from_pretrained(NAME, attn_implementation="eager")
    tokenizer.save_pretrained(folder)
    model.config.save_pretrained(folder)
    example = tokenizer(["a b c", "d"], ["e f", "g h i j k"], padding=True, return_tensors="pt")
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model,
            tuple(example[name] for name in INPUTS),
            whole := folder / "float32.onnx",
            input_names=INPUTS,
            dynamic_axes={name: {0: "pairs", 1: "pieces"} for name in INPUTS},
            dynamo=False,
        )
    # Seven bits let a CPU without VNNI use its fastest kernel.
    quantize_dynamic(whole, folder / "int8.onnx", per_channel=True, reduce_range=True)
    whole.unlink()


class Peer:
    def __init__(self) -> None:
        folder = open_cached("peer-1", export, lambda folder: folder.resolve(strict=True))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = usable_cores()
        self.session = onnxruntime.InferenceSession(folder / "int8.onnx", options)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.config = json.loads((folder / "config.json").read_bytes())

    def predict(self, pairs: Sequence[tuple[str, str]]) -> list[str]:
        """In batches that are sorted by length."""
        pieces = [each.ids for each in self.tokenizer.encode_batch_fast(list(pairs))]
        lengths, answers = np.array(list(map(len, pieces))), np.empty(len(pairs), int)
        for group in batches_by_length(lengths, PIECES_AT_ONCE):
            real = np.arange(lengths[group].max()) < lengths[group, None]
            padded = np.full(real.shape, self.config["pad_token_id"])
            padded[real] = np.concatenate([pieces[k] for k in group])
            inputs = dict(zip(INPUTS, (padded, real.astype(int)), strict=True))
            answers[group] = self.session.run(None, inputs)[0].argmax(1)
        return [self.config["id2label"][str(k)] for k in answers]

    def label_file(self, source: Path, target: Path) -> None:
        rows = list(map(json.loads, source.read_bytes().splitlines()))
        labels = self.predict([(row["premise"], row["hypothesis"]) for row in rows])
        lines = (json.dumps(row | {"label": x}) for row, x in zip(rows, labels, strict=True))
        target.write_text("\n".join(lines))


if __name__ == "__main__":
    Peer().label_file(*map(Path, sys.argv[1:]))
