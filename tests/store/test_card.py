import pytest
from huggingface_hub import ModelCard

from nli.store.card import model_card
from nli.store.credits import datasets, stated_in_card
from nli.store.description import Description
from nli.store.locate import SHIPPED

READY = Description.read(SHIPPED)
OWN_DATA = {"data": {"train": {"mine.csv": 9}, "dev": {"dev.csv": 3}}}
SNLI = {"data": {"train": {"snli_1.0_train.jsonl": 9}, "dev": {"dev.csv": 3}}}
FROM_READY = {"start": {"name": "ready"} | READY.training}


def card_of(training):
    return ModelCard(model_card(READY.stored() | {"training": training}, 1))


def test_readys_card_states_its_licence_and_that_hans_is_in_distribution():
    shipped = ModelCard.load(SHIPPED / "README.md")
    assert shipped.data.license == READY.training["license"] == "cc-by-sa-4.0"
    assert shipped.data.datasets == datasets(READY.training)
    assert "The weights are under [CC BY-SA 4.0]" in shipped.text
    assert all("in-distribution" in line for line in shipped.text.splitlines() if "| HANS" in line)
    assert "28 of its 30 subcases" in shipped.text


def test_a_fine_tuned_card_keeps_its_starts_credits():
    found = card_of(OWN_DATA | FROM_READY)
    own, inherited = found.text.split("It started from `ready`")
    assert "Unknown: check its licence" in own and "Unknown" not in inherited
    assert all(x in inherited for x in ("WANLI", "CC BY-SA 3.0", "Apache-2.0", "cc-by-sa-4.0"))
    assert found.data.datasets == datasets(READY.training)
    assert "HANS is in-distribution" in found.text


@pytest.mark.parametrize(
    ("training", "licence"),
    [
        (SNLI, "cc-by-sa-4.0"),
        (SNLI | FROM_READY, "cc-by-sa-4.0"),
        (SNLI | {"start": {"name": "other"} | OWN_DATA}, None),
        (SNLI | {"teacher": "someones"}, None),
        (OWN_DATA | FROM_READY, None),
        ({"data": {"train": {"snli_and_mine.csv": 9}}}, None),
        ({}, None),
    ],
)
def test_a_licence_is_stated_only_if_every_source_is_known(training, licence):
    assert card_of(training).data.license == licence


def test_a_hub_start_is_the_base_model_and_its_card_is_credited(tmp_path):
    assert stated_in_card(tmp_path) == {}
    (tmp_path / "README.md").write_text("---\nlicense: mit\ndatasets: owner/pairs\n---\n")
    start = {"name": "owner/model@" + "a" * 40} | stated_in_card(tmp_path)
    found = card_of(OWN_DATA | {"start": start})
    assert (found.data.base_model, found.data.datasets) == ("owner/model", ["owner/pairs"])
    assert found.data.license is None and "under the licence `mit`" in found.text
    assert card_of(OWN_DATA | {"start": {"name": "models/mine"}}).data.base_model is None
