"""Output that cannot be written gives one line, and other faults are not blamed on it."""

import os
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest

from nli.cli.output import writing
from nli.errors import InputError
from nli.formats.write import WRITERS

needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
PROGRAM = """
import sys
import pyarrow as pa
from nli.cli.app import app, main
from nli.cli.output import writing
from nli.formats.write import WRITERS

@app.command()
def rows(kind: str, count: int):
    with writing(None) as output:
        WRITERS[kind](output, [{"a": "text"}] * count, pa.schema({"a": pa.string()}))

main()
"""
COMMANDS = "--version", "--help", "rows jsonl 1", "rows csv 10000"


def run(command, **options):
    environment = os.environ | {"PYTHONUNBUFFERED": ""}
    words = [sys.executable, "-c", PROGRAM, *command.split()]
    done = subprocess.run(words, stderr=subprocess.PIPE, text=True, env=environment, **options)
    return done.returncode, done.stderr


def refusal(cause):
    return 1, f"Error: Standard output cannot be written ({cause}). Redirect it somewhere else.\n"


@needs_full_device
@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_standard_output_gives_one_line(command):
    with Path("/dev/full").open("w") as full:
        assert run(command, stdout=full) == refusal("No space left on device")


def test_a_closed_standard_output_gives_one_line():
    assert run("--version", preexec_fn=lambda: os.close(1)) == refusal("Bad file descriptor")


@pytest.mark.parametrize("command", ["--version", "rows csv 10000"])
def test_a_reader_that_has_gone_needs_no_message(command):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        assert run(command, stdout=pipe) == (1, "")


@needs_full_device
@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("count", [1, 10_000])
def test_a_full_output_file_is_named(kind, count):
    rows = [{"a": str(k)} for k in range(count)]
    with (
        pytest.raises(InputError, match=r"/dev/full cannot be written \(No space"),
        writing(Path("/dev/full")) as output,
    ):
        WRITERS[kind](output, rows, pa.schema({"a": pa.string()}))


def test_an_output_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Name another output"), writing(tmp_path / "file/a.csv"):
        pass


def test_another_files_fault_is_not_blamed_on_the_output(tmp_path):
    with pytest.raises(FileNotFoundError), writing(tmp_path / "a.csv"):
        (tmp_path / "missing").read_text()
    assert not list(tmp_path.iterdir())
