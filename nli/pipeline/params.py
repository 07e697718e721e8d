"""params.yaml: reading all of it strictly, and writing presets into it."""

import io
import json
from pathlib import Path
from typing import Any, Self

from pydantic import model_validator
from ruamel.yaml import YAML, CommentedSeq, YAMLError

from nli.core.download import DownloadSettings
from nli.core.files import write_text
from nli.core.hub.download import pinned_name
from nli.core.settings import Settings
from nli.corpus.archives import CORPORA
from nli.corpus.settings import ChallengeSettings, DataSettings, XnliSettings
from nli.errors import InputError
from nli.evaluation.settings import EvaluateSettings
from nli.models.rhd.settings import RHDSettings
from nli.models.settings import DEFAULTS, AnyModelSettings
from nli.text.syntax.settings import ParserSettings
from nli.text.vectors.settings import NAMED_SOURCES, VectorSettings
from nli.training.augment.settings import AugmentSettings, TeacherSettings
from nli.training.settings import TrainSettings

PARAMS = Path("params.yaml")
HUB_LOCK = Path("hub.lock")
# These describe the user's machine and files, so no preset touches them.
LOCAL: dict[str, Any] = {
    "download": True,
    "data": {"folder", "columns", "labels", "label_map", "encoding"},
    "challenge": {"folder"},
    "xnli": {"folder"},
    "parser": {"workers"},
    "train": {"budget", "devices", "bf16", "compile"},
}


class Params(Settings):
    download: DownloadSettings = DownloadSettings()
    data: DataSettings = DataSettings()
    challenge: ChallengeSettings = ChallengeSettings()
    xnli: XnliSettings = XnliSettings()
    parser: ParserSettings = ParserSettings()
    augment: AugmentSettings = AugmentSettings()
    teacher: TeacherSettings = TeacherSettings()
    vectors: VectorSettings = VectorSettings()
    model: AnyModelSettings = RHDSettings()
    train: TrainSettings = TrainSettings()
    evaluate: EvaluateSettings = EvaluateSettings()

    @model_validator(mode="after")
    def _check_teacher(self) -> Self:
        if self.augment.near_misses and not self.teacher.model:
            raise ValueError(
                "augment.near_misses", "needs a teacher.model to label them. Name one."
            )
        return self

    @property
    def supervision(self) -> dict[str, Any]:
        return self.augment.model_dump() | {"teacher": self.teacher.model}

    def flat(self, **options: Any) -> dict[str, Any]:
        """As in params.yaml, which lists every family's keys."""
        return self.model_dump(**options) | {"model": DEFAULTS | self.model.model_dump()}

    def pinned(self) -> Self:
        """With its encoder at the revision that this workspace first fetched."""
        if not (name := self.model.pretrained):
            return self
        model = self.model.model_copy(update={"encoder": pinned_name(name, "encoder", HUB_LOCK)})
        return self.model_copy(update={"model": model})


def unread(values: Any, source: object) -> dict[tuple[str, str], Any]:
    """The settings that were changed to no effect, and their defaults."""
    params, defaults = Params.checked(values, source), Params().flat()
    read = params.model.model_dump(exclude=params.model.unread())
    if params.train.start:  # which brings its own architecture, and perhaps an encoder
        read = {"dropout": params.model.dropout}
    keys = [("model", key) for key in DEFAULTS if key not in read]
    keys += [("train", "rho")] * (params.train.optimizer != "adadelta")
    tunes_encoder = params.train.start or (read.get("encoder") and not read["encoder_frozen"])
    keys += [("train", "encoder_lr")] * (not tunes_encoder)
    given = {(a, b): values.get(a, {}).get(b, defaults[a][b]) for a, b in keys}
    return {(a, b): defaults[a][b] for a, b in keys if given[a, b] != defaults[a][b]}


def strict_params(values: Any, source: object) -> Params:
    params = Params.checked(values, source)
    if idle := unread(values, source):
        resets = " ".join(f"-S {a}.{b}={shown(value)}" for (a, b), value in idle.items())
        model = "a model from train.start" if params.train.start else params.model.name
        raise InputError(
            f"{source}: {model} with these settings does not read "
            f"{', '.join(map('.'.join, idle))}, so the run would not be what it says. "
            f"Change the model, or go back to: {resets}"
        )
    return params


def shown(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def read_params(path: Path = PARAMS) -> Params:
    return strict_params(load_yaml(path), path)


def presets() -> dict[str, str]:
    """Each preset's text by its name. A preset lists what differs from the defaults."""
    files = sorted(Path(__file__).with_name("presets").glob("*.yaml"), key=lambda x: x.stem)
    return {file.stem: file.read_text("utf-8") for file in files}


def preset_params(name: str) -> Params:
    texts = presets()
    if name not in texts:
        raise InputError(f"There is no preset {name!r}. Use one of: {', '.join(texts)}.")
    return strict_params(YAML(typ="safe").load(texts[name]), name)


def apply_preset(name: str, path: Path = PARAMS, own_data_too: bool = False) -> list[str]:
    """Write the preset's values into the file, keep its comments, and say what became of each."""
    values, old = preset_params(name).flat(exclude=LOCAL), load_yaml(path)
    ours = {("data", "corpus"): ("sample", *CORPORA), ("vectors", "source"): NAMED_SOURCES}
    ours["data", "extra"] = tuple(CORPORA)
    changes, kept = [], []
    for section, settings in values.items():
        before = old[section] if isinstance(old.get(section), dict) else {}
        for key in [key for key in settings if before.get(key, settings[key]) != settings[key]]:
            line = f"{section}.{key}: {shown(before[key])}"
            entries = before[key] if isinstance(before[key], list) else [before[key]]
            if not own_data_too and any(x not in ours.get((section, key), [x]) for x in entries):
                kept.append(
                    f"{line} is yours, and stays. --all makes it {shown(settings.pop(key))}."
                )
            else:
                changes.append(f"{line} -> {shown(settings[key])}")
    write_text(path, with_values(path, values))
    return changes + kept


def with_values(path: Path, values: dict[str, Any], overwrite: bool = True) -> str:
    """The file's text with these settings in it."""
    yaml = YAML()
    yaml.width = 200
    yaml.representer.add_representer(
        type(None), lambda out, _: out.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    document = load_yaml(path, yaml)
    for section, settings in values.items():
        if not isinstance(document.get(section), dict):
            document[section] = {}
        for key, value in settings.items():
            if overwrite or key not in document[section]:
                document[section][key] = _on_one_line(value) if isinstance(value, list) else value
            elif isinstance(value, dict) and isinstance(own := document[section][key], dict):
                own.update({name: value[name] for name in value if name not in own})
    text = io.StringIO()
    yaml.dump(document, text)
    return text.getvalue()


def _on_one_line(items: list[Any]) -> CommentedSeq:
    sequence = CommentedSeq(items)
    sequence.fa.set_flow_style()
    return sequence


def load_yaml(path: Path, yaml: YAML | None = None) -> Any:
    """YAML 1.2, as DVC reads it: under 1.1 the `1e-05` that DVC writes would be a string."""
    try:
        document = (yaml or YAML(typ="safe")).load(path.read_bytes())
    except FileNotFoundError:
        raise InputError(
            f"There is no {path} here. Run this in a workspace, which `nli init` makes."
        ) from None
    except YAMLError as error:
        raise InputError(f"{path} is not valid YAML. Mend it at this place:\n{error}") from None
    if not isinstance(document, dict):
        raise InputError(f"{path} holds no settings. Restore it with `git checkout {path}`.")
    return document
