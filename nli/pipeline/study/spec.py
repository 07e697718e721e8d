"""A study file: variants of the settings in params.yaml, and the seeds to train each with."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from nli.core.files import fingerprint
from nli.core.settings import Settings
from nli.errors import InputError
from nli.models.settings import SIZES
from nli.pipeline.params import LOCAL, Params, load_yaml, preset_params, strict_params, unread


class Variant(Settings):
    preset: str | None = None  # whose model and training replace those of params.yaml
    model: dict[str, Any] = Field(default_factory=dict)
    train: dict[str, Any] = Field(default_factory=dict)
    without: list[Literal["edits", "near_misses", "teacher"]] = Field(default_factory=list)
    seeds: list[int] | None = Field(default=None, min_length=1)
    published: float | None = Field(default=None, ge=0, le=100)


class Study(Settings):
    title: str
    reference: str
    seeds: list[int] = Field(min_length=1)
    published: str = "Figures after training on the full corpus."
    variants: dict[str, Variant] = Field(min_length=1)


@dataclass(frozen=True)
class Run:
    variant: str
    params: Params

    @property
    def key(self) -> str:
        """The same in every study that has this run."""
        model, train = self.params.model, self.params.train
        settings = model.model_dump(), train.model_dump(), self.params.supervision
        return f"{model.name}-{fingerprint(settings)[:8]}"


def read_study(path: Path) -> Study:
    if not path.is_file():
        raise InputError(f"There is no study file {path}. Name one, such as studies/window.yaml.")
    study = Study.checked(load_yaml(path), path)
    if study.reference not in study.variants:
        raise InputError(
            f"{path}: the reference {study.reference!r} is not a variant. "
            f"Use one of: {', '.join(study.variants)}."
        )
    return study


def plan(study: Study, base: Params, source: Path, seeds: int | None = None) -> list[Run]:
    """The runs on each variant's first `seeds` seeds, with all first seeds before any second."""
    runs: dict[str, tuple[int, Run]] = {}
    for name, variant in study.variants.items():
        place = f"{source}, variant {name}"
        if "seed" in variant.train:
            raise InputError(f"{place}: train.seed is set by the study. List it under seeds.")
        for turn, seed in enumerate((variant.seeds or study.seeds)[:seeds]):
            # A variant's name says what it is, so it never inherits an architecture.
            values = base.model_dump() | {"model": base.model.model_dump(include=SIZES)}
            if variant.preset:
                own = preset_params(variant.preset).model_dump(exclude=LOCAL)
                values |= {"model": own["model"], "train": values["train"] | own["train"]}
            values["model"] |= variant.model
            values["train"] |= variant.train | {"seed": seed}
            if values["train"]["start"]:
                raise InputError(
                    f"{place}: train.start is set, and a study trains from scratch. "
                    "Set it to null, or compare starts with `dvc exp run`."
                )
            for part in variant.without:
                if part == "teacher":  # without whom no near miss has a label
                    values["teacher"]["model"], part = None, "near_misses"
                values["augment"][part] = 0
            for (section, key), default in unread(values, place).items():
                if key not in getattr(variant, section):  # it was only inherited
                    values[section][key] = default
            run = Run(name, strict_params(values, place))
            if run.key in runs:
                raise InputError(
                    f"{place}: seed {seed} repeats a run of {runs[run.key][1].variant}. "
                    "Change or remove one, in the study or in params.yaml."
                )
            runs[run.key] = turn, run
    return [run for _, run in sorted(runs.values(), key=lambda entry: entry[0])]
