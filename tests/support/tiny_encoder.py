"""A real BERT, with random weights and a piece for each letter."""

import atexit
import shutil
import string
import tempfile
from functools import cache

import torch


@cache
def tiny_encoder():
    """Its folder. It reads 32 pieces at once, so the longer random pairs need several windows."""
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    letters = string.ascii_lowercase
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{x}" for x in letters)]
    BertTokenizer({piece: k for k, piece in enumerate(pieces)}).save_pretrained(folder)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=32,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
        initializer_range=0.3,
    )
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        BertModel(config).save_pretrained(folder)
    return folder


def tiny_classifier(folder, labels):
    """That BERT with an output for each label, in this order."""
    from transformers import AutoTokenizer, BertForSequenceClassification

    AutoTokenizer.from_pretrained(tiny_encoder()).save_pretrained(folder)
    options = {"id2label": dict(enumerate(labels)), "max_position_embeddings": 64}
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        BertForSequenceClassification.from_pretrained(
            tiny_encoder(), **options, ignore_mismatched_sizes=True
        ).save_pretrained(folder)
    return str(folder)
