"""A temporary copy of the project, in which tests run the pipeline with real DVC and git."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

from ruamel.yaml import YAML

from nli.pipeline.params import apply_preset, read_params
from nli.pipeline.workspace import Workspace as StageWorkspace

PROJECT = Path(__file__).parents[2]
# Optional data files beside the checkout. Tests that need them skip if they are missing.
SHARED = PROJECT.parent / "shared"
# The files and folders that the pipeline needs in order to run.
COPIED = ["nli", "stages", "dvc.yaml", "params.yaml", ".gitignore", ".dvcignore", ".dvc/config"]
COPIED += ["hub.lock", ".dvc/.gitignore", "data/user/.gitignore", "data/watched/.gitignore"]
STAGES = list(YAML(typ="safe").load(PROJECT / "dvc.yaml")["stages"])
# Settings for a tiny model that trains in seconds.
TINY_MODEL = {
    "model.hidden": 8,
    "model.word_dim": 8,
    "model.context_hidden": 8,
    "train.epochs": 2,
    "train.warmup_steps": 0,
    "train.lr": 0.01,
}


class ScratchProject:
    """A folder in which a test runs commands and stages.

    Args:
        root: The folder.
        **environment: Environment variables to add for whatever runs there.
    """

    def __init__(self, root, **environment):
        self.root = root
        self.environment = {
            **os.environ,
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            **{f"GIT_{who}_NAME": "Test" for who in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{who}_EMAIL": "test@example.org" for who in ("AUTHOR", "COMMITTER")},
            **environment,
        }

    @classmethod
    def of_checkout(cls, root, preset, settings, **environment):
        """Copy the project to `root` and commit it, with `preset` and then `settings` applied."""
        self = cls(root, **environment)
        for name in COPIED:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            copy = shutil.copytree if (PROJECT / name).is_dir() else shutil.copy
            copy(PROJECT / name, root / name)
        apply_preset(preset, root / "params.yaml")
        local = {"download.folder": None, "download.sources": {}, "data.folder": "data/user"}
        local |= {"challenge.folder": None, "xnli.folder": None}
        self.set({**local, **TINY_MODEL, **settings})
        self.run("git init -q")
        self.run("git config user.name Test")
        self.run("git config user.email test@example.org")
        self.commit()
        return self

    def set(self, settings):
        """Write `settings`, such as {"train.epochs": 1}, into params.yaml."""
        yaml, path = YAML(), self.root / "params.yaml"
        params = yaml.load(path)
        for name, value in settings.items():
            section, key = name.split(".")
            params[section][key] = value
        yaml.dump(params, path)

    def run(self, command, fails=False):
        """Run `command`, assert that it succeeds (or fails, if `fails`), and return its output."""
        result = subprocess.run(
            command.split(), cwd=self.root, env=self.environment, text=True, capture_output=True
        )
        output = result.stdout + result.stderr
        assert bool(result.returncode) == fails, output
        assert "Traceback (most" not in output, output
        return output if fails or not result.stdout else result.stdout

    def stages(self, *names):
        """Run the stages `names`, or all, in this process. Return what they printed."""
        output = io.StringIO()
        environment = patch.dict(os.environ, self.environment)
        with chdir(self.root), environment, redirect_stdout(output), redirect_stderr(output):
            for name in names or STAGES:
                stage = import_module(f"nli.pipeline.stages.{name}")
                stage.run(read_params(), StageWorkspace(Path()))
        return output.getvalue()

    def stages_run(self, command):
        """Run the DVC `command`, and return the names of the stages that it ran."""
        return re.findall(r"Running stage '(\w+)'", self.run(command))

    def commit(self):
        """Commit everything that git does not ignore."""
        self.run("git add -A")
        self.run("git commit -q --allow-empty -m run")

    def metrics(self, stage):
        """Return the metrics that `stage` wrote."""
        return json.loads((self.root / "metrics" / f"{stage}.json").read_text())
