"""The pipeline's settings: reading and checking `params.yaml`, and writing presets into it.

A preset is a named set of settings that ships with the package, in `presets/`. Its file lists only
the values that differ from the defaults.
"""

import io
import json
from pathlib import Path
from typing import Any, Self

from pydantic import model_validator
from ruamel.yaml import YAML, CommentedSeq, YAMLError

from nli.core.download import Archive, DownloadSettings
from nli.core.files import write_text
from nli.core.hub.download import pinned_name
from nli.core.settings import Settings
from nli.corpus import archives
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
# The file in a workspace that pins each Hugging Face model to the commit that was first fetched.
HUB_LOCK = Path("hub.lock")
# The settings that describe the user's machine and files, which no preset changes. This has the
# form of pydantic's `exclude` argument: each section has a set of keys, or True for all its keys.
LOCAL_SETTINGS: dict[str, Any] = {
    "download": True,
    "data": {"folder", "columns", "labels", "label_map", "encoding"},
    "challenge": {"folder"},
    "xnli": {"folder"},
    "parser": {"workers"},
    "train": {"budget", "devices", "bf16", "compile"},
}
# For these settings, by section and key, any value that is not listed names the user's own data.
BUILT_IN_DATA: dict[tuple[str, str], tuple[str, ...]] = {
    ("data", "corpus"): ("sample", *CORPORA),
    ("data", "extra"): tuple(CORPORA),
    ("vectors", "source"): tuple(NAMED_SOURCES),
}


class Params(Settings):
    """All settings of the pipeline, with one attribute for each section of `params.yaml`.

    Attributes:
        download: Where downloads come from, and how often they are retried.
        data: The corpus to train on, and how to read it.
        challenge: Further test sets, such as HANS, to evaluate on.
        xnli: The languages of XNLI to evaluate on, and how to translate them into English.
        parser: The dependency parser.
        augment: How many training pairs to generate from the corpus's sentences.
        teacher: An existing model whose label probabilities the new model learns to match.
        vectors: The static word vectors.
        model: The architecture and its sizes. The class depends on `model.name`.
        train: The optimizer, the schedule, the hardware, and any model to fine-tune.
        evaluate: How much of the training split to score.
    """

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
                "augment.near_misses",
                "needs a teacher.model to label the generated pairs. "
                "Name one, or set augment.near_misses to 0.",
            )
        return self

    @model_validator(mode="after")
    def _check_download_sources(self) -> Self:
        corpora = [each.name for each in vars(archives).values() if isinstance(each, Archive)]
        self.download.refuse_unknown_sources([*corpora, "glove", "spacy"])
        return self

    @property
    def supervision(self) -> dict[str, Any]:
        """The settings that add to the corpus's own pairs and labels: augmentation and teacher."""
        return self.augment.model_dump() | {"teacher": self.teacher.model}

    def as_dict(self, **options: Any) -> dict[str, Any]:
        """Return the settings as nested dictionaries, in the form that `params.yaml` has them.

        The `model` section has the keys of every kind of model. Those that the chosen model does
        not have get their defaults. `options` are passed to pydantic's `model_dump`.
        """
        return self.model_dump(**options) | {"model": DEFAULTS | self.model.model_dump()}

    def pinned(self, hub_lock: Path = HUB_LOCK) -> Self:
        """Return these settings with `model.encoder` at the commit that `hub_lock` records.

        An encoder that the file does not list yet is added to it, at its current commit.
        """
        if not self.model.encoder_name:
            return self
        encoder = pinned_name(self.model.encoder_name, "encoder", hub_lock)
        return self.model_copy(update={"model": self.model.model_copy(update={"encoder": encoder})})


def ineffective_changes(values: Any, source: object) -> dict[tuple[str, str], Any]:
    """Find the settings that differ from their defaults, but that the run would ignore.

    An example is `train.rho` with any optimizer but Adadelta.

    Args:
        values: The settings as nested dictionaries.
        source: Where they came from, for error messages.

    Returns:
        The default value of each such setting, by its section and key.
    """
    params = Params.checked(values, source)
    if params.train.start:  # A model to fine-tune brings its own architecture.
        model_values = {"dropout": params.model.dropout}
        may_train_encoder = True
    else:
        model_values = params.model.model_dump(exclude=params.model.ignored_settings())
        may_train_encoder = bool(model_values.get("encoder")) and not model_values["encoder_frozen"]

    ignored = [("model", key) for key in DEFAULTS if key not in model_values]
    if params.train.optimizer != "adadelta":
        ignored.append(("train", "rho"))
    if not params.train.start:
        ignored.append(("train", "new_inputs"))
    if not may_train_encoder:
        ignored.append(("train", "encoder_lr"))

    defaults, changed = Params().as_dict(), {}
    for section, key in ignored:
        default = defaults[section][key]
        if values.get(section, {}).get(key, default) != default:
            changed[section, key] = default
    return changed


