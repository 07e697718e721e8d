"""DVC does not follow imports, so dvc.yaml must list each stage's code."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tests.support.workspace import PROJECT

PIPELINE = (
    (PROJECT / "dvc.yaml").read_text().replace("${nli}", "nli").replace("${stages}", "stages")
)
STAGES = YAML(typ="safe").load(PIPELINE)["stages"]
# These only check settings, word errors or draw bars. No edit to them can change an output.
INERT = {"nli.errors", "nli.pipeline.params", "nli.pipeline.release", "nli.pipeline.git"}


def imported_files(module, seen):
    path = Path(module.replace(".", "/") + ".py")
    if module not in INERT and path not in seen and (PROJECT / path).is_file():
        seen.add(path)
        for node in ast.walk(ast.parse((PROJECT / path).read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                base = ["stages"] * getattr(node, "level", 0) + [getattr(node, "module", None)]
                base = ".".join(filter(None, base))
                for name in node.names:
                    imported_files(f"{base}.{name.name}" if base else name.name, seen)
                imported_files(base or "", seen)
    return seen


def covers(stage, path):
    return any(path.is_relative_to(dep) for dep in STAGES[stage]["deps"])


@pytest.mark.parametrize("stage", list(STAGES)[1:])  # what `check` writes never changes
def test_deps_cover_what_a_stage_imports(stage):
    files = imported_files(f"stages.{stage}", set())
    assert {Path("nli/core/files.py"), Path("stages/common.py")} <= files
    assert sorted(str(path) for path in files if not covers(stage, path)) == []


@pytest.mark.parametrize("stage", ["download", "prepare", "translate", "parse", "tag", "embed"])
def test_model_code_is_no_dependency_of_the_early_stages(stage):
    for path in ("nli/models/rhd/model.py", "nli/models/settings.py", "nli/training/trainer.py"):
        assert not covers(stage, Path(path))


def test_training_and_the_benchmark_need_none_of_the_data_libraries():
    program = "import sys, stages.train, nli.bench.timing, nli.cli.app; print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", program], cwd=PROJECT, text=True
    ).split()
    assert "torch" in loaded
    assert not {"dvc", "spacy", "stanza", "pyarrow", "pandas", "scipy", "pooch"} & set(loaded)
