"""The `nli` command. Each subcommand imports what it needs, so that `--help` is quick."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

import nli as package
from nli.cli import judge, use
from nli.cli.output import report_stdout_failures
from nli.core import program
from nli.errors import InputError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"rhd-nli {package.__version__}")
        raise typer.Exit


@app.callback()
def nli(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show it.")
    ] = False,
) -> None:
    """Natural language inference by comparing dependency triplets."""


for command in use.predict, use.explain, use.serve:
    app.command(rich_help_panel="Use a model")(command)
for command in judge.evaluate, judge.compare, judge.check, judge.faithfulness:
    app.command(rich_help_panel="Measure a model")(command)


@app.command()
def init(folder: Annotated[Path, typer.Argument(help="A new folder, or a workspace.")]) -> None:
    """Write a DVC workspace, or bring one up to date with the installed version."""
    from nli.pipeline.init import init_workspace

    init_workspace(folder)
    print(f"{folder} is ready. In it, run `dvc repro`; `nli preset` lists the settings to try.")


@app.command()
def preset(
    name: Annotated[str | None, typer.Argument(help="Leave out to list them.")] = None,
    own_data_too: Annotated[
        bool, typer.Option("--all", help="Replace your own corpus and vectors too.")
    ] = False,
) -> None:
    """List the presets, or write one's values into params.yaml."""
    from nli.pipeline.params import PARAMS, apply_preset, presets

    if name is None:
        for known, text in presets().items():
            print(f"{known:18} {text.splitlines()[0].removeprefix('# ')}")
    else:
        print("\n".join(apply_preset(name, PARAMS, own_data_too) or ["Nothing changed."]))
        print(f"{PARAMS} now holds the preset {name}. Run it with `dvc repro` or `dvc exp run`.")


@app.command()
def study(
    file: Annotated[Path, typer.Argument(help="Such as studies/window.yaml.")],
    jobs: Annotated[int, typer.Option(min=1, help="Runs at once, sharing cores and GPUs.")] = 1,
    seeds: Annotated[int | None, typer.Option(min=1, help="Use only this many seeds.")] = None,
) -> None:
    """Train and evaluate variants of params.yaml, and write a report that compares them."""
    from nli.pipeline.study.run import run_study

    folder = run_study(file, jobs, seeds)
    print(f"The report is {folder / 'report.html'}, and {folder / 'report.md'}.")


@app.command()
def bench(
    features: Annotated[Path, typer.Option(help="The embed stage's arrays.")] = Path(
        "data/features/training"
    ),
    preset: Annotated[
        str | None, typer.Option(help="Whose model to time.", show_default="snli, then bimpm")
    ] = None,
    turns: Annotated[int, typer.Option(min=1, help="Each is a batch, or 50 on a GPU.")] = 8,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Time training and inference against the papers' literal forms, on the prepared corpus."""
    from nli.pipeline.bench.report import print_report
    from nli.pipeline.bench.timing import benchmark
    from nli.pipeline.params import preset_params
    from nli.text.arrays import Features

    chosen = [preset_params(name) for name in ([preset] if preset else ["snli", "bimpm"])]
    if not (features / "features.json").is_file():
        raise InputError(f"{features} holds no prepared arrays. Make them with `dvc repro embed`.")
    arrays = Features.load(features)
    first, *rest = (benchmark(arrays, params.model, params.train, turns) for params in chosen)
    if as_json:
        print(json.dumps(first | {result["model"]: result for result in rest}, indent=2))
    else:
        for result in (first, *rest):
            print_report(result)


def main() -> None:
    program.start()
    report_stdout_failures()
    try:
        try:
            app()
        finally:
            sys.stdout.flush()  # Python would do so at exit, when it is too late to report failure.
    except BrokenPipeError:
        raise SystemExit(1) from None
    except InputError as error:  # typer has an exception hook of its own
        raise SystemExit(f"Error: {error}") from None
    finally:
        program.stop_if_asked()
