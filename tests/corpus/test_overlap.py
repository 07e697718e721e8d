import numpy as np
import pytest

from nli.corpus.overlap import pair_keys, shared_pairs, text_key
from nli.corpus.pairs import build_split, records_of
from nli.corpus.sampling import whole_premises
from nli.corpus.settings import DataSettings
from nli.corpus.sources import load_corpus
from nli.training.augment.tables import _new_rows
from tests.support.data import toy_rows
from tests.support.files import table, write
from tests.support.workspace import ScratchProject

TEXT = "The chef doesn't fill 2 jars."
RETYPED = [
    "the chef doesn't fill 2 jars",
    "THE CHEF DOESN’T FILL 2 JARS!",
    "The chef doesn´t fill 2 jars .",
    "“The chef does n`t **ﬁll** ２ jars…”",
    "The chef\u00a0doesnʼt fill 2 jars.\u200b",
]


def pairs_of(*pairs):
    rows = ({"premise": p, "hypothesis": h, "label": "neutral"} for p, h in pairs)
    return build_split(records_of(rows, "pairs"), "pairs").pairs


@pytest.mark.parametrize("retyped", RETYPED)
def test_a_retyped_text_has_the_same_key(retyped):
    assert text_key(retyped) == text_key(TEXT)


@pytest.mark.parametrize(
    ("one", "other"), [("2 jars", "3 jars"), ("x < y", "x > y"), ("?", "!"), ("काम", "कम")]
)
def test_different_texts_have_different_keys(one, other):
    assert text_key(one) != text_key(other)


def test_a_pair_is_shared_only_if_both_of_its_sides_are():
    train = pairs_of((TEXT, "A jar is empty."), ("It rains.", "It is wet."))
    test = pairs_of(*((x, "a jar is empty") for x in RETYPED), (TEXT, "It is wet."))
    assert shared_pairs(test, train) == len(RETYPED)
    assert shared_pairs(test, train[:0]) == shared_pairs(test[:0], train) == 0


def test_a_made_pair_is_dropped_if_a_split_has_it_retyped():
    seen = set(pair_keys(pairs_of((RETYPED[1], "a jar is empty"))))
    made = [("kind", TEXT, x, "neutral") for x in ("A jar is empty.", "A jar is full.")]
    assert [row["hypothesis"] for row in _new_rows(made, "edits", seen)] == ["A jar is full."]


def divided(folder, rows, seed):
    write(folder, {"train.csv": table(rows)})
    settings = DataSettings(corpus="folder", folder=str(folder), holdout=6, seed=seed)
    splits = load_corpus(settings, None).splits
    return (splits[name].pairs["premise"].to_pylist() for name in ("train", "holdout"))


@pytest.mark.parametrize("seed", range(3))
def test_a_holdout_divides_no_premise_however_it_is_typed(tmp_path, seed):
    rows = toy_rows("dog cat man woman bird fox")
    retyped = [(premise.upper(), *rest) for premise, *rest in rows]
    train, holdout = divided(tmp_path, rows + retyped, seed)
    assert holdout and {x.upper() for x in train}.isdisjoint(x.upper() for x in holdout)

    premises = np.array([row[0] for row in rows])
    _, holdout = divided(tmp_path, rows, seed)
    assert holdout == premises[whole_premises(premises, 6, seed)].tolist()


def test_prepare_leaves_out_and_counts_retyped_pairs(tmp_path):
    def retyped(nouns):
        return [(p.lower().rstrip("."), h, label) for p, h, label in toy_rows(nouns)]

    settings = {"data.corpus": "folder", "data.extra": ["more.csv"]}
    settings |= {"challenge.sets": ["snli_hard"], "challenge.folder": "sets"}
    workspace = ScratchProject.of_checkout(tmp_path, "sample", settings)
    files = {
        "data/user/train.csv": toy_rows("dog cat"),
        "data/user/dev.csv": toy_rows("bird") + retyped("cat"),
        "data/user/test.csv": toy_rows("fox"),
        "sets/snli_hard.csv": toy_rows("yak"),
        "more.csv": retyped("bird fox yak boy"),
    }
    write(tmp_path, {name: table(rows) for name, rows in files.items()})
    workspace.stages("prepare")
    metrics = workspace.metrics("prepare")
    assert (metrics["extra"]["pairs"], metrics["extra"]["left_out"]) == (3, 9)
    assert (metrics["dev"]["also_in_train"], metrics["test"]["also_in_train"]) == (3, 0)