def strict_params(values: Any, source: object) -> Params:
    """Build `Params` from the nested dictionaries `values`, and name `source` in any error.

    Raises:
        InputError: If a setting is unknown or invalid, or was changed although the run would
            ignore it. An experiment would otherwise record a value that had no effect.
    """
    params = Params.checked(values, source)
    defaults = {
        ".".join(setting): value for setting, value in ineffective_changes(values, source).items()
    }
    if defaults:
        resets = " ".join(f"-S {name}={_as_text(value)}" for name, value in defaults.items())
        model = "a model from train.start" if params.train.start else params.model.name
        raise InputError(
            f"{source}: {model} with these settings does not read {', '.join(defaults)}, "
            "so the run would record values that had no effect. "
            f"Change the model, or restore the defaults with: {resets}"
        )
    return params


def read_params(path: Path = PARAMS) -> Params:
    """Read and check all settings in the file `path`."""
    return strict_params(load_yaml(path), path)


def presets() -> dict[str, str]:
    """Return the YAML text of every preset, by the preset's name, in alphabetical order."""
    files = sorted(Path(__file__).with_name("presets").glob("*.yaml"), key=lambda file: file.stem)
    return {file.stem: file.read_text("utf-8") for file in files}


def preset_params(name: str) -> Params:
    """Return the settings of the preset `name`."""
    texts = presets()
    if name not in texts:
        raise InputError(f"There is no preset {name!r}. Use one of: {', '.join(texts)}.")
    return strict_params(YAML(typ="safe").load(texts[name]), name)


def apply_preset(name: str, path: Path = PARAMS, own_data_too: bool = False) -> list[str]:
    """Write a preset's values into a settings file, keeping the file's comments.

    Args:
        name: The preset's name.
        path: The settings file.
        own_data_too: Whether to overwrite settings that name the user's own corpus, extra data or
            word vectors. By default they are kept.

    Returns:
        Lines for the user: one for each value that changed, then one for each that was kept.
    """
    new_values, old_values = preset_params(name).as_dict(exclude=LOCAL_SETTINGS), load_yaml(path)
    changed, kept = [], []
    for section, new_section in new_values.items():
        old_section = old_values.get(section)
        if not isinstance(old_section, dict):
            continue
        for key, new in list(new_section.items()):
            old = old_section.get(key, new)
            if old == new:
                continue
            setting = f"{section}.{key}: {_as_text(old)}"
            if not own_data_too and _names_users_data(section, key, old):
                del new_section[key]
                kept.append(f"{setting} is yours, and stays. --all makes it {_as_text(new)}.")
            else:
                changed.append(f"{setting} -> {_as_text(new)}")
    write_text(path, with_values(path, new_values))
    return changed + kept


def with_values(path: Path, values: dict[str, Any], overwrite: bool = True) -> str:
    """Return the text of a settings file with some values set, and its comments and order kept.

    Args:
        path: The settings file, which is only read.
        values: The settings to write, by section and key.
        overwrite: Whether to replace values that the file has already. If False, only missing
            keys are added, including those within a setting such as `data.columns`.
    """
    yaml = YAML()
    yaml.width = 200
    # By default ruamel.yaml writes None as an empty value.
    yaml.representer.add_representer(
        type(None), lambda writer, _: writer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    document = load_yaml(path, yaml)
    for name, new_section in values.items():
        if not isinstance(document.get(name), dict):
            document[name] = {}
        section = document[name]
        for key, value in new_section.items():
            if overwrite or key not in section:
                section[key] = _on_one_line(value) if isinstance(value, list) else value
            elif isinstance(value, dict) and isinstance(section[key], dict):
                missing = {inner: value[inner] for inner in value if inner not in section[key]}
                section[key].update(missing)
    text = io.StringIO()
    yaml.dump(document, text)
    return text.getvalue()


def load_yaml(path: Path, yaml: YAML | None = None) -> Any:
    """Read a file that holds a YAML mapping.

    It is read as YAML 1.2, as DVC does. In YAML 1.1, the `1e-05` that DVC writes is a string.

    Args:
        path: The file to read.
        yaml: The loader to use. The default gives plain dictionaries and drops comments.
    """
    try:
        document = (yaml or YAML(typ="safe")).load(path.read_bytes())
    except FileNotFoundError:
        raise InputError(
            f"There is no {path} here. Run this in a workspace, which `nli init` makes."
        ) from None
    except YAMLError as error:
        raise InputError(f"{path} is not valid YAML. Correct this error:\n{error}") from None
    if not isinstance(document, dict):
        raise InputError(f"{path} holds no settings. Restore it with `git checkout {path}`.")
    return document


def _names_users_data(section: str, key: str, value: Any) -> bool:
    """Return whether a setting's value names a corpus or vectors that the user supplied."""
    if (section, key) not in BUILT_IN_DATA:
        return False
    entries = value if isinstance(value, list) else [value]
    return any(entry not in BUILT_IN_DATA[section, key] for entry in entries)


def _as_text(value: Any) -> str:
    """Return a setting's value as a user would type it, such as `null` for None."""
    return value if isinstance(value, str) else json.dumps(value)


def _on_one_line(items: list[Any]) -> CommentedSeq:
    """Return a list that YAML will write as `[a, b]`."""
    sequence = CommentedSeq(items)
    sequence.fa.set_flow_style()
    return sequence
