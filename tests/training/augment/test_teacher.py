import numpy as np
import pytest
import torch

from nli.corpus.pairs import build_split, records_of
from nli.errors import InputError
from nli.store.opening import open_model
from nli.text.encode_pairs import TextPair
from nli.training.augment import teacher as module
from nli.training.augment.teacher import teacher_probabilities
from tests.support.files import HEADER
from tests.support.tiny_encoder import tiny_classifier

PAIRS = [("a b", "c"), ("d e f g h", "i j"), ("k", "l m n"), ("a b", "c"), ("o " * 70, "p")]


def teacher_in(folder, label_map=None):
    return open_model(folder, role="teacher", device="cpu", label_map=label_map)


def table(pairs):
    rows = [dict(zip(HEADER, (*pair, "neutral"), strict=True)) for pair in pairs]
    return build_split(records_of(rows, ""), "").pairs


@pytest.mark.parametrize(
    ("labels", "order"),
    [
        (["CONTRADICTION", "entailment", "Neutral"], [1, 2, 0]),
        (["not_entailment", "entailment"], [1, 0]),
    ],
)
def test_answers_are_in_our_order_and_no_text_is_cut(tmp_path, labels, order):
    teacher = teacher_in(tiny_classifier(tmp_path / "t", labels))
    *found, too_long = teacher_probabilities(teacher, table(PAIRS), tmp_path)
    with torch.no_grad():
        alone = [
            teacher.transformer(**teacher.tokenizer(*x, return_tensors="pt")) for x in PAIRS[:-1]
        ]
    expected = torch.cat([each.logits for each in alone]).softmax(1)[:, order].numpy()
    assert np.array(found) == pytest.approx(expected, abs=1e-5) and expected.std(0).min() > 1e-3
    assert not too_long.any()


def test_each_pair_is_read_once_even_across_an_interruption(tmp_path, monkeypatch):
    teacher, read = teacher_in(tiny_classifier(tmp_path / "t", ["e", "n", "c"])), []

    def note(_, __, inputs):
        read.append(len(inputs["input_ids"]))
        if len(read) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(module, "PAIRS_AT_ONCE", 1)
    teacher.transformer.register_forward_pre_hook(note, with_kwargs=True)
    with pytest.raises(KeyboardInterrupt):
        teacher_probabilities(teacher, table(PAIRS), tmp_path)
    found = teacher_probabilities(teacher, table(PAIRS), tmp_path)
    assert read == [1] * 4  # three distinct pairs that fit, and the one that was interrupted
    again = teacher_in(teacher.name)
    assert (
        teacher_probabilities(again, table(PAIRS), tmp_path) == found
    ).all() and "transformer" not in vars(again)


def test_stored_answers_follow_a_new_label_map(tmp_path):
    folder = tiny_classifier(tmp_path / "t", ["LABEL_0", "LABEL_1"])
    first = teacher_in(folder, {"LABEL_0": "entailment", "LABEL_1": "non-entailment"})
    second = teacher_in(folder, {"LABEL_0": "non-entailment", "LABEL_1": "entailment"})
    before, after = (
        teacher_probabilities(teacher, table(PAIRS), tmp_path) for teacher in (first, second)
    )
    assert after == pytest.approx(before[:, ::-1]) and after != pytest.approx(before)
    assert "transformer" not in vars(second)


def test_one_of_our_own_models_can_teach(tmp_path, model_folder):
    teacher = teacher_in(model_folder)
    expected = teacher.probabilities([TextPair(*pair, "A pair") for pair in PAIRS])
    found = teacher_probabilities(teacher, table(PAIRS), tmp_path)
    assert found == pytest.approx(expected, abs=1e-6) and found.sum(1) == pytest.approx(1)


def test_a_classifier_whose_labels_are_not_named_is_refused(tmp_path):
    with pytest.raises(InputError, match="has the labels LABEL_0, LABEL_1"):
        teacher_in(tiny_classifier(tmp_path / "t", ["LABEL_0", "LABEL_1"]))
