"""The transformers that our speed is compared with, as int8 graphs under ONNX Runtime.

"small" is a BERT with 6 layers of width 256, the shape of XtremeDistil-l6-h256. Its weights are
random, since speed depends only on the shape. "minilm" is a real NLI cross-encoder.

Usage: python -m benchmarks.peer small|minilm PAIRS.jsonl OUTPUT.jsonl
"""

import json
import os
import sys
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from nli.core.batching import batches_by_length
from nli.core.cache import open_cached
from nli.core.onnx_runtime import TELEMETRY_SWITCH, open_session
from nli.core.processes import usable_cores

PEERS = ("small", "minilm")
MINILM = "cross-encoder/nli-MiniLM2-L6-H768"
SMALL_TOKENIZER = "google-bert/bert-base-uncased"
SMALL_SHAPE = {
    "num_hidden_layers": 6,
    "hidden_size": 256,
    "num_attention_heads": 8,
    "intermediate_size": 1024,
    "num_labels": 3,
}
BATCH_TOKENS = 512
INPUTS = ["input_ids", "attention_mask"]


def export(name: str, folder: Path) -> None:
    """Write the tokenizer, configuration and int8 graph of the peer `name` to `folder`."""
    os.environ[TELEMETRY_SWITCH] = "1"
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModelForSequenceClassification, AutoTokenizer, BertConfig

    tokenizer = AutoTokenizer.from_pretrained(MINILM if name == "minilm" else SMALL_TOKENIZER)
    classifier = AutoModelForSequenceClassification
    if name == "minilm":
        model = classifier.from_pretrained(MINILM, attn_implementation="eager")
    else:
        model = classifier.from_config(
            BertConfig.from_dict(SMALL_SHAPE), attn_implementation="eager"
        )
    tokenizer.save_pretrained(folder)
    model.config.save_pretrained(folder)
    example = tokenizer(["a b c", "d"], ["e f", "g h i j k"], padding=True, return_tensors="pt")
    float_graph = folder / "float32.onnx"
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model.eval(),
            tuple(example[name] for name in INPUTS),
            float_graph,
            input_names=INPUTS,
            dynamic_axes={name: {0: "pairs", 1: "tokens"} for name in INPUTS},
            dynamo=False,
        )
    # Weights of seven bits let a CPU without VNNI use its fastest kernel.
    quantize_dynamic(float_graph, folder / "int8.onnx", per_channel=True, reduce_range=True)
    float_graph.unlink()


class Peer:
    """The peer called `name`, which is exported to the cache when it is first used."""

    def __init__(self, name: str) -> None:
        folder = open_cached(
            f"peer-{name}", partial(export, name), partial(Path.resolve, strict=True)
        )
        self.session = open_session((folder / "int8.onnx").read_bytes())
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.config = json.loads((folder / "config.json").read_bytes())

    def predict(self, pairs: Sequence[tuple[str, str]]) -> list[str]:
        """Label `pairs` in batches that are sorted by length. Each core runs its own batches."""
        tokens = [encoding.ids for encoding in self.tokenizer.encode_batch_fast(list(pairs))]
        lengths, answers = np.array(list(map(len, tokens))), np.empty(len(pairs), int)

        def run(batch: np.ndarray) -> None:
            is_token = np.arange(lengths[batch].max()) < lengths[batch, None]
            padded = np.full(is_token.shape, self.config["pad_token_id"])
            padded[is_token] = np.concatenate([tokens[k] for k in batch])
            inputs = dict(zip(INPUTS, (padded, is_token.astype(int)), strict=True))
            answers[batch] = self.session.run(None, inputs)[0].argmax(1)

        batches = list(batches_by_length(lengths, BATCH_TOKENS))
        if len(batches) == 1:
            run(batches[0])
        else:
            with ThreadPoolExecutor(usable_cores()) as threads:
                list(threads.map(run, batches))
        return [self.config["id2label"][str(k)] for k in answers]

    def label_file(self, source: Path, target: Path) -> None:
        """Copy the JSON Lines file `source` to `target`, with a predicted label in each row."""
        rows = list(map(json.loads, source.read_bytes().splitlines()))
        labels = self.predict([(row["premise"], row["hypothesis"]) for row in rows])
        labelled = (row | {"label": label} for row, label in zip(rows, labels, strict=True))
        target.write_text("\n".join(map(json.dumps, labelled)))


if __name__ == "__main__":
    Peer(sys.argv[1]).label_file(Path(sys.argv[2]), Path(sys.argv[3]))
