"""The command `verify`. Its function's docstring is its help text."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal

from typer import Argument, Exit, Option
from typer.core import TyperCommand

from nli.cli import options
from nli.cli.options import ModelOptions, read_options
from nli.cli.output import FORMAT, TABLE_FORMATS, Output, check_output, output_format, writing
from nli.errors import InputError
from nli.inference.verify.settings import THRESHOLD

if TYPE_CHECKING:
    from nli.inference.source import PairSource
    from nli.inference.verify.result import Claim, Verification

FORMATS = TABLE_FORMATS | {".html": "html", ".txt": "text"}
FILE_OPTIONS = "--source", "-s", "--text", "-t"
MAX_CLAIMS_IN_A_PAGE = 1000
UNSUPPORTED_STATUS = 3  # An error exits with 1, and a mistyped command with 2.
USAGE = (
    "Give sources and a claim, as in `nli verify -s report.md -t summary.md`, or else one file of "
    "rows with the columns document and claim."
)


class SeveralFilesCommand(TyperCommand):
    """A command whose `FILE_OPTIONS` take several files, as a pattern like `docs/*.md` gives."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Repeat the option before each further file in `args`."""
        repeated: list[str] = []
        for word in args:
            follows_a_file = len(repeated) > 1 and repeated[-2] in FILE_OPTIONS
            repeated += [repeated[-2], word] if follows_a_file and word[:1] != "-" else [word]
        return super().parse_args(ctx, repeated)


def verify(
    file: Annotated[
        Path | None,
        Argument(help="A file of rows with the columns document and claim, in place of --source."),
    ] = None,
    source_files: Annotated[
        list[Path] | None,
        Option("--source", "-s", help="One or more text or Markdown files to check against."),
    ] = None,
    claim_texts: Annotated[
        list[str] | None, Option("--claim", "-c", help="The text to check. Can be repeated.")
    ] = None,
    text_files: Annotated[
        list[Path] | None,
        Option("--text", "-t", help="One or more files to check, or - for standard input."),
    ] = None,
    model_name: options.ModelName = None,
    output: Output = None,
    asked_format: Annotated[
        Literal["text", "html", "jsonl", "csv", "parquet"] | None, FORMAT
    ] = None,
    threshold: options.Threshold = THRESHOLD,
    strict: Annotated[
        bool,
        Option("--strict", help=f"Exit with {UNSUPPORTED_STATUS} if anything is unsupported."),
    ] = False,
    column: options.Column = None,
    label_map: options.LabelMap = None,
    encoding: options.Encoding = "utf-8",
    language: Annotated[
        str | None, Option(help="Give en if English text is mistaken for another language.")
    ] = None,
    downloads: options.Downloads = None,
    vectors: options.Vectors = None,
    workers: options.Workers = None,
    device: options.Device = None,
) -> None:
    """Check a summary or an answer against its sources, sentence by sentence."""
    from nli.core.progress import say
    from nli.inference.content import open_content
    from nli.inference.source import PairSource
    from nli.inference.verify.claims import checked_claims, claim_in
    from nli.inference.verify.verifier import Verifier, check_verifiable

    if source_files:
        is_complete = bool(claim_texts or text_files) and not file
    else:  # The rows are in a file, or come down a pipe.
        is_complete = not (claim_texts or text_files) and (bool(file) or not sys.stdin.isatty())
    if not is_complete:
        raise InputError(USAGE)
    on_terminal = output is None and sys.stdout.isatty()
    chosen_format = output_format(
        output, asked_format or ("text" if on_terminal else None), FORMATS
    )
    setup = ModelOptions(label_map, downloads, vectors, device, workers, language)
    model, reading = setup.open(model_name), read_options(column, encoding, language)
    check_verifiable(model, threshold)
    check_output(
        output, [*setup.input_files(file, model), *(source_files or ()), *(text_files or ())]
    )

    with ExitStack() as stack:
        rows = None
        claims: Iterable[Claim]
        if source_files:
            given = _given_claims(source_files, claim_texts or [], text_files or [], encoding)
            claims, count = checked_claims(given, model, language), len(given)
        else:
            content = stack.enter_context(open_content(file, advice=USAGE))
            rows = PairSource(content, model, reading, documents=True)
            claims, count = map(claim_in, rows.pairs()), rows.size
        if chosen_format == "html" and count > MAX_CLAIMS_IN_A_PAGE:
            raise InputError(
                f"A page holds {MAX_CLAIMS_IN_A_PAGE:,} claims, and there are {count:,}. "
                "Choose fewer, or end the output's name with .jsonl or .csv."
            )
        target = stack.enter_context(writing(output))
        verifier, labels = Verifier(setup.load(model), threshold), Counter[str]()
        results = _counted(verifier.verify(claims, None if on_terminal else count), labels)
        if chosen_format == "html":
            from nli.inference.verify.page import render_page

            target.write(render_page(results, model.name, threshold).encode())
        elif chosen_format == "text":
            from nli.inference.verify.terminal import render_text

            for claim, result in results:
                target.write(render_text(claim, result, for_terminal=not output).encode())
                target.flush()
        else:
            _write_rows(results, rows, target, chosen_format)
    if count > 1 or chosen_format != "text" or output:
        say(f"Supported: {labels['supported']:,}. Unsupported: {labels['unsupported']:,}.")
    if strict and labels["unsupported"]:
        raise Exit(UNSUPPORTED_STATUS)


def _given_claims(
    source_files: list[Path], claim_texts: list[str], text_files: list[Path], encoding: str
) -> list[tuple[dict[str, str], str, str]]:
    """Return each claim's sources by name, its text, and its place."""
    from nli.corpus.settings import DataSettings
    from nli.inference.verify.claims import read_text

    DataSettings.checked({"encoding": encoding}, "The options")
    sources = {str(file): read_text(file, encoding) for file in dict.fromkeys(source_files)}
    for name, text in sources.items():
        if not text.strip():
            raise InputError(f"{name} is empty. Fill it in, or leave it out.")
    for file in text_files:
        if file.is_file() and any(each.is_file() and file.samefile(each) for each in source_files):
            raise InputError(f"{file} is among its own sources. Leave it out of --source.")
    given = [
        (sources, text, f"Claim {number}" if len(claim_texts) > 1 else "The claim")
        for number, text in enumerate(claim_texts, 1)
    ]
    names = {file: "Standard input" if str(file) == "-" else str(file) for file in text_files}
    return given + [(sources, read_text(file, encoding), name) for file, name in names.items()]


def _counted(
    results: Iterable[tuple["Claim", "Verification"]], labels: Counter[str]
) -> Iterator[tuple["Claim", "Verification"]]:
    for claim, result in results:
        labels[result.label] += 1
        yield claim, result


def _write_rows(
    results: Iterable[tuple["Claim", "Verification"]],
    rows: "PairSource | None",
    target: BinaryIO,
    chosen_format: str,
) -> None:
    """Write each verification after the columns of its row, or else after its claim."""
    from nli.formats.write import WRITERS, ColumnType
    from nli.inference.labelled_file import write_answers

    added: dict[str, ColumnType] = {"label": "string", "support": "float64", "sentences": "string"}
    if rows:
        answers = zip(rows.pairs(), (asdict(result) for _, result in results), strict=True)
        write_answers(rows, answers, added, target, chosen_format)
        return
    written = (
        {"name": claim.place, "claim": claim.text, **asdict(result)} for claim, result in results
    )
    WRITERS[chosen_format](target, written, {"name": "string", "claim": "string", **added})
