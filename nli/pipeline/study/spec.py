"""Read a study file, and list the training runs that it asks for.

A study file is YAML. It names some variants of the settings in params.yaml, and the random seeds
to train each variant with. There are examples in the folder studies/.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from nli.core.files import fingerprint
from nli.core.settings import Settings
from nli.errors import InputError
from nli.models.settings import SIZE_SETTINGS
from nli.pipeline.params import (
    LOCAL_SETTINGS,
    Params,
    ineffective_changes,
    load_yaml,
    preset_params,
    strict_params,
)


class Variant(Settings):
    """One configuration to train in a study, given as its differences from params.yaml.

    A variant inherits the training settings and the layer sizes of params.yaml. It never inherits
    a choice of architecture, so a variant's name stays true whatever params.yaml holds.

    Attributes:
        preset: The name of a preset (a ready-made set of settings) whose `model` and `train`
            sections replace those of params.yaml.
        model: Settings to override in the `model` section.
        train: Settings to override in the `train` section.
        without: The extra supervision to switch off: `edits` (pairs that rules generate),
            `near_misses` (generated pairs that the teacher labels), or the `teacher` itself (a
            pretrained classifier that the model learns to imitate).
        seeds: The seeds for this variant, in place of the study's.
        published: A published accuracy in percent, to show beside ours in the report.
    """

    preset: str | None = None
    model: dict[str, Any] = Field(default_factory=dict)
    train: dict[str, Any] = Field(default_factory=dict)
    without: list[Literal["edits", "near_misses", "teacher"]] = Field(default_factory=list)
    seeds: list[int] | None = Field(default=None, min_length=1)
    published: float | None = Field(default=None, ge=0, le=100)


class Study(Settings):
    """The content of a study file.

    Attributes:
        title: The title of the report.
        reference: The name of the variant that the others are compared with.
        seeds: The random seeds to train each variant with.
        published: A sentence for the report that says where the variants' published accuracies
            come from.
        variants: The configurations to train, by name.
    """

    title: str
    reference: str
    seeds: list[int] = Field(min_length=1)
    published: str = "Figures after training on the full corpus."
    variants: dict[str, Variant] = Field(min_length=1)


@dataclass(frozen=True)
class StudyRun:
    """One variant, to be trained and evaluated with one seed.

    Attributes:
        variant: The variant's name.
        params: The complete settings of the run, including its seed.
    """

    variant: str
    params: Params

    @property
    def key(self) -> str:
        """The name of the run's folder: the model's name and a hash of the run's settings.

        It does not depend on the study or on the variant's name, so studies can share a run.
        """
        model, train = self.params.model, self.params.train
        settings = model.model_dump(), train.model_dump(), self.params.supervision
        return f"{model.name}-{fingerprint(settings)[:8]}"


def read_study(path: Path) -> Study:
    """Read and validate the study file at `path`.

    Raises:
        InputError: If the file is missing or is not a valid study.
    """
    if not path.is_file():
        raise InputError(
            f"There is no study file at {path}. Give the path of one, such as studies/window.yaml."
        )
    study = Study.checked(load_yaml(path), path)
    if study.reference not in study.variants:
        raise InputError(
            f"{path}: the reference {study.reference!r} is not a variant of this study. "
            f"Use one of: {', '.join(study.variants)}."
        )
    return study


def plan_runs(
    study: Study, base_params: Params, path: Path, seed_count: int | None = None
) -> list[StudyRun]:
    """Return one run for each variant and seed of a study.

    Every variant's first seed comes before any variant's second seed, and so on. A study that is
    stopped early has then covered as many variants as it could.

    Args:
        study: The study.
        base_params: The settings of params.yaml, which the variants modify.
        path: The study file's path, for error messages.
        seed_count: How many of each variant's seeds to use, or None for all of them.

    Raises:
        InputError: If a variant's settings are invalid, or if two runs would be identical.
    """
    runs_by_key: dict[str, StudyRun] = {}
    seed_index_by_key: dict[str, int] = {}
    for name, variant in study.variants.items():
        location = f"{path}, variant {name}"
        if "seed" in variant.train:
            raise InputError(
                f"{location}: a variant cannot set train.seed, because the study sets the seed of "
                "each run. List it under seeds instead."
            )
        for seed_index, seed in enumerate((variant.seeds or study.seeds)[:seed_count]):
            run = StudyRun(name, _params_for_run(variant, seed, base_params, location))
            if run.key in runs_by_key:
                raise InputError(
                    f"{location}: seed {seed} repeats a run of {runs_by_key[run.key].variant}, "
                    "with exactly the same settings. Remove one of the two, or make them differ by "
                    "editing the study file or params.yaml."
                )
            runs_by_key[run.key] = run
            seed_index_by_key[run.key] = seed_index
    return sorted(runs_by_key.values(), key=lambda run: seed_index_by_key[run.key])


def _params_for_run(variant: Variant, seed: int, base_params: Params, location: str) -> Params:
    """Apply a variant and a seed to `base_params`. Error messages start with `location`."""
    values = base_params.model_dump()
    values["model"] = base_params.model.model_dump(
        include=SIZE_SETTINGS
    )  # but not the architecture
    if variant.preset:
        # `LOCAL_SETTINGS` describe this machine, which a preset must not replace.
        preset = preset_params(variant.preset).model_dump(exclude=LOCAL_SETTINGS)
        values["model"] = preset["model"]
        values["train"] |= preset["train"]
    values["model"] |= variant.model
    values["train"] |= variant.train | {"seed": seed}
    if values["train"]["start"]:
        raise InputError(
            f"{location}: train.start names a model to fine-tune, but a study trains from scratch. "
            "Set train.start to null, or compare fine-tuned models with `dvc exp run`."
        )
    for supervision in variant.without:
        if supervision == "teacher":
            values["teacher"]["model"] = None
            values["augment"]["near_misses"] = 0  # only the teacher can label them
        else:
            values["augment"][supervision] = 0
    # A setting that this variant's model ignores is an error if the variant sets it. If it was
    # only inherited, it goes back to its default.
    for (section, key), default in ineffective_changes(values, location).items():
        if key not in getattr(variant, section):
            values[section][key] = default
    return strict_params(values, location)
