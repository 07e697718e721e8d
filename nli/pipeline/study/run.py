"""The work of the command `nli study`: read a study file, train its runs, and write the report."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from nli.core.files import read_json
from nli.models.settings import SIZE_SETTINGS
from nli.pipeline.params import Params, read_params
from nli.pipeline.release import check_release
from nli.pipeline.study.matrix import run_folder, run_matrix, study_lock
from nli.pipeline.study.plots import draw_plots
from nli.pipeline.study.report import write_report
from nli.pipeline.study.results import VariantResults
from nli.pipeline.study.spec import Study, Variant, plan_runs, read_study
from nli.pipeline.study.tables import build_tables

REPORTS_FOLDER = Path("reports")


def run_study(path: Path, jobs: int, seeds: int | None) -> Path:
    """Train and evaluate those of a study's runs that are not done yet, and write its report.

    The current folder must be a workspace: a folder with the pipeline's dvc.yaml and params.yaml.

    Args:
        path: The study file.
        jobs: How many runs to train at once.
        seeds: How many of each variant's seeds to use, or None for all of them.

    Returns:
        The folder of the report, which is under reports/ and is named after the study file.
    """
    check_release()
    study, base_params = read_study(path), read_params()
    # Pinning fixes any pretrained encoder at the revision that this workspace first downloaded.
    runs = [
        replace(run, params=run.params.pinned())
        for run in plan_runs(study, base_params, path, seeds)
    ]
    results = {}
    for name in study.variants:
        variant_runs = [run for run in runs if run.variant == name]
        results[name] = VariantResults(
            seeds=[run.params.train.seed for run in variant_runs],
            folders=[run_folder(run) for run in variant_runs],
        )
    folder = REPORTS_FOLDER / (path.stem.strip(".") or "study")
    with study_lock():
        run_matrix(runs, jobs)
        method = _method_section(study, base_params, results)
        method["Command"] = _command_line(path, jobs, seeds)
        tables = build_tables(study, results, read_json(Path("metrics/translate.json")))
        write_report(folder, study.title, tables, draw_plots(results), method)
    return folder


def _command_line(path: Path, jobs: int, seeds: int | None) -> str:
    """Return the command that repeats this study."""
    command = f"nli study {path}"
    if jobs > 1:
        command += f" --jobs {jobs}"
    if seeds:
        command += f" --seeds {seeds}"
    return command


def _method_section(
    study: Study, params: Params, results: dict[str, VariantResults]
) -> dict[str, str]:
    """Describe the data, settings and hardware behind the figures, as text by heading."""
    method = {
        "Data": _describe_data(params),
        "Parser and vectors": f"{params.parser.name}; {params.vectors.source}",
    }
    if params.xnli.foreign:  # some languages other than English are scored
        method["Translator"] = params.xnli.translator
    if any(params.supervision.values()):  # training uses generated pairs or a teacher model
        method["Added to train"] = _list_values(params.supervision)
    method["Model"] = _list_values(params.model.model_dump(include=SIZE_SETTINGS))
    method["Training"] = _list_values(
        params.train.model_dump(exclude={"seed", "checkpoint_seconds"})
    )
    method["Variants"] = "; ".join(
        f"{name}: {_describe_changes(variant)}" for name, variant in study.variants.items()
    )
    machines = {
        machine for variant in results.values() for machine in variant.metric("timing", "hardware")
    }
    method["Hardware"] = "; ".join(sorted(machines))
    return method


def _describe_data(params: Params) -> str:
    """Name the corpus, and give the number of pairs in each of its splits."""
    if params.data.corpus == "sample":
        corpus = "The generated sample corpus, which is not a benchmark"
    elif params.data.corpus == "folder":
        corpus = f"The files in {params.data.folder}"
    else:
        corpus = params.data.corpus
    if params.data.limit:
        corpus += ", with only a sample of the training pairs"
    splits = read_json(Path("metrics/prepare.json"))
    sizes = {name: f"{split['pairs']:,}" for name, split in splits.items()}
    return f"{corpus}. Pairs: {_list_values(sizes)}."


def _describe_changes(variant: Variant) -> str:
    """List the settings in which `variant` differs from params.yaml."""
    changes = variant.model_dump(include={"preset", "without"}, exclude_defaults=True)
    return _list_values(changes | variant.model | variant.train) or "no change"


def _list_values(values: Mapping[str, object]) -> str:
    """Write named values on one line, as in "hidden 128, dropout 0.1"."""
    return ", ".join(f"{name} {value}" for name, value in values.items())
