"""The package as a user installs it, and the workspaces that `nli init` makes for it."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pandas as pd
import pytest

from nli.errors import InputError
from nli.pipeline.init import init_workspace
from nli.pipeline.params import read_params
from tests.support.data import toy_rows
from tests.support.files import write
from tests.support.install import install_without_libraries
from tests.support.workspace import PROJECT, TINY_MODEL, ScratchProject


def install(source_kind, folder):
    """Install the project with every library of the tests' environment. Return its bin folder."""
    packages = install_without_libraries(source_kind, folder)
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return packages.parents[2] / "bin"


@pytest.fixture
def bin_folder(tmp_path):
    return install("wheel", tmp_path / "wheel")


def test_a_git_url_and_a_wheel_install_the_same_files_and_can_predict(bin_folder, tmp_path):
    def files(bin_folder):
        [package] = bin_folder.parent.glob("lib/*/site-packages/nli")
        paths = (path for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc")
        return {path.relative_to(package): path.read_bytes() for path in paths}

    from_git = install("git", tmp_path)
    assert files(from_git) == files(bin_folder)
    assert {Path("inference/explain/templates/page.html"), Path("py.typed")} <= files(
        bin_folder
    ).keys()
    for installed in bin_folder, from_git:
        command = [installed / "nli", "predict", "-p", "A dog runs.", "-h", "No dog runs."]
        result = subprocess.run(
            command,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            env=os.environ | {"PYTHONPATH": ""},
        )
        assert (
            "Model: ready" in result.stderr
            and json.loads(result.stdout)["label"] == "contradiction"
        )


def test_from_installing_to_predicting_with_a_two_label_file_of_ones_own(bin_folder, tmp_path):
    path = os.pathsep.join(map(str, [bin_folder, Path(sys.executable).parent, os.environ["PATH"]]))
    workspace = ScratchProject(tmp_path / "work", PATH=path, PYTHONPATH="")
    subprocess.check_call(
        [bin_folder / "nli", "init", "work"], cwd=tmp_path, env=workspace.environment
    )
    rows = [
        (p, h, int(label == "entailment")) for p, h, label in toy_rows("dog cat man woman bird fox")
    ]
    frame = pd.DataFrame(rows, columns=["Text", "Claim", "Label"])
    frame.to_csv(workspace.root / "data/user/train.csv", sep=";")
    frame[:4].to_excel(workspace.root / "data/user/test.xlsx")
    layout = {
        "data.columns": {"premise": "text", "hypothesis": "claim"},
        "data.labels": ["non-entailment", "entailment"],
    }
    workspace.set({"data.corpus": "folder", **layout, **TINY_MODEL})
    workspace.run("nli init .")  # which fills in the other columns

    workspace.run("dvc repro")
    assert list(workspace.metrics("evaluate")) == ["train", "dev", "test"]
    assert workspace.metrics("prepare")["test"]["also_in_train"] >= 2
    assert workspace.stages_run("dvc exp run -S model.window=3") == ["check", "train", "evaluate"]
    lines = workspace.run("nli predict data/user/test.xlsx").splitlines()
    stored = pd.read_parquet(workspace.root / "data/predictions/test.parquet").filter(regex="^p_")
    assert list(stored) == ["p_entailment", "p_non-entailment"]
    printed = pd.DataFrame(json.loads(line)["probabilities"] for line in lines)
    assert printed.to_numpy() == pytest.approx(stored.to_numpy(), abs=1e-5)

    [model] = bin_folder.parent.glob("lib/*/site-packages/nli/models/rhd/model.py")
    original = model.read_text()
    model.write_text(f"{original}# An upgrade.\n")
    workspace.run("nli init .")
    stale = json.loads(workspace.run("dvc status --json"))
    model.write_text(original)
    assert {"train", "evaluate"} <= set(stale) <= {"teach", "train", "evaluate"}

    (workspace.root / "release.lock").write_text("rhd-nli 0.0.1")
    assert "Run `nli init .`" in workspace.run("dvc repro", fails=True)


def test_init_upgrades_a_workspace_and_overwrites_nothing_else(tmp_path):
    (tmp_path / "params.yaml").write_text("model: {window: 5}\n")
    with pytest.raises(InputError, match=r"params\.yaml exists already"):
        init_workspace(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["params.yaml"]

    for name in "release.lock", "dvc.yaml", ".gitignore":
        (tmp_path / name).write_text("old")
    init_workspace(tmp_path)
    (tmp_path / "dvc.yaml").write_text("edited")
    init_workspace(tmp_path)
    kept = [(tmp_path / f"dvc.yaml.{name}").read_text() for name in ("previous", "previous.2")]
    assert (tmp_path / ".gitignore").read_text() == (PROJECT / ".gitignore").read_text() + "old\n"
    assert (
        kept == ["old", "edited"] and "python -m nli.stages" in (tmp_path / "dvc.yaml").read_text()
    )
    assert read_params(tmp_path / "params.yaml").model.window == 5
    assert "epochs: 10" in (tmp_path / "params.yaml").read_text()


def test_init_replaces_the_hashes_of_release_0_3_0(tmp_path):
    """A workspace of that release has one file of hashes for each package, not a folder."""
    old_files = ["release.lock", "release/nli/core", "release/nli/bundle", "release/stages/once.py"]
    write(tmp_path, dict.fromkeys([*old_files, "release/notes.md"], "old"))
    init_workspace(tmp_path)
    assert not (tmp_path / "release/nli/bundle").exists()
    assert not (tmp_path / "release/stages/once.py").exists()
    assert (tmp_path / "release/notes.md").read_text() == "old"
    code = re.findall(r"\$\{(nli|stages)\}(\S+)", (tmp_path / "dvc.yaml").read_text())
    assert ("nli", "/core") in code
    assert all((tmp_path / f"release/{folder}{path}").exists() for folder, path in code)
