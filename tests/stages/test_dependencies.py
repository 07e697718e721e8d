"""DVC does not follow imports, so dvc.yaml must list each stage's code, and little else."""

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
# These modules only start a stage, check its settings, or look after the git repository. No edit
# to them can change a stage's output, so dvc.yaml lists neither them nor what they import.
UNTRACKED_MODULES = {
    "stages.common",
    "nli.errors",
    "nli.pipeline.params",
    "nli.pipeline.release",
    "nli.pipeline.git",
}
# This stage opens models only to run them on arrays. It never reaches the modules with which a
# model parses and encodes raw text, so an edit to the parser does not by itself retrain a model.
STAGES_WITHOUT_TEXT = {"stages.train"}
RAW_TEXT_MODULES = {
    "nli.store.resources",
    "nli.text.encode_pairs",
    "nli.text.syntax.parsers",
    "nli.text.syntax.tree",
    "nli.text.vectors.lookup",
}


def imported_names(node, package):
    """Yield every name under the syntax tree `node` that an import may load as a module."""
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        source = f"{package}.{node.module or ''}".rstrip(".") if node.level else node.module
        yield source
        yield from (f"{source}.{alias.name}" for alias in node.names)
    for child in ast.iter_child_nodes(node):
        yield from imported_names(child, package)


def imported_files(module):
    """Return the project's files that `module` imports, directly or not, even in functions."""
    skipped = set(UNTRACKED_MODULES)
    if module in STAGES_WITHOUT_TEXT:
        skipped |= RAW_TEXT_MODULES
    files, pending = set(), [module]
    while pending:
        module = pending.pop()
        path = Path(module.replace(".", "/") + ".py")
        if module not in skipped and path not in files and (PROJECT / path).is_file():
            files.add(path)
            tree = ast.parse((PROJECT / path).read_text())
            pending += imported_names(tree, package=module.rpartition(".")[0])
    return files


def depends_on(stage, path):
    return any(Path(path).is_relative_to(dependency) for dependency in STAGES[stage]["deps"])


# The check stage is left out, because what it writes never changes.
@pytest.mark.parametrize("stage", [stage for stage in STAGES if stage != "check"])
def test_deps_cover_what_a_stage_imports(stage):
    files = imported_files(f"stages.{stage}")
    assert {Path("nli/core/files.py"), Path(f"nli/pipeline/stages/{stage}.py")} <= files
    assert sorted(str(path) for path in files if not depends_on(stage, path)) == []


def test_every_listed_piece_of_code_exists():
    from nli.pipeline.stages.train import TRAINING_CODE

    listed = [path for stage in STAGES.values() for path in stage["deps"]]
    code = [path for path in listed if path.startswith(("nli/", "stages/"))]
    code += [f"nli/{path}" for path in TRAINING_CODE]
    assert [path for path in code if not (PROJECT / path).exists()] == []


@pytest.mark.parametrize(
    ("edited", "may_rerun"),
    [
        ("nli/models/rhd/model.py", {"teach", "train", "evaluate"}),
        ("nli/training/trainer.py", {"train"}),
        ("nli/serve/app.py", set()),
        ("nli/cli/app.py", set()),
    ],
)
def test_an_edit_reruns_only_the_stages_that_use_the_code(edited, may_rerun):
    assert (PROJECT / edited).is_file()
    assert {stage for stage in STAGES if depends_on(stage, edited)} <= may_rerun


def loaded_libraries(*modules):
    """Return the names of all modules that a new process has after it imports `modules`."""
    program = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", program], cwd=PROJECT, text=True)
    return set(output.split())


def test_training_and_the_benchmark_need_none_of_the_data_libraries():
    loaded = loaded_libraries("stages.train", "nli.pipeline.bench.timing", "nli.cli.app")
    assert "torch" in loaded
    assert not {"dvc", "spacy", "stanza", "pyarrow", "pandas", "scipy", "pooch"} & loaded


def test_the_optional_stages_import_nothing_slow_until_they_are_switched_on():
    loaded = loaded_libraries("stages.check", "stages.augment", "stages.teach")
    assert not {"torch", "spacy", "pyarrow", "transformers"} & loaded
