import json

import pytest
import torch

from nli.core.download import DownloadSettings
from nli.core.tables import read_splits, read_table
from nli.errors import InputError
from nli.models.rhd.settings import RHDSettings
from nli.nn.scoring import predict_logits
from nli.store.description import Description
from nli.store.network import Network, build_module, dataset_for
from nli.text.encode_split import encode_split
from nli.text.vectors.settings import VectorSettings
from nli.text.vectors.sources import VectorSource
from tests.support.data import random_features
from tests.support.workspace import PROJECT

STORED = PROJECT / "tests/stored"


@pytest.fixture
def saved(tmp_path):
    description = Description.of(random_features(), RHDSettings(hidden=8, word_dim=4))
    Network(description, build_module(description)).save(tmp_path / "model")
    return tmp_path / "model"


def stored_scores(folder):
    """The files in tests/stored were written by the release that brought their format."""
    network = Network.load(STORED / folder)
    pairs = read_splits(STORED / "1/predictions")["test"]
    source = VectorSettings(source=str(STORED / "1/vectors.txt"))
    vectors = VectorSource(source, DownloadSettings()).open()
    arrays, _ = encode_split(pairs, read_table(STORED / "1/triplets.parquet"), vectors)
    return predict_logits(network.module, dataset_for(network.description, arrays)).softmax(1)


def test_a_model_folder_of_format_1_gives_the_scores_that_it_gave(cache):
    expected = read_splits(STORED / "1/predictions")["test"].to_pandas().filter(regex="^p_")
    assert expected.to_numpy().std() > 0.05
    found = stored_scores("1/model")
    torch.testing.assert_close(found, torch.tensor(expected.to_numpy()), rtol=0, atol=1e-5)


@pytest.mark.parametrize(
    "name", [f"{x.parent.name}/{x.stem}" for x in sorted(STORED.glob("*/*.json"))]
)
def test_a_model_folder_of_a_later_format_gives_the_scores_that_it_gave(cache, name):
    expected = torch.tensor(json.loads((STORED / f"{name}.json").read_text()))
    torch.testing.assert_close(stored_scores(name), expected, rtol=0, atol=1e-5)


@pytest.mark.parametrize("name", ["model.json", "weights.safetensors"])
def test_a_truncated_folder_is_refused(saved, name):
    file = saved / name
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(InputError, match="not a whole model folder"):
        Network.load(saved)


def test_a_newer_format_is_refused(saved):
    (saved / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match=r"format version 99.*Upgrade"):
        Network.load(saved)


def test_saving_replaces_a_model_and_nothing_else(saved):
    network = Network.load(saved)
    (saved / "vectors.txt").write_text("mine")
    network.save(saved)
    assert (saved / "vectors.txt").read_text() == "mine"
    for other in saved.parent, saved / "vectors.txt":
        with pytest.raises(InputError, match="holds something that is no model"):
            network.save(other)
    assert Network.load(saved).description == network.description


def test_an_edited_card_is_kept_when_a_model_is_saved_over_it(saved):
    network = Network.load(saved)
    network.save(saved)
    (saved / "README.md").write_text("mine")
    network.save(saved)
    assert [x.read_text()[:4] for x in sorted(saved.glob("README*"))] == ["mine", "---\n"]
