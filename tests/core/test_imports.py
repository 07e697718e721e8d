"""`nli.core` is cheap to import, and works on a system that lacks Linux's calls."""

import subprocess
import sys

SLOW_LIBRARIES = set(
    """torch spacy transformers pandas dvc huggingface_hub pooch rattler psutil filelock tqdm
    pyarrow""".split()
)
IMPORT_CORE = """
import importlib, pkgutil, sys, nli.core
for module in pkgutil.walk_packages(nli.core.__path__, "nli.core."):
    if module.name not in ("nli.core.device", "nli.core.tables"):
        importlib.import_module(module.name)
"""
REMOVE_LINUX_CALLS = """
import os, signal
for name in "fork", "sched_getaffinity":
    vars(os).pop(name, None)
del signal.SIGHUP, signal.pthread_sigmask
"""


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_importing_core_loads_no_slow_library():
    loaded = set(run_python(IMPORT_CORE + "print(*sys.modules)").stdout.split())
    assert "nli.core.hub.loading" in loaded and not loaded & SLOW_LIBRARIES


def test_core_works_without_fork_or_a_hang_up_signal():
    work = """
from nli.core import pool, processes, program
with program.running():
    print(list(pool.in_order(abs, enumerate([-1, -2]), processes.usable_cores() + 1)), flush=True)
    signal.raise_signal(signal.SIGTERM)
"""
    done = run_python(REMOVE_LINUX_CALLS + IMPORT_CORE + work)
    assert (done.stdout, done.stderr) == ("[(0, 1), (1, 2)]\n", "Interrupted.\n")


def test_a_program_names_a_missing_library_in_one_line():
    done = run_python("from nli.core import program; program.start(); import absent_library.part")
    assert done.returncode == 1 and done.stderr == (
        "Error: This needs the library absent_library, which is not installed. "
        "Install the full rhd-nli in place of rhd-nli-lite.\n"
    )
