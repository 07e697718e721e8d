"""`nli.train`: run all of the pipeline's stages in the caller's process, without DVC.

The stages work in a temporary folder, and only the trained model is copied out of it.
"""

import json
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from nli.core.files import write_json
from nli.core.progress import say
from nli.corpus.archives import CORPORA
from nli.corpus.columns import LABELLED_FIELDS
from nli.errors import InputError
from nli.formats.memory import table_of
from nli.formats.write import write_jsonl
from nli.inference.source import values_by_name
from nli.pipeline.params import Params, preset_params, strict_params
from nli.pipeline.scratch import scratch_folder
from nli.pipeline.stages import (
    augment,
    check,
    download,
    embed,
    evaluate,
    parse,
    prepare,
    tag,
    teach,
    translate,
)
from nli.pipeline.stages import train as train_stage
from nli.pipeline.workspace import Workspace
from nli.predictor import Pairs, Predictor
from nli.store.graph import read_graph
from nli.store.locate import READY
from nli.store.network import Network
from nli.store.target import check_target
from nli.text.vectors.settings import NAMED_SOURCES

STAGES_BEFORE_TRAINING = check, download, prepare, translate, parse, tag, augment, teach, embed
# The settings that may name a file or folder. Each is listed with its reserved names, which are
# never read as paths, even if the current folder has a file of that name.
PATH_SETTINGS: dict[str, Collection[str]] = {
    "train.start": [READY],
    "vectors.source": NAMED_SOURCES,
    "data.extra": CORPORA,
    "xnli.translator": ["official"],
    "model.encoder": [],
    "teacher.model": [READY],
    "download.folder": [],
    "challenge.folder": [],
    "xnli.folder": [],
}
# The keys within this setting are the user's label names, which may contain dots.
LABEL_MAP = "data.label_map"
SOURCE_NAME = "The settings"  # how an error message refers to the `settings` argument


def train(
    pairs: Pairs,
    folder: str | Path,
    *,
    dev: Pairs | None = None,
    test: Pairs | None = None,
    preset: str | None = "finetune",
    settings: Mapping[str, Any] | None = None,
) -> Predictor:
    """Train a model on labelled pairs, save it to a folder, and return it ready to predict.

    Progress and scores are printed to standard error. The call leaves the settings of the calling
    process as they were, and leaves no copy of the pairs on disk, even if the process is killed.

    Args:
        pairs: The training data: (premise, hypothesis, label) tuples, dictionaries, or a table
            such as a DataFrame.
        folder: Where to save the model. It must be new, be empty, or hold a model, which is then
            replaced. It is checked before any work is done.
        dev: The pairs on which the best epoch is chosen. By default some of `pairs` are held out.
        test: Further pairs on which to report the trained model's accuracy.
        preset: The name of a set of settings; `nli preset` lists them. The default fine-tunes
            "ready", the model that ships with the package. None trains from scratch with the
            default settings.
        settings: Values that override the preset's, by their names in `params.yaml`, such as
            `{"train.epochs": 3}` or `{"train": {"epochs": 3}}`.

    Raises:
        InputError: If the data, the settings or the folder cannot be used. If the model was
            trained but cannot be saved to `folder`, the message says where it was kept.
    """
    values = _merged_settings(preset, settings or {})
    folder = Path(folder)
    check_target(folder)
    target = folder.resolve()
    with scratch_folder() as root, _default_torch_modes():
        workspace = Workspace(root, report=say)
        corpus = root / "data/user"
        values["data"]["folder"] = str(corpus)
        # The processes that train on several devices read this file. JSON is valid YAML.
        write_json(workspace.params_file, values)
        _write_corpus(corpus, {"train": pairs, "dev": dev, "test": test})
        try:
            _run_stages(strict_params(values, SOURCE_NAME), workspace, target)
        except InputError as error:
            error.args = (_with_argument_names(str(error), corpus),)
            raise
    return Predictor.load(folder, downloads=values["download"]["folder"])


def _run_stages(params: Params, workspace: Workspace, target: Path) -> None:
    for stage in STAGES_BEFORE_TRAINING:
        stage.run(params, workspace)
    train_stage.run(params, workspace)
    try:
        # Evaluation comes before saving, because it reads the model that was fine-tuned, which
        # may be the one in `target`. If it fails, the trained model is still saved.
        evaluate.run(params, workspace)
    finally:
        _save_model(workspace.model, target)


