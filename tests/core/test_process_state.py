"""What a command or a test changes in its process does not outlast it."""

import gc
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import torch

from nli.core import program


def process_state():
    return {
        "started": program.started,
        "handlers": [signal.getsignal(number) for number in program.STOP_SIGNALS],
        "hooks": (sys.excepthook, sys.unraisablehook),
        "environment": dict(os.environ),
        "collector": (gc.get_threshold(), gc.isenabled()),
        "threads": torch.get_num_threads(),
        "precision": torch.backends.mkldnn.matmul.fp32_precision,
    }


def test_running_restores_everything_even_after_a_signal(monkeypatch):
    monkeypatch.delenv("OMP_WAIT_POLICY", raising=False)
    before = process_state()
    with pytest.raises(SystemExit) as stop, program.running():
        torch.set_num_threads(before["threads"] + 1)
        torch.backends.mkldnn.matmul.fp32_precision = "bf16"
        during = process_state()
        with suppress(SystemExit):
            signal.raise_signal(signal.SIGTERM)
    assert stop.value.code == 128 + signal.SIGTERM
    assert [key for key in before if during[key] == before[key]] == []
    assert process_state() == before
    program.stop_if_asked()  # This would raise if the signal were remembered.


TWO_TESTS = """
import gc, os, signal
import pytest
from nli.core import program

def test_first_leaves_a_stopped_program():
    program.start()
    os.environ["LEFT_BEHIND"] = "1"
    with pytest.raises(SystemExit):
        signal.raise_signal(signal.SIGINT)

def test_second_finds_none_of_it():
    program.stop_if_asked()
    assert not program.started and "LEFT_BEHIND" not in os.environ
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert gc.get_threshold()[0] != 100_000
"""


def test_the_suites_fixture_keeps_one_tests_state_from_the_next(tmp_path):
    (tmp_path / "test_two.py").write_text(TWO_TESTS)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "tests.conftest", tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert "2 passed" in done.stdout, done.stdout + done.stderr
