"""rhd-nli-lite, in an environment that holds only the libraries that it declares."""

import json
import subprocess
import tomllib
from importlib.metadata import distribution

import pytest
from packaging.requirements import Requirement

from tests.support.install import install_without_libraries
from tests.support.workspace import PROJECT

LITE, FULL = (
    tomllib.loads((PROJECT / folder / "pyproject.toml").read_text())["project"]
    for folder in ("lite", ".")
)
PAIRS = "premise,hypothesis,label\nA dog runs.,No dog runs.,contradiction\n"


def link_libraries(requirements, packages):
    """Link these libraries, and all that they need, from the tests' environment to `packages`."""
    for requirement in map(Requirement, requirements):
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            library = distribution(requirement.name)
            names = {file.parts[0] for file in library.files} - {"..", "__pycache__"}
            missing = [name for name in names if not (packages / name).exists()]
            for name in missing:
                (packages / name).symlink_to(library.locate_file(name))
            if missing:
                link_libraries(library.requires or (), packages)


@pytest.fixture(scope="module")
def lite(built_once):
    def build(folder):
        packages = install_without_libraries("git", folder, "lite")
        link_libraries(LITE["dependencies"], packages)

    return built_once("lite", build) / "environment/bin"


@pytest.fixture
def run(lite, tmp_path):
    """A function that runs a program of the lite environment, with an empty home folder."""
    (tmp_path / "home").mkdir()
    (tmp_path / "pairs.csv").write_text(PAIRS)

    def run(program, *arguments):
        environment = {"HOME": str(tmp_path / "home"), "PATH": str(lite)}
        command = [lite / program, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return run


def test_its_version_ranges_are_those_of_the_full_package():
    assert set(LITE["dependencies"]) < set(FULL["dependencies"])
    assert LITE["optional-dependencies"]["serve"] == FULL["optional-dependencies"]["serve"]


def test_it_uses_the_shipped_model_and_stores_nothing(run, tmp_path):
    for command in (
        "predict pairs.csv -o labelled.csv",
        "explain pairs.csv -o page.html",
        "verify pairs.csv -o report.html",
        "faithfulness pairs.csv",
        "check --pairs 5",
    ):
        result = run("nli", *command.split())
        assert result.returncode == 0, result.stderr
    assert json.loads(run("nli", "evaluate", "pairs.csv").stdout)["accuracy"] == 1
    assert not list((tmp_path / "home").iterdir())


@pytest.mark.parametrize(
    "command",
    [
        "init work",
        "preset",
        "bench",
        "study window.yaml",
        "serve",
        "predict pairs.csv --model owner/name",
        f"predict pairs.csv --model {PROJECT / 'tests/stored/3/arcs'}",
        "predict pairs.csv --language de",
        "predict pairs.csv --device cuda",
        "predict pairs.csv -o labelled.parquet",
    ],
)
def test_a_command_that_needs_more_says_in_one_line_what_to_install(run, tmp_path, command):
    result = run("nli", *command.split())
    lines = [line for line in result.stderr.splitlines() if not line.startswith("Model: ")]
    assert result.returncode == 1 and len(lines) == 1, result.stderr
    assert "Install" in lines[0] and "rhd-nli" in lines[0]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["home", "pairs.csv"]


@pytest.mark.parametrize(
    "call",
    [
        "nli.train([], 'model')",
        "nli.Predictor.load('owner/name')",
        "nli.Predictor.load('ready', language='de')",
        "nli.Predictor.load('ready').predict_frame([('A dog runs.', 'It moves.')])",
    ],
)
def test_a_call_that_needs_more_says_what_to_install(run, call):
    result = run("python", "-c", f"import nli; {call}")
    assert "Install the full rhd-nli" in result.stderr.splitlines()[-1]
