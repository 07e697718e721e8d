"""The process pool, with forked workers and with workers in new interpreters."""

import os
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from itertools import count, islice
from pathlib import Path

import psutil
import pytest

from nli.core.pool import in_new_interpreters, in_order
from nli.errors import InputError

PROJECT = Path(__file__).parents[2]
# A worker in a new interpreter imports its job, so the jobs stand in a module of their own.
JOBS = """
import os, signal, sys, threading, time
from pathlib import Path
from nli.errors import InputError

def make_job(name):
    return lambda expression: eval(expression, globals(), {"name": name})

def fail(error):
    raise error

def write_slowly(path):
    Path(f"{path}.begun").touch()
    time.sleep(1)
    Path(f"{path}.done").touch()
"""


@pytest.fixture
def jobs(tmp_path, monkeypatch):
    (tmp_path / "pool_jobs.py").write_text(JOBS)
    monkeypatch.syspath_prepend(tmp_path)
    yield __import__("pool_jobs")
    del sys.modules["pool_jobs"]


@pytest.fixture(params=["forked", "new interpreters"])
def evaluate(request, jobs):
    """A function that evaluates expressions in two workers, and yields (index, value) pairs."""

    def run(expressions):
        if request.param == "forked":
            return in_order(jobs.make_job("any"), enumerate(expressions), 2)
        factories = [partial(jobs.make_job, "any")] * 2
        return in_new_interpreters(factories, enumerate(expressions), "Lower it.")

    before = set(psutil.Process().children())
    yield run
    assert set(psutil.Process().children()) <= before


def test_results_keep_their_order_and_context(evaluate):
    expressions = ["time.sleep(0.3) or 0", *map(str, range(1, 20))]
    assert list(evaluate(expressions)) == [(index, index) for index in range(20)]


def test_payloads_and_results_may_be_larger_than_a_pipe(evaluate):
    text = "a" * 2_000_000
    assert [value for _, value in evaluate([repr(text)] * 5)] == [text] * 5


def test_an_endless_stream_is_read_only_a_little_ahead(evaluate):
    numbers = count()
    results = evaluate(map(str, numbers))
    assert len(list(islice(results, 10))) == 10
    results.close()
    assert next(numbers) <= 15


def test_one_item_starts_no_worker(evaluate):
    assert list(evaluate([])) == []
    assert list(evaluate(["os.getpid()"])) == [(0, os.getpid())]
    assert os.getpid() not in dict(evaluate(["os.getpid()"] * 2)).values()


def test_an_error_reaches_the_caller(evaluate):
    with pytest.raises(InputError, match=r"^Fix it\.$"):
        list(evaluate(["1", "fail(InputError('Fix it.'))"]))
    with pytest.raises(FileNotFoundError, match=r"(?s)In a worker process.*pool_jobs\.py"):
        list(evaluate(["1", "fail(FileNotFoundError())"]))
    with pytest.raises(RuntimeError, match="ValueError: <unlocked"):
        list(evaluate(["1", "fail(ValueError(threading.Lock()))"]))


def test_a_dead_worker_is_explained(evaluate):
    with pytest.raises(InputError, match=r"worker process died.*memory\. Lower"):
        list(evaluate(["1", "os.kill(os.getpid(), signal.SIGKILL)", *["2"] * 9]))


def test_threads_may_each_run_a_pool(evaluate):
    results = []
    threads = [
        threading.Thread(target=lambda: results.append(list(evaluate("012")))) for _ in range(3)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(60)
    assert results == [[(0, 0), (1, 1), (2, 2)]] * 3


def test_each_new_interpreter_has_its_own_job_and_no_torch(jobs):
    factories = [partial(jobs.make_job, name) for name in ("gpu 0", "gpu 1")]
    items = enumerate(["time.sleep(0.5) or (name, 'torch' in sys.modules)"] * 2)
    values = dict(in_new_interpreters(factories, items, "")).values()
    assert sorted(values) == [("gpu 0", False), ("gpu 1", False)]


def start_script(folder, body):
    """Start a script that has no `__main__` guard, in a process group of its own."""
    (folder / "script.py").write_text(
        "from functools import partial\n"
        "from pool_jobs import make_job\n"
        "from nli.core.pool import in_new_interpreters, in_order\n"
        "forked = lambda items: in_order(make_job(''), items, 2)\n"
        "new = lambda items: in_new_interpreters([partial(make_job, '')] * 2, items, '')\n" + body
    )
    return subprocess.Popen(
        [sys.executable, "script.py"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(PROJECT)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def test_an_unguarded_script_runs_once_even_after_torch_has_used_threads(jobs, tmp_path):
    body = """
import torch
print("started", flush=True)
torch.set_num_threads(2)
torch.ones(2_000_000).exp()
work = "(t := __import__('torch')).ones(2_000_000).exp().numel() * t.get_num_threads()"
for pool in forked, new:
    print(list(pool(enumerate([work] * 2))), flush=True)
"""
    expected = "started\n" + "[(0, 2000000), (1, 2000000)]\n" * 2
    with start_script(tmp_path, body) as script:
        try:
            assert script.communicate(timeout=180) == (expected, "")
        finally:
            script.kill()


def wait_until_both_have_begun(folder, script):
    while len(list(folder.glob("*.begun"))) < 2:
        assert script.poll() is None, script.stderr.read()
        time.sleep(0.02)


@pytest.mark.parametrize("pool", ["forked", "new"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_a_terminals_signal_lets_items_in_progress_finish(jobs, tmp_path, pool, number):
    body = "from nli.core import program; program.start()\n"
    body += f"list({pool}((k, f'write_slowly({{k}})') for k in range(50)))"
    with start_script(tmp_path, body) as script:
        wait_until_both_have_begun(tmp_path, script)
        os.killpg(script.pid, number)
        assert script.communicate(timeout=60) == ("", "Interrupted.\n")
    assert 2 <= len(list(tmp_path.glob("*.done"))) == len(list(tmp_path.glob("*.begun"))) < 50


@pytest.mark.parametrize("pool", ["forked", "new"])
def test_busy_workers_exit_when_their_parent_is_killed(jobs, tmp_path, pool):
    body = f"list({pool}((k, f'write_slowly({{k}}) or time.sleep(60)') for k in range(2)))"
    with start_script(tmp_path, body) as script:
        wait_until_both_have_begun(tmp_path, script)
        script.kill()
        # The workers hold the script's output pipes, which close only when they have exited too.
        assert script.communicate(timeout=20) == ("", "")
