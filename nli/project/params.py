"""params.yaml: reading all of it strictly, and writing presets into it."""

import io
import json
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

from ruamel.yaml import YAML, CommentedSeq, YAMLError

from nli.core import hub
from nli.core.download import DownloadSettings
from nli.core.files import write_text
from nli.core.settings import Settings
from nli.corpus.archives import CORPORA
from nli.corpus.settings import ChallengeSettings, DataSettings, XnliSettings
from nli.errors import InputError
from nli.evaluation.settings import EvaluateSettings
from nli.features.settings import NAMED_SOURCES, VectorSettings
from nli.models.settings import ModelSettings
from nli.syntax.settings import ParserSettings
from nli.training.settings import TrainSettings

PARAMS = Path("params.yaml")
HUB_LOCK = Path("hub.lock")
# These describe the user's machine and files, so no preset touches them.
LOCAL: dict[str, Any] = {
    "download": True,
    "data": {"folder", "columns", "labels", "encoding"},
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
    vectors: VectorSettings = VectorSettings()
    model: ModelSettings = ModelSettings()
    train: TrainSettings = TrainSettings()
    evaluate: EvaluateSettings = EvaluateSettings()

    def unread(self) -> dict[tuple[str, str], Any]:
        """The settings that were changed to no effect, and their defaults."""
        model, train = self.model, self.train
        keys = [("model", key) for key in sorted(model.unread)]
        keys += [("train", "rho")] * (train.optimizer != "adadelta")
        keys += [("train", "encoder_lr")] * (not model.encoder or model.encoder_frozen)
        values, defaults = self.model_dump(), Params().model_dump()
        return {(a, b): defaults[a][b] for a, b in keys if values[a][b] != defaults[a][b]}

    def pinned(self) -> Self:
        """With its encoder at the revision that this workspace first fetched."""
        encoder = self.model.encoder and hub.pinned(self.model.encoder, "encoder", HUB_LOCK)
        return self.model_copy(update={"model": self.model.model_copy(update={"encoder": encoder})})

    def check_all_are_read(self, source: object) -> Self:
        if unread := self.unread():
            names = ", ".join(map(".".join, unread))
            resets = " ".join(f"-S {a}.{b}={shown(value)}" for (a, b), value in unread.items())
            raise InputError(
                f"{source}: {self.model.name} with these settings does not read {names}, so the "
                f"run would not be what it says. Change the model, or go back to: {resets}"
            )
        return self


def shown(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def read_params(path: Path = PARAMS) -> Params:
    return Params.checked(load_yaml(path, YAML(typ="safe")), path).check_all_are_read(path)


def presets() -> dict[str, str]:
    """Each preset's text by its name. A preset lists what differs from the defaults."""
    found = {
        file.name.removesuffix(".yaml"): file
        for file in files("nli.project").joinpath("presets").iterdir()
    }
    return {name: found[name].read_text("utf-8") for name in sorted(found)}


def preset_params(name: str) -> Params:
    texts = presets()
    if name not in texts:
        raise InputError(f"There is no preset {name!r}. Use one of: {', '.join(texts)}.")
    return Params.checked(YAML(typ="safe").load(texts[name]), name)


def apply_preset(name: str, path: Path = PARAMS, own_data_too: bool = False) -> list[str]:
    """Write the preset's values into the file, keep its comments, and say what became of each."""
    values, old = preset_params(name).model_dump(exclude=LOCAL), load_yaml(path, YAML(typ="safe"))
    ours = {("data", "corpus"): ("sample", *CORPORA), ("vectors", "source"): NAMED_SOURCES}
    changes, kept = [], []
    for section, settings in values.items():
        before = old[section] if isinstance(old.get(section), dict) else {}
        for key in [key for key in settings if before.get(key, settings[key]) != settings[key]]:
            line = f"{section}.{key}: {shown(before[key])}"
            if not own_data_too and before[key] not in ours.get((section, key), [before[key]]):
                kept.append(f"{line} is yours, and stays. --all makes it {settings.pop(key)}.")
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


def load_yaml(path: Path, yaml: YAML) -> Any:
    """YAML 1.2, as DVC reads it: under 1.1 the `1e-05` that DVC writes would be a string."""
    try:
        document = yaml.load(path.read_bytes())
    except FileNotFoundError:
        raise InputError(
            f"There is no {path} here. Run this in a workspace, which `nli init` makes."
        ) from None
    except YAMLError as error:
        raise InputError(f"{path} is not valid YAML. Mend it at this place:\n{error}") from None
    if not isinstance(document, dict):
        raise InputError(f"{path} holds no settings. Restore it with `git checkout {path}`.")
    return document
