import signal
import subprocess
import sys

import pytest

PROGRAM = """
import signal, sys
from pathlib import Path
from nli.cli.app import app, main
from nli.core import program
from nli.core.files import replacing
from nli.core.progress import progress_bar
from nli.errors import InputError

door, fate, number, target = sys.argv[1:]

def interrupt(*_):
    signal.raise_signal(int(number))

def replaced(kind):
    try:
        interrupt()
    except BaseException:
        raise kind("The model is damaged.") from None

def dropped(then=None):
    type("Doomed", (), {"__del__": interrupt})()
    if then:
        progress_bar("Work").update()
        print("The work went on.")

@app.command()
def job():
    with replacing(Path(target)) as draft:
        draft.write_text("new")
        eval(fate)

sys.argv[1:] = ["job"]
main() if door == "command" else (program.start(), job())
"""
FATES = "interrupt()", "replaced(InputError)", "replaced(ValueError)", "dropped()", "dropped(True)"


@pytest.mark.parametrize("fate", FATES)
@pytest.mark.parametrize(
    ("door", "number"), [("command", signal.SIGINT), ("stage", signal.SIGTERM)]
)
def test_a_signal_ends_the_program_whatever_becomes_of_its_exception(door, number, fate, tmp_path):
    target = tmp_path / "answers"
    target.write_text("old")
    command = [sys.executable, "-c", PROGRAM, door, fate, str(int(number)), target]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.stdout, done.stderr, done.returncode) == ("", "Interrupted.\n", 128 + number)
    assert list(tmp_path.iterdir()) == [target] and target.read_text() == "old"
