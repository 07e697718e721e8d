"""A tiny random NLI classifier of each common architecture, with its real kind of tokenizer."""

import string

import torch
import transformers
from tokenizers.pre_tokenizers import ByteLevel

from nli.corpus.labels import LABELS

CHARACTERS = string.ascii_letters + string.punctuation
BERT_SIZES = {
    "hidden_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "intermediate_size": 16,
    "max_position_embeddings": 64,
    "initializer_range": 0.4,
}
BART_SIZES = {
    f"{side}_{key}": size
    for side in ("encoder", "decoder")
    for key, size in {"layers": 1, "attention_heads": 2, "ffn_dim": 16}.items()
}
SIZES = {
    "bert": BERT_SIZES,
    "roberta": BERT_SIZES | {"type_vocab_size": 1},
    "xlm-roberta": BERT_SIZES | {"type_vocab_size": 1},
    "deberta": BERT_SIZES | {"pooler_hidden_size": 16},
    "deberta-v2": BERT_SIZES | {"pooler_hidden_size": 16},
    "albert": BERT_SIZES | {"embedding_size": 8},
    "xlnet": {"d_model": 16, "n_layer": 1, "n_head": 2, "d_inner": 16, "initializer_range": 0.4},
    "bart": BART_SIZES | {"d_model": 16, "init_std": 0.4, "max_position_embeddings": 64},
    "t5": {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "decoder_start_token_id": 0},
    "gpt2": {"n_embd": 16, "n_layer": 1, "n_head": 2, "n_positions": 64, "initializer_range": 0.4},
}


def numbered(*pieces):
    return {piece: k for k, piece in enumerate(pieces)}


def byte_level(*special):
    return {"vocab": numbered(*special, *sorted(ByteLevel.alphabet())), "merges": []}


def unigram(*special):
    """As in the published models, the special tokens are in the vocabulary with the best score."""
    return {"vocab": [(x, 0.0) for x in special] + [(x, -2.0) for x in "▁" + CHARACTERS]}


def tiny_tokenizer(architecture):
    """It has a piece for each character, and states no limit on the length of its input."""
    roberta = "<s>", "<pad>", "</s>", "<unk>", "<mask>"
    bert = "[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]"
    xlnet = "<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>", "<eod>", "<eop>"
    word_pieces = numbered(*bert, *CHARACTERS, *(f"##{x}" for x in CHARACTERS))
    name, options = {
        "bert": ("Bert", {"vocab": word_pieces}),
        "roberta": ("Roberta", byte_level(*roberta)),
        "xlm-roberta": ("XLMRoberta", unigram(*roberta)),
        "deberta": ("Deberta", byte_level(*bert)),
        "deberta-v2": ("DebertaV2", unigram(*bert)),
        "albert": ("Albert", unigram("<pad>", "<unk>", "[CLS]", "[SEP]", "[MASK]")),
        "xlnet": ("XLNet", unigram(*xlnet)),
        "bart": ("Roberta", byte_level(*roberta)),
        "t5": ("T5", unigram("<pad>", "</s>", "<unk>") | {"extra_ids": 0}),
        "gpt2": ("GPT2", byte_level("<|endoftext|>")),
    }[architecture]
    return getattr(transformers, f"{name}Tokenizer")(**options)


def tiny_architecture(folder, architecture, **settings):
    """Saves the classifier in `folder`. `settings` replace those of its configuration."""
    tokenizer = tiny_tokenizer(architecture)
    tokenizer.save_pretrained(folder)
    defaults = {"vocab_size": len(tokenizer), "id2label": dict(enumerate(LABELS))}
    defaults |= {f"{x}_token_id": getattr(tokenizer, f"{x}_token_id") for x in ("pad", "eos")}
    options = SIZES[architecture] | defaults | settings
    config = transformers.AutoConfig.for_model(architecture, **options)
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        transformers.AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    return str(folder)
