"""Tests of a pretrained encoder as the source of word vectors."""

import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import AutoTokenizer

from nli.errors import InputError
from nli.nn.batch import Dataset
from nli.nn.encoder import load_encoder
from nli.pipeline.params import Params
from nli.store.description import Description
from nli.store.network import Network, build_module
from nli.text.spans import TokenizedText, word_spans
from nli.training.settings import TrainSettings
from tests.support.data import RELATIONS, random_arrays, random_features
from tests.support.steps import new_trainer
from tests.support.tiny_architectures import tiny_architecture
from tests.support.tiny_encoder import tiny_encoder
from tests.support.variants import small_settings

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def minilm():
    return load_encoder(MINILM, frozen=True).eval()


def batch_of(*texts):
    """Return a padded batch in which `texts` are premise, hypothesis, premise, and so on."""
    words = [word for text in texts for word in text.words]
    arrays = replace(
        random_arrays(0, lengths=[len(text.words) for text in texts]),
        vectors=np.zeros((len(words), 1), np.float32),
        word=np.arange(len(words)),
        vocabulary=words,
        texts=[text.text for text in texts],
    )
    data = Dataset(arrays, RELATIONS, with_texts=True)
    return data.gather(*data.with_padding(np.arange(len(data))))


@pytest.mark.parametrize("together", [True, False])
def test_a_word_is_the_mean_of_the_tokens_that_share_its_characters(minilm, together):
    premise = TokenizedText("Zoë cannot skateboard.", ["Zoë", "can", "not", "skateboard", "."])
    hypothesis = TokenizedText("She doesn't", ["She", "does", "n't"])
    expected_tokens = "[CLS] zoe cannot skate ##board . [SEP] she doesn ' t [SEP]".split()
    inputs = minilm.tokenizer(premise.text, hypothesis.text, return_tensors="pt")
    assert inputs.tokens() == expected_tokens
    states = minilm.transformer(**inputs).last_hidden_state[0]
    if not together:
        premise_states, hypothesis_states = (
            minilm.transformer(
                **minilm.tokenizer(text.text, return_tensors="pt")
            ).last_hidden_state[0]
            for text in (premise, hypothesis)
        )
        states = torch.cat([premise_states, hypothesis_states[1:]])
    expected = [states[k].mean(0) for k in ([1], [2], [2], [3, 4], [5], [7], [8], [8, 9, 10])]

    batch = batch_of(premise, hypothesis)
    premise_states, hypothesis_states = batch.split(minilm.words(batch, together))
    torch.testing.assert_close(
        torch.cat([premise_states[:5], hypothesis_states[:3]]),
        torch.stack(expected),
        rtol=0,
        atol=1e-5,
    )


@pytest.mark.parametrize("together", [True, False])
def test_no_word_is_cut_off_however_long_the_passages(together):
    encoder, rng = load_encoder(tiny_encoder(), frozen=True).eval(), random.Random(0)
    for lengths in (90, 2), (2, 90), (40, 40), (14, 15):
        passages = [rng.choices(["a", "b", "cde"], k=length) for length in lengths]
        batch = batch_of(*(TokenizedText(" ".join(words), words) for words in passages))
        sides = batch.split(encoder.words(batch, together))
        assert [int(side.any(1).sum()) for side in sides] == list(lengths)


def test_special_tokens_that_a_user_types_are_read_as_ordinary_text(minilm):
    tokens = minilm.read([TokenizedText("a [SEP] b", [])])
    assert tokens.span[tokens.text == 0].tolist() == [[0, 1], [2, 3], [3, 6], [6, 7], [8, 9]]


def test_a_word_that_the_parser_respelt_does_not_shift_the_other_words_offsets():
    text = TokenizedText("I won't go to it", ["I", "will", "not", "go", "to", "it"])
    assert list(word_spans(text)) == [(0, 1), (2, 3), (2, 3), (8, 10), (11, 13), (14, 16)]