def _save_model(trained: Path, target: Path) -> None:
    """Save the model in `trained` to `target`. If that fails, move it to a folder that stays."""
    try:
        network = Network.load(trained)
        network.save(target, read_graph(trained, network.description))
    except (InputError, OSError) as error:
        kept = shutil.move(trained, tempfile.mkdtemp(prefix="rhd-nli-model-"))
        raise InputError(
            f"The model was trained, but could not be saved to {target} ({error}). "
            f"It is in {kept}: move it from there."
        ) from None
    say(f"The model is in {target}")


@contextmanager
def _default_torch_modes() -> Iterator[None]:
    """Compute gradients and create float32 tensors in the block, whatever the caller has chosen."""
    callers_dtype = torch.get_default_dtype()
    torch.set_default_dtype(torch.float32)
    try:
        with torch.inference_mode(False), torch.enable_grad():
            yield
    finally:
        torch.set_default_dtype(callers_dtype)


def _write_corpus(corpus: Path, splits: Mapping[str, Pairs | None]) -> None:
    """Write each split that was given to a JSON Lines file, for the prepare stage to read."""
    corpus.mkdir(parents=True)
    for name, pairs in splits.items():
        if pairs is not None:
            rows = (values_by_name(row) for row in table_of(pairs, LABELLED_FIELDS).rows)
            with (corpus / f"{name}.jsonl").open("wb") as file:
                write_jsonl(file, rows, {})


def _with_argument_names(message: str, corpus: Path) -> str:
    """Replace the temporary files in an error message with "train", "dev" and "test"."""
    message = message.replace(f"{corpus}/", "").replace(str(corpus), "The data")
    return re.sub(r"(?<![\w/.-])(train|dev|test)\.jsonl", r"\1", message)


def _merged_settings(preset: str | None, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the preset's values with `settings` applied, checked and nested as in params.yaml."""
    values = (preset_params(preset) if preset else Params()).as_dict()
    preset_fine_tunes = bool(values["train"]["start"])
    for name, value in _dotted_items(settings):
        _set_value(values, name, value)
    start = values["train"]["start"]
    if preset_fine_tunes and not start:
        raise InputError(
            f"The preset {preset} fine-tunes a model, so train.start cannot be empty. "
            "To train from scratch, pass preset=None."
        )
    if isinstance(start, Path):  # As a string, Path("./ready") would be the reserved name "ready".
        values["train"]["start"] = start.absolute()

    values = json.loads(json.dumps(values, default=str))  # This turns paths into strings.
    values["data"]["corpus"] = "folder"
    for name, reserved in PATH_SETTINGS.items():
        section, key = name.split(".")
        values[section][key] = _absolute_if_path(values[section][key], reserved)
    strict_params(values, SOURCE_NAME)
    return values


def _dotted_items(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each value in nested `settings` with its full name, such as "train.epochs"."""
    for key, value in settings.items():
        name = f"{prefix}{key}"
        if isinstance(value, Mapping):
            yield from _dotted_items(value, f"{name}.")
        elif "." in name:
            yield name, value
        else:
            raise InputError(f"{key} is not a setting. Give its section too, as in train.epochs.")


def _set_value(values: dict[str, Any], name: str, value: Any) -> None:
    """Set the entry of the nested dictionary `values` that the dotted `name` refers to."""
    max_splits = 2 if name.startswith(f"{LABEL_MAP}.") else -1
    *parents, key = name.split(".", max_splits)
    section = values
    for parent in parents:
        section = section.setdefault(parent, {})
        if not isinstance(section, dict):
            raise InputError(f"{name} is not a setting. params.yaml lists all settings.")
    section[key] = value


def _absolute_if_path(value: Any, reserved: Collection[str]) -> Any:
    """Make `value`, or each item of a list, an absolute path if it names a file or folder.

    The processes that train on several devices run in the temporary folder, where a relative
    path would mean something else.
    """
    if isinstance(value, list):
        return [_absolute_if_path(item, reserved) for item in value]
    if isinstance(value, str) and value and value not in reserved and Path(value).exists():
        return str(Path(value).absolute())
    return value
