"""A signal stops a command or a stage cleanly, and leaves its output file as it was."""

import os
import signal
import subprocess
import sys

import pytest

# This program evaluates `scenario` while it is replacing the file `target`. Each scenario sends
# the program the signal `number` at a different awkward moment.
PROGRAM = """
import os, signal, sys, time
from pathlib import Path
from nli.cli.app import app, main
from nli.core import program
from nli.core.files import replacing
from nli.core.progress import progress_bar
from nli.errors import InputError

entry_point, scenario, number, target = sys.argv[1:]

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

def twice():
    try:
        interrupt()
    finally:
        interrupt()

def interrupt_at(event):
    # Interrupt a second draft as soon as its folder is made, or as it is about to be removed.
    def watch(frame, kind, function):
        if (kind, getattr(function, "__name__", "")) == event:
            sys.setprofile(None)
            interrupt()

    sys.setprofile(watch)
    with replacing(Path(target).with_name("other")) as draft:
        raise InputError("The draft is given up.")

def in_workers():
    from nli.core.pool import in_order

    def work(part):
        if part == 7:
            time.sleep(0.3)  # Both workers have started by now.
            os.killpg(0, int(number))

    list(in_order(work, enumerate(range(8)), 2))

def while_serving():
    import asyncio, fastapi, uvicorn

    class Server(uvicorn.Server):
        async def main_loop(self):
            asyncio.get_running_loop().call_soon(interrupt)
            await super().main_loop()

    Server(uvicorn.Config(fastapi.FastAPI(), "127.0.0.1", 0, log_level="warning")).run()

@app.command()
def job():
    with replacing(Path(target)) as draft:
        draft.write_text("new")
        eval(scenario)

sys.argv[1:] = ["job"]
main() if entry_point == "command" else (program.start(), job())
"""
SCENARIOS = (
    "interrupt()",
    "replaced(InputError)",
    "replaced(ValueError)",
    "dropped()",
    "dropped(True)",
)


def run(entry_point, scenario, number, folder, prefix=(), stderr=subprocess.PIPE):
    """Return the program's stdout, stderr and exit status, and its target's content.

    This also checks that no draft file is left behind.
    """
    target = folder / "answers"
    target.write_text("old")
    done = subprocess.run(
        [*prefix, sys.executable, "-c", PROGRAM, entry_point, scenario, str(int(number)), target],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
        start_new_session=True,  # A signal to its process group then reaches nothing else.
    )
    assert list(folder.iterdir()) == [target]
    return done.stdout, done.stderr, done.returncode, target.read_text()


@pytest.mark.parametrize("scenario", SCENARIOS)
@pytest.mark.parametrize(
    ("entry_point", "number"),
    [("command", signal.SIGINT), ("stage", signal.SIGTERM), ("stage", signal.SIGHUP)],
)
def test_a_signal_ends_the_program_even_if_its_exception_is_lost(
    entry_point, number, scenario, tmp_path
):
    assert run(entry_point, scenario, number, tmp_path) == (
        "",
        "Interrupted.\n",
        128 + number,
        "old",
    )


@pytest.mark.parametrize(
    "scenario",
    [
        "twice()",
        "in_workers()",
        "while_serving()",
        "interrupt_at(('c_return', 'mkdir'))",
        "interrupt_at(('c_call', 'rmdir'))",
    ],
)
def test_a_hang_up_leaves_nothing_behind(scenario, tmp_path):
    assert run("command", scenario, signal.SIGHUP, tmp_path) == ("", "Interrupted.\n", 129, "old")


def test_a_hang_up_needs_no_terminal(tmp_path):
    emulator, terminal = os.openpty()
    os.close(emulator)
    with os.fdopen(terminal, "w") as gone:
        done = run("command", "interrupt()", signal.SIGHUP, tmp_path, stderr=gone)
    assert done == ("", None, 129, "old")


def test_nohup_keeps_a_command_running(tmp_path):
    assert run("command", "interrupt()", signal.SIGHUP, tmp_path, ["nohup"]) == ("", "", 0, "new")


def test_a_program_that_has_imported_triton_exits_quietly():
    """torch's builds for CUDA import Triton during training, even on a CPU."""
    pytest.importorskip("triton")
    code = "from nli.core import program; program.start(); import triton"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stderr == b""