@pytest.mark.parametrize("frozen", [True, False])
def test_the_encoder_trains_at_its_own_learning_rate_unless_frozen(frozen):
    settings = TrainSettings(lr=0.01, encoder_lr=0.0001, warmup_steps=0, decay=0)
    model = small_settings({"encoder": "tiny", "encoder_frozen": frozen})
    trainer = new_trainer(random_features(), model, settings)
    before = {name: weight.clone() for name, weight in trainer.model.state_dict().items()}
    trainer.step(np.arange(8))
    moved = {
        name: (weight - before[name]).abs().max().item()
        for name, weight in trainer.model.state_dict().items()
    }
    # Adam's first step changes a weight by the learning rate.
    encoder = max(step for name, step in moved.items() if name.startswith("adapt.encoder."))
    assert encoder == pytest.approx(0 if frozen else 0.0001, rel=0.01)
    assert moved["adapt.word.weight"] == pytest.approx(0.01, rel=0.01)


def test_a_model_folder_holds_its_encoder_and_a_damaged_one_is_refused(tmp_path):
    description = Description.of(random_features(), small_settings({"encoder": "tiny"}))
    Network(description, build_module(description)).save(tmp_path / "m")
    source = Path(description.model.encoder)
    for name in "model.json", "README.md":
        text = (tmp_path / "m" / name).read_text()
        assert f'"encoder": "{source.name}"' in text
    files = filter(Path.is_file, (tmp_path / "m").rglob("*"))
    assert source.is_absolute() and all(
        bytes(source.parent) not in file.read_bytes() for file in files
    )

    stored = json.loads((tmp_path / "m/model.json").read_text())
    stored["model"]["encoder"] = str(tmp_path / "gone")
    (tmp_path / "m/model.json").write_text(json.dumps(stored))
    assert Network.load(tmp_path / "m").module.adapt.encoder.max_tokens == 32

    tokenizer = tmp_path / "m/encoder/tokenizer.json"
    for damage in lambda: tokenizer.write_bytes(tokenizer.read_bytes()[:-20]), tokenizer.unlink:
        damage()
        with pytest.raises(InputError, match="not a whole model folder"):
            Network.load(tmp_path / "m")


def states_of(encoder):
    """Return the token states from `encoder` for a pair whose text spells out special tokens."""
    premise, hypothesis = TokenizedText("a <pad> b", []), TokenizedText("c [SEP]", [])
    return encoder.eval().read([premise], [hypothesis]).states


@pytest.mark.parametrize("architecture", ["albert", "xlnet", "deberta", "xlm-roberta"])
def test_a_stored_encoder_keeps_the_inputs_that_it_was_trained_with(tmp_path, architecture):
    source = tiny_architecture(tmp_path / "source", architecture)
    encoder = load_encoder(source, frozen=True)

    def reopened(folder):
        encoder.save_layout(folder)
        stored = load_encoder(source, frozen=True, saved_folder=folder)
        stored.load_state_dict(encoder.state_dict())
        return states_of(stored)

    corrected = states_of(encoder)
    assert torch.equal(reopened(tmp_path / "new"), corrected)
    encoder.tokenizer = AutoTokenizer.from_pretrained(source)  # as release 0.3.0 loaded it
    uncorrected = states_of(encoder)
    assert torch.equal(reopened(tmp_path / "old"), uncorrected)
    assert not torch.equal(corrected, uncorrected)


@pytest.mark.parametrize("architecture", ["roberta", "xlnet"])
def test_a_long_text_is_read_when_the_tokenizer_states_no_limit(tmp_path, architecture):
    encoder = load_encoder(tiny_architecture(tmp_path, architecture), frozen=True)
    assert encoder.read([TokenizedText("a" * 100, [])]).span.max() == 100


def test_an_encoder_that_lacks_some_weights_is_refused(tmp_path):
    config = Path(tiny_architecture(tmp_path, "bert"), "config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | {"num_hidden_layers": 2}))
    with pytest.raises(InputError, match="would be random"):
        load_encoder(str(tmp_path), frozen=True)


def test_settings_that_cannot_work_are_refused(tmp_path):
    with pytest.raises(InputError, match="the cross-encoder needs one"):
        Params.checked({"model": {"name": "cross-encoder"}}, "")
    with pytest.raises(InputError, match="cannot be loaded"):
        load_encoder(str(tmp_path), frozen=True)
