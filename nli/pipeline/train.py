"""Training from Python: the pipeline's stages, run once in a scratch workspace."""

import json
import os
import subprocess
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from nli.core.files import write_json
from nli.corpus.archives import CORPORA
from nli.corpus.columns import LABELLED
from nli.corpus.records import Record
from nli.errors import InputError
from nli.formats.memory import table_of
from nli.formats.write import write_jsonl
from nli.inference.source import named_values
from nli.pipeline.params import PARAMS, Params, preset_params, strict_params
from nli.pipeline.scratch import Scratch, scratch_folder
from nli.predictor import Pairs, Predictor
from nli.store.locate import READY
from nli.store.target import check_target
from nli.text.vectors.settings import NAMED_SOURCES

# Settings that may name a file or folder, which the scratch workspace must still find.
PATHS = "train.start vectors.source model.encoder teacher.model data.extra xnli.translator".split()
PATHS += ["download.folder", "challenge.folder", "xnli.folder"]
# These values are never paths, even beside a file or folder of that name.
RESERVED: dict[str, Collection[str]] = {
    "train.start": [READY],
    "vectors.source": NAMED_SOURCES,
    "data.extra": CORPORA,
    "xnli.translator": ["official"],
}
LABEL_MAP = "data.label_map"  # its keys are the user's words, and not the names of settings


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
    target = folder.resolve()
    with scratch_folder() as scratch:
        root = scratch.folder
        write_json(root / PARAMS, values)  # which is YAML too
        (corpus := root / values["data"]["folder"]).mkdir(parents=True)
        for name, given in {"train": pairs, "dev": dev, "test": test}.items():
            if given is not None:
                rows = table_of(given, LABELLED).rows
                with (corpus / f"{name}.jsonl").open("wb") as file:
                    write_jsonl(
                        file, (named_values(Record("", x, {})) for x in rows), pa.schema([])
                    )
        _run_stages(scratch, target)
    return Predictor.load(folder, downloads=values["download"]["folder"])


def _values(preset: str | None, settings: Mapping[str, Any]) -> dict[str, Any]:
    values = (preset_params(preset) if preset else Params()).flat()
    started = values["train"]["start"]
    for key, value in _dotted(settings):
        *sections, last = key.split(".", 2 if key.startswith(f"{LABEL_MAP}.") else -1)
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
    if isinstance(start := values["train"]["start"], Path):  # Path("./ready") drops its "./"
        values["train"]["start"] = start.absolute()
    values = json.loads(json.dumps(values, default=str))
    values["data"] |= {"corpus": "folder", "folder": "data/user"}
    for path in PATHS:
        section, key = path.split(".")
        values[section][key] = _found(values[section][key], RESERVED.get(path, ()))
    strict_params(values, "The settings")
    return values


def _dotted(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _dotted(value, f"{prefix}{key}.")
        elif "." in (name := f"{prefix}{key}"):
            yield name, value
        else:
            raise InputError(f"{key} is not a setting. Give its section too, as in train.epochs.")


def _found(value: Any, reserved: Collection[str]) -> Any:
    """The value, or each of a list, as an absolute path if it names a file or folder."""
    if isinstance(value, list):
        return [_found(entry, reserved) for entry in value]
    if isinstance(value, str) and value and value not in reserved and Path(value).exists():
        return str(Path(value).absolute())
    return value


def _run_stages(scratch: Scratch, target: Path) -> None:
    """In a process of their own, which they may tune. A notebook sees only what Python prints.

    That process saves the model too, and stops by itself if this one is killed.
    """
    own = {"PYTHONUNBUFFERED": "1", "NLI_PREPARED": ".", "DVC_ROOT": "."}
    command, said = [sys.executable, "-m", "nli.stages.once", str(target)], ""
    with subprocess.Popen(
        command,
        cwd=scratch.folder,
        pass_fds=[scratch.hold],
        stdin=subprocess.PIPE,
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
        finally:
            process.wait()  # before its input is closed, which would stop it a second time
    if said:
        message = said.removeprefix("Error: ").strip()
        raise InputError(message.replace("data/user/", "").replace(".jsonl", ""))
    if process.returncode:
        raise RuntimeError("Training failed, for the reason above.")
