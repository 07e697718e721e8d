"""Training from Python: the pipeline's stages, run once in a scratch workspace."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from nli.bundle.folder import Bundle, check_target
from nli.catalog.names import TRAINED
from nli.core.files import write_json
from nli.corpus.columns import LABELLED
from nli.corpus.records import Record
from nli.errors import InputError
from nli.formats.memory import table_of
from nli.formats.write import write_jsonl
from nli.predict.predictor import Pairs, Predictor
from nli.predict.source import named_values
from nli.project.params import PARAMS, Params, preset_params, strict_params

# Settings that may name a file or folder, which the scratch workspace must still find.
PATHS = "train.start vectors.source model.encoder teacher.model data.extra xnli.translator".split()
PATHS += ["download.folder", "challenge.folder", "xnli.folder"]


def train(
    pairs: Pairs,
    folder: str | Path,
    *,
    dev: Pairs | None = None,
    test: Pairs | None = None,
    preset: str | None = "finetune",
    settings: Mapping[str, Any] | None = None,
) -> Predictor:
    """Train on labelled pairs, write the model to `folder`, and return it loaded.

    The default preset fine-tunes "ready", and None trains from scratch. `settings` are those of
    params.yaml, such as {"train.epochs": 3}. Without `dev`, some of `pairs` choose the epoch.
    """
    values = _values(preset, settings or {})
    check_target(folder := Path(folder))
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        write_json(root / PARAMS, values)  # which is YAML too
        (corpus := root / values["data"]["folder"]).mkdir(parents=True)
        for name, given in {"train": pairs, "dev": dev, "test": test}.items():
            if given is not None:
                rows = table_of(given, LABELLED).rows
                with (corpus / f"{name}.jsonl").open("wb") as file:
                    write_jsonl(
                        file, (named_values(Record("", x, {})) for x in rows), pa.schema([])
                    )
        _run_stages(root)
        Bundle.load(root / TRAINED).save(folder)
    return Predictor.load(folder, downloads=values["download"]["folder"])


def _values(preset: str | None, settings: Mapping[str, Any]) -> dict[str, Any]:
    values = (preset_params(preset) if preset else Params()).flat()
    started = values["train"]["start"]
    for key, value in _dotted(settings):
        *sections, last = key.split(".")
        target = values
        for section in sections:
            target = target.setdefault(section, {})
            if not isinstance(target, dict):
                raise InputError(f"{key} is not a setting. See params.yaml for those that are.")
        target[last] = value
    if started and not values["train"]["start"]:
        raise InputError(
            f"The preset {preset} fine-tunes. To train from scratch, pass preset=None."
        )
    values = json.loads(json.dumps(values, default=str))
    values["data"] |= {"corpus": "folder", "folder": "data/user"}
    for section, key in (path.split(".") for path in PATHS):
        value = values[section][key]
        values[section][key] = (
            list(map(_found, value)) if isinstance(value, list) else _found(value)
        )
    strict_params(values, "The settings")
    return values


def _dotted(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _dotted(value, f"{prefix}{key}.")
        elif "." in (name := prefix + key):
            yield name, value
        else:
            raise InputError(f"{key} is not a setting. Give its section too, as in train.epochs.")


def _found(name: Any) -> Any:
    return (
        str(Path(name).absolute())
        if isinstance(name, str) and name and Path(name).exists()
        else name
    )


def _run_stages(root: Path) -> None:
    """In a process of their own, which they may tune. A notebook sees only what Python prints."""
    own = {"PYTHONUNBUFFERED": "1", "NLI_PREPARED": ".", "DVC_ROOT": "."}
    command, said = [sys.executable, "-m", "nli.stages.once"], ""
    with subprocess.Popen(
        command,
        cwd=root,
        env=os.environ | own,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            for line in process.stdout or ():
                if said or line.startswith("Error: "):
                    said += line
                else:
                    print(line, end="", file=sys.stderr)
        except BaseException:
            process.terminate()
            raise
    if said:
        message = said.removeprefix("Error: ").strip()
        raise InputError(message.replace("data/user/", "").replace(".jsonl", ""))
    if process.returncode:
        raise RuntimeError("Training failed, for the reason above.")
