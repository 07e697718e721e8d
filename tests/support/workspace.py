"""A scratch copy of the project, in which tests run real DVC and git."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stdout
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

from ruamel.yaml import YAML

from nli.pipeline.params import apply_preset, read_params

PROJECT = Path(__file__).parents[2]
SHARED = PROJECT.parent / "shared"
COPIED = ["nli", "stages", "dvc.yaml", "params.yaml", ".gitignore", ".dvcignore", ".dvc/config"]
COPIED += ["hub.lock", ".dvc/.gitignore", "data/user/.gitignore", "data/watched/.gitignore"]
STAGES = list(YAML(typ="safe").load(PROJECT / "dvc.yaml")["stages"])
NARROW = {
    "model.hidden": 8,
    "model.word_dim": 8,
    "model.context_hidden": 8,
    "train.epochs": 2,
    "train.warmup_steps": 0,
    "train.lr": 0.01,
}


class Workspace:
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
        self = cls(root, **environment)
        for name in COPIED:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            copy = shutil.copytree if (PROJECT / name).is_dir() else shutil.copy
            copy(PROJECT / name, root / name)
        apply_preset(preset, root / "params.yaml")
        local = {"download.folder": None, "download.sources": {}, "data.folder": "data/user"}
        local |= {"challenge.folder": None, "xnli.folder": None}
        self.set({**local, **NARROW, **settings})
        self.run("git init -q")
        self.run("git config user.name Test")
        self.run("git config user.email test@example.org")
        self.commit()
        return self

    def set(self, settings):
        yaml, path = YAML(), self.root / "params.yaml"
        params = yaml.load(path)
        for name, value in settings.items():
            section, key = name.split(".")
            params[section][key] = value
        yaml.dump(params, path)

    def run(self, command, fails=False):
        result = subprocess.run(
            command.split(), cwd=self.root, env=self.environment, text=True, capture_output=True
        )
        output = result.stdout + result.stderr
        assert bool(result.returncode) == fails, output
        assert "Traceback (most" not in output, output
        return output if fails or not result.stdout else result.stdout

    def stages(self, *names):
        """Runs these, or all, in this process and without DVC. Returns what they printed."""
        output = io.StringIO()
        with chdir(self.root), patch.dict(os.environ, self.environment), redirect_stdout(output):
            for name in names or STAGES:
                import_module(f"stages.{name}").main(read_params())
        return output.getvalue()

    def stages_run(self, command):
        return re.findall(r"Running stage '(\w+)'", self.run(command))

    def commit(self):
        self.run("git add -A")
        self.run("git commit -q --allow-empty -m run")

    def metrics(self, stage):
        return json.loads((self.root / "metrics" / f"{stage}.json").read_text())
