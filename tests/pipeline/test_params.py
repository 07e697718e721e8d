"""Reading and checking params.yaml, and writing presets into it."""

import re
import shutil
import subprocess
import sys

import pytest
from ruamel.yaml import YAML

from nli.errors import InputError
from nli.models.build import build_model
from nli.nn.output import ModelShape
from nli.pipeline.params import Params, apply_preset, preset_params, presets, read_params
from tests.support.workspace import PROJECT


@pytest.fixture
def path(tmp_path):
    return shutil.copy(PROJECT / "params.yaml", tmp_path / "params.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model: {windw: 3}", "model.windw is not a setting. Did you mean window?"),
        ("modle: {window: 3}", "modle is not a setting. Did you mean model?"),
        ("model: {zzz: 3}", "Use one of: name, hidden"),
        ("model: {window: -1}", "model.window is -1. It must be greater than or equal to 0."),
        ("model: {window: 1.5}", "model.window is 1.5. It must be a valid integer."),
        ("model: {window: true}", "model.window is True"),
        ("train: {lr: .nan}", "train.lr is nan"),
        ("data: {corpus: slni}", "data.corpus is 'slni'. It must be 'sample', 'snli', "),
        ("download: {sources: {snil: {url: x}}}", "download.sources.snil is not the name of"),
        ("download: {sources: {snli: {}}}", "download.sources.snli.url is missing"),
        ("data: {encoding: rot13}", "data.encoding is 'rot13'. Use one such as"),
        ("model: {context: convolution, window: 3}", "does not read model.window, so"),
        ("model: {name: bimpm, members: 2, filters: 9}", "-S model.members=1 -S model.filters=50"),
        ("train: {rho: 0.5, encoder_lr: 0.1}", "does not read train.rho, train.encoder_lr"),
        ("model: {name: RHD}", "model.name is 'RHD'. Use one of: rhd, "),
        ("model: {name: esim, encoder: x}", "does not read model.encoder"),
        ("augment: {near_misses: 5}", "augment.near_misses needs a teacher.model"),
        ("model: [", "not valid YAML"),
        ("", "holds no settings"),
    ],
)
def test_bad_settings_are_explained(path, text, message):
    path.write_text(text)
    with pytest.raises(InputError, match=re.escape(message)):
        read_params(path)


def test_numbers_are_read_as_dvc_writes_them(path):
    path.write_text("train: {lr: 1e-05, clip: 1}")
    assert (read_params(path).train.lr, read_params(path).train.clip) == (0.00001, 1)


def test_params_yaml_has_every_setting_at_its_default_and_says_what_it_is():
    text = (PROJECT / "params.yaml").read_text()
    assert YAML(typ="safe").load(text) == Params().as_dict()
    assert re.findall(r"(?m)^(?!  #).*\n  (\w+):[^#\n]*$", text) == []


@pytest.mark.parametrize("name", presets())
def test_a_preset_keeps_comments_and_the_next_preset_undoes_it(path, name):
    apply_preset("sample", path)
    path.write_text(re.sub(r"retries: \d+", "retries: 7", path.read_text()))
    before = path.read_text()
    apply_preset(name, path)
    assert re.findall("#.*", path.read_text()) == re.findall("#.*", before)
    assert read_params(path).download.retries == 7
    apply_preset("sample", path, own_data_too=name == "finetune")  # That one sets data.corpus.
    assert path.read_text() == before


def test_a_preset_says_what_it_changed_and_keeps_the_users_own_data(path):
    path.write_text("{data: {corpus: folder}, vectors: {source: my.txt}, train: {epochs: 7}}")
    lines = apply_preset("snli-cpu", path)
    assert lines[0] == "train.epochs: 7 -> 5" and lines[1].startswith(
        "data.corpus: folder is yours"
    )
    assert (read_params(path).data.corpus, read_params(path).vectors.source) == ("folder", "my.txt")
    lines = apply_preset("snli-cpu", path, own_data_too=True)
    assert lines == ["data.corpus: folder -> snli", "vectors.source: my.txt -> spacy"]
    assert read_params(path) == preset_params("snli-cpu")


def test_the_snli_preset_has_the_papers_settings(path):
    apply_preset("snli", path)
    params = read_params(path)
    model, train = params.model, params.train
    assert (model.window, model.hidden, model.word_dim, model.relation_dim) == (2, 1024, 300, 20)
    assert (train.optimizer, train.lr, train.batch_size, model.dropout) == (
        "adadelta",
        0.1,
        32,
        0.2,
    )
    assert (params.parser.name, params.vectors.source) == ("stanza", "glove.840B")


@pytest.mark.parametrize(
    ("name", "classifier_shape"),
    [
        ("convrnn-naive", (50, 101)),
        ("convrnn-skip", (300, 750)),
        ("bimpm", (200, 400)),
        ("cbimpm", (200, 550)),
    ],
)
def test_the_bimpm_family_presets_have_the_published_settings_and_sizes(name, classifier_shape):
    params = preset_params(name)
    assert (params.train.lr, params.train.batch_size, params.model.dropout) == (0.0007, 64, 0.1)
    assert (
        build_model(params.model, ModelShape(300, 1, 3)).classifier[1].weight.shape
        == classifier_shape
    )


def test_the_command_lists_presets_and_refuses_others(path):
    def nli(*arguments):
        command = [sys.executable, "-c", "from nli.cli.app import main; main()", *arguments]
        return subprocess.run(command, cwd=path.parent, capture_output=True, text=True)

    assert [line.split()[0] for line in nli("preset").stdout.splitlines()] == list(presets())
    refused = nli("preset", "snl")
    assert refused.returncode == 1
    assert refused.stderr.startswith("Error: There is no preset 'snl'. Use one of: bimpm, ")
