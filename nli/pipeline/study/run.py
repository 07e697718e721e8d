"""`nli study`: from a study file to its report."""

from dataclasses import replace
from pathlib import Path

from nli.core.files import read_json
from nli.models.settings import SIZES
from nli.pipeline.params import Params, read_params
from nli.pipeline.release import check_release
from nli.pipeline.study.matrix import only_study, run_folder, run_matrix
from nli.pipeline.study.plots import draw_plots
from nli.pipeline.study.report import write_report
from nli.pipeline.study.results import Results
from nli.pipeline.study.spec import Study, plan, read_study
from nli.pipeline.study.tables import build_tables

REPORTS = Path("reports")


def run_study(path: Path, jobs: int, seeds: int | None) -> Path:
    """Train and evaluate what is missing, and return the folder of the report."""
    check_release()
    study, base = read_study(path), read_params()
    runs = [replace(x, params=x.params.pinned()) for x in plan(study, base, path, seeds)]
    results = {}
    for name in study.variants:
        own = [run for run in runs if run.variant == name]
        results[name] = Results([run.params.train.seed for run in own], list(map(run_folder, own)))
    command = (
        f"nli study {path}" + f" --jobs {jobs}" * (jobs > 1) + f" --seeds {seeds}" * bool(seeds)
    )
    folder = REPORTS / (path.stem.strip(".") or "study")
    with only_study():
        run_matrix(runs, jobs)
        method = _method(study, base, results) | {"Command": command}
        tables = build_tables(study, results, read_json(Path("metrics/translate.json")))
        write_report(folder, study.title, tables, draw_plots(results), method)
    return folder


def _method(study: Study, base: Params, results: dict[str, Results]) -> dict[str, str]:
    def listed(values: dict[str, object]) -> str:
        return ", ".join(f"{key} {value}" for key, value in values.items())

    corpus = {
        "sample": "The generated sample, which is no benchmark",
        "folder": f"The files in {base.data.folder}",
    }.get(base.data.corpus, base.data.corpus)
    if base.data.limit:
        corpus += ", with only a sample of the training pairs"
    pairs = {k: f"{v['pairs']:,}" for k, v in read_json(Path("metrics/prepare.json")).items()}
    machines = {
        machine for each in results.values() for machine in each.metric("timing", "hardware")
    }
    changes = {
        name: listed(
            v.model_dump(include={"preset", "without"}, exclude_defaults=True) | v.model | v.train
        )
        for name, v in study.variants.items()
    }
    return {
        "Data": f"{corpus}. Pairs: {listed(dict(pairs))}.",
        "Parser and vectors": f"{base.parser.name}; {base.vectors.source}",
        **({"Translator": base.xnli.translator} if base.xnli.foreign else {}),
        **({"Added to train": listed(base.supervision)} if any(base.supervision.values()) else {}),
        "Model": listed(base.model.model_dump(include=SIZES)),
        "Training": listed(base.train.model_dump(exclude={"seed", "checkpoint_seconds"})),
        "Variants": "; ".join(f"{name}: {text or 'no change'}" for name, text in changes.items()),
        "Hardware": "; ".join(sorted(machines)),
    }
