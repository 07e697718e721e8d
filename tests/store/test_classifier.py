"""Classifiers against transformers itself, given one unpadded pair that is put together by hand."""

import json
import logging
import os
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

from nli.errors import InputError
from nli.nn.encoder import load_encoder
from nli.store.opening import open_model
from nli.text.encode_pairs import TextPair
from nli.text.translation.translator import Translator
from tests.support.tiny_architectures import tiny_architecture

# Each architecture's input for the premise A and the hypothesis B, as its authors trained it,
# and the token type of each part if it has token types.
LAYOUTS = {
    "bert": ("[CLS] A [SEP] B [SEP]", "00011"),
    "roberta": ("<s> A </s> </s> B </s>", None),
    "xlm-roberta": ("<s> A </s> </s> B </s>", None),
    "deberta": ("[CLS] A [SEP] B [SEP]", None),
    "deberta-v2": ("[CLS] A [SEP] B [SEP]", None),
    "albert": ("[CLS] A [SEP] B [SEP]", "00011"),
    "xlnet": ("A <sep> B <sep> <cls>", "00112"),
    "bart": ("<s> A </s> </s> B </s>", None),
    "t5": ("A </s> B </s>", None),
    "gpt2": ("A B", None),
}
PAIRS = [
    ("a dog runs in the park", "it is outside"),
    ("a b", "c"),
    ("d", "e f"),
    ("it was <s>ten</s> dollars", "it had a price"),
    ("a <pad> [SEP] <sep>", "b <cls> <|endoftext|>"),
]


def open_classifier(folder, label_map=None):
    return open_model(folder, device="cpu", label_map=label_map)


def probabilities(folder, pairs):
    return open_classifier(folder).probabilities([TextPair(*pair, "The pair") for pair in pairs])


def pieces_of(text, tokenizer):
    """These vocabularies have a piece for each character, so no special token can come of it."""
    backend = tokenizer.backend_tokenizer
    if type(backend.model).__name__ != "Unigram":
        return tokenizer.tokenize(text, split_special_tokens=True)
    text = backend.normalizer.normalize_str(text) if backend.normalizer else text
    return list("▁" + text.replace(" ", "▁"))


def reference(folder, architecture):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder).eval()
    layout, types = LAYOUTS[architecture]
    rows = []
    for premise, hypothesis in PAIRS:
        texts = {"A": pieces_of(premise, tokenizer), "B": pieces_of(hypothesis, tokenizer)}
        parts = [texts.get(part, [part]) for part in layout.split()]
        inputs = {"input_ids": tokenizer.convert_tokens_to_ids([x for p in parts for x in p])}
        if types:
            inputs["token_type_ids"] = np.repeat(list(map(int, types)), list(map(len, parts)))
        logits = model(**{name: torch.tensor(x)[None] for name, x in inputs.items()}).logits
        rows.append(logits.softmax(1)[0].tolist())
    return np.array(rows)


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("architecture", LAYOUTS)
def test_probabilities_are_those_of_the_model_as_it_was_trained(tmp_path, architecture):
    expected = reference(tiny_architecture(tmp_path, architecture), architecture)
    assert expected.std(0).max() > 1e-3
    for side in "left", "right":
        edit_json(tmp_path / "tokenizer_config.json", padding_side=side)
        assert probabilities(tmp_path, PAIRS) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("pad_token_id", [None, 0])
def test_gpt2_answers_whether_or_not_its_configuration_has_the_pad_token(tmp_path, pad_token_id):
    expected = reference(tiny_architecture(tmp_path, "gpt2", pad_token_id=pad_token_id), "gpt2")
    edit_json(tmp_path / "tokenizer_config.json", pad_token="<|endoftext|>", padding_side="left")
    assert probabilities(tmp_path, PAIRS) == pytest.approx(expected, abs=1e-5)


def test_the_inputs_that_a_models_author_names_are_kept(tmp_path):
    tiny_architecture(tmp_path, "albert")
    names = ["input_ids", "attention_mask"]
    edit_json(tmp_path / "tokenizer_config.json", model_input_names=names)
    assert list(open_classifier(tmp_path).tokenizer("a", "b")) == names


@pytest.mark.parametrize(("architecture", "letters"), [("roberta", 57), ("gpt2", 63), ("bart", 59)])
def test_the_longest_pair_is_read_and_a_longer_one_is_refused(tmp_path, architecture, letters):
    tiny_architecture(tmp_path, architecture)
    assert probabilities(tmp_path, [("a" * letters, "b")]).sum() == pytest.approx(1)
    with pytest.raises(InputError, match=r"The pair is longer than the 6[24] word pieces"):
        probabilities(tmp_path, [("a" * (letters + 1), "b")])


@pytest.mark.parametrize("architecture", LAYOUTS)
def test_a_folder_without_tokenizer_files_is_refused(tmp_path, architecture):
    folder = tiny_architecture(tmp_path, architecture)
    for file in tmp_path.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(InputError, match="has no tokenizer files"):
        probabilities(folder, PAIRS)
    with pytest.raises(InputError, match="has no tokenizer files"):
        load_encoder(folder, frozen=True)
    if architecture == "t5":
        with pytest.raises(InputError, match="has no tokenizer files"):
            Translator(folder)


@pytest.mark.parametrize("architecture", ["gpt2", "xlnet"])
def test_a_model_that_reads_its_last_position_is_no_start(tmp_path, architecture):
    with pytest.raises(InputError, match="cannot be fine-tuned here"):
        open_classifier(tiny_architecture(tmp_path, architecture)).starting_point()


def test_files_that_do_not_belong_together_are_refused(tmp_path):
    tiny_architecture(tmp_path, "bert", vocab_size=8)
    with pytest.raises(InputError, match="cannot read these pairs"):
        probabilities(tmp_path, PAIRS)
    edit_json(tmp_path / "config.json", vocab_size=500)
    with pytest.raises(InputError, match="weight, so its answers would be random"):
        probabilities(tmp_path, PAIRS)


def test_a_translator_reads_special_tokens_as_text(tmp_path):
    tokenizer = Translator(tiny_architecture(tmp_path, "t5")).tokenizer
    assert tokenizer("a</s>").tokens() == [*"▁a</s>", "</s>"]


def test_a_label_map_names_numbered_outputs(tmp_path):
    tiny_architecture(tmp_path, "bert", id2label={k: f"LABEL_{k}" for k in range(3)})
    with pytest.raises(InputError, match=r"LABEL_2.*--label-map THEIRS=OURS.*data\.label_map"):
        open_classifier(tmp_path)
    meanings = {"LABEL_0": "contradiction", "LABEL_1": "entailment", "LABEL_2": "neutral"}
    assert open_classifier(tmp_path, meanings).output_order == [1, 2, 0]


def test_loading_prints_nothing_and_leaves_the_hosts_settings(tmp_path, capfd):
    def settings():
        return dict(os.environ), logging.getLogger("transformers").level

    folder = Path(tiny_architecture(tmp_path, "bert"))
    capfd.readouterr()
    before = settings()
    probabilities(folder, PAIRS)
    assert capfd.readouterr() == ("", "") and settings() == before
    transformers.AutoModel.from_pretrained(folder)
    assert "Loading weights" in capfd.readouterr().err
