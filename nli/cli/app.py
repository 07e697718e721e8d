"""The `nli` command: the list of subcommands, and those that work on the training pipeline.

Each function's docstring is its help text, and each of its parameters is a command-line option.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

import nli as package
from nli.cli import measure, use, verify
from nli.cli.output import report_stdout_failures
from nli.core import program
from nli.core.optional import explaining_missing_library
from nli.errors import InputError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"rhd-nli {package.__version__}")
        raise typer.Exit


@app.callback()
def nli(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version and exit.")
    ] = False,
) -> None:
    """Say whether a hypothesis follows from a premise, contradicts it, or does neither."""


command: Callable[..., None]
for command in use.predict, use.explain, use.serve:
    app.command(rich_help_panel="Use a model")(command)
app.command(cls=verify.SeveralFilesCommand, rich_help_panel="Use a model")(verify.verify)
for command in measure.evaluate, measure.compare, measure.check, measure.faithfulness:
    app.command(rich_help_panel="Measure a model")(command)


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(help="A new folder, or an existing workspace.")],
) -> None:
    """Make a workspace, which is a folder with the training pipeline, or upgrade an older one."""
    from nli.pipeline.init import init_workspace

    init_workspace(folder)
    print(f"{folder} is ready. In it, run `dvc repro`; `nli preset` lists the settings to try.")


@app.command()
def preset(
    name: Annotated[
        str | None, typer.Argument(help="The preset to apply. Leave it out to list them all.")
    ] = None,
    own_data_too: Annotated[
        bool,
        typer.Option("--all", help="Also replace the settings for your own corpus and vectors."),
    ] = False,
) -> None:
    """Write a preset, which is a named group of settings, into params.yaml, or list them."""
    from nli.pipeline.params import PARAMS, apply_preset, presets

    if name is None:
        for known, text in presets().items():
            print(f"{known:18} {text.splitlines()[0].removeprefix('# ')}")
    else:
        print("\n".join(apply_preset(name, PARAMS, own_data_too) or ["Nothing changed."]))
        print(f"{PARAMS} now holds the preset {name}. Run it with `dvc repro` or `dvc exp run`.")


@app.command()
def study(
    file: Annotated[
        Path, typer.Argument(help="The study's description, such as studies/window.yaml.")
    ],
    jobs: Annotated[
        int, typer.Option(min=1, help="The number of runs at once. They share the cores and GPUs.")
    ] = 1,
    seeds: Annotated[
        int | None, typer.Option(min=1, help="Use only this many of the study's seeds.")
    ] = None,
) -> None:
    """Train and evaluate variants of params.yaml, and write a report that compares them."""
    from nli.pipeline.study.run import run_study

    folder = run_study(file, jobs, seeds)
    print(f"The report is {folder / 'report.html'}, and {folder / 'report.md'}.")


@app.command()
def bench(
    features: Annotated[
        Path, typer.Option(help="The folder of arrays that the embed stage wrote.")
    ] = Path("data/features/training"),
    preset: Annotated[
        str | None,
        typer.Option(help="The preset whose model is timed.", show_default="snli, then bimpm"),
    ] = None,
    turns: Annotated[
        int,
        typer.Option(min=1, help="The number of timed turns. A turn is one batch, or 50 on a GPU."),
    ] = 8,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Time training and inference against a direct implementation of the papers' equations."""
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
    """Run the command that `sys.argv` gives, and print an `InputError` as one line."""
    program.start()
    report_stdout_failures()
    try:
        try:
            with explaining_missing_library():
                app()
        finally:
            sys.stdout.flush()  # Python would do so at exit, when it is too late to report failure.
    except BrokenPipeError:
        raise SystemExit(1) from None
    except InputError as error:  # Typer replaces the exception hook that would do this.
        raise SystemExit(f"Error: {error}") from None
    finally:
        program.stop_if_asked()
