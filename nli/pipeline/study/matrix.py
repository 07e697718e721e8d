"""Running a study as a DVC matrix over the workspace's own train and evaluate stages.

The matrix is a DVC project of its own, inside the workspace and outside git, so a study changes no
tracked file and adds no columns to `dvc exp show`. Each run has a folder there, and
DVC decides which runs are out of date.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from filelock import FileLock, Timeout

from nli.core.device import gpu_count
from nli.core.files import write_text
from nli.core.processes import usable_cores
from nli.errors import InputError
from nli.pipeline.params import PARAMS, load_yaml
from nli.pipeline.release import INSTALLED, PACKAGE, TEMPLATE, code_hashes
from nli.pipeline.study.spec import Run

ROOT = Path("data/studies")
STAGES = ("train", "evaluate")
CONFIG = "[core]\n    no_scm = true\n    analytics = false\n    check_update = false\n"


def run_folder(run: Run) -> Path:
    return ROOT / "runs" / run.key


@contextmanager
def only_study() -> Iterator[None]:
    try:
        lock = FileLock(ROOT / "study.lock").acquire(blocking=False)
    except Timeout:
        raise InputError("Another study is running in this workspace. Wait for it.") from None
    with lock:
        yield


def run_matrix(runs: Sequence[Run], jobs: int) -> None:
    """Bring the data up to date, then every run, `jobs` at a time."""
    slots: SimpleQueue[dict[str, str]] = SimpleQueue()
    for share in _shares(jobs, max(run.params.train.devices for run in runs)):
        slots.put(share)
    if _dvc("repro", "embed", "tag"):
        raise InputError("The data could not be prepared, for the reason above.")
    _write_matrix(runs)

    def execute(run: Run) -> bool:
        name, log = f"{run.variant}, seed {run.params.train.seed}", run_folder(run) / "log.txt"
        slot = slots.get()
        print(f"Starting {name}, in {run_folder(run)}", flush=True)
        with log.open("a") if jobs > 1 else nullcontext() as output:
            target = f"{STAGES[-1]}@{run.key}"
            failed = _dvc("--wait-for-lock", "repro", target, cwd=ROOT, output=output, **slot)
        slots.put(slot)
        print(f"{'Failed' if failed else 'Finished'}: {name}", flush=True)
        return bool(failed)

    pool = ThreadPoolExecutor(jobs)
    try:
        failures = sum(pool.map(execute, runs))
    finally:
        pool.shutdown(cancel_futures=True)  # after Ctrl-C, start no more
    if failures:
        where = "in log.txt in their folders" if jobs > 1 else "above"
        raise InputError(
            f"{failures} of {len(runs)} runs failed, for the reasons {where}. "
            "Run the study again: finished runs are kept, and the others resume."
        )


def _shares(jobs: int, devices: int) -> list[dict[str, str]]:
    """For each job, the environment that gives it its share of the cores and GPUs."""
    if jobs == 1:
        return [{}]
    shares = [{"OMP_NUM_THREADS": str(max(usable_cores() // jobs // devices, 1))}] * jobs
    if count := gpu_count():
        gpus = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(count)))).split(",")
        for job in range(jobs):
            own = (gpus[(job * devices + k) % count] for k in range(min(devices, count)))
            shares[job] = shares[job] | {"CUDA_VISIBLE_DEVICES": ",".join(own)}
    return shares


def _dvc(*arguments: str, cwd: Path | None = None, output: Any = None, **variables: str) -> int:
    """Stages call `python`, which must be this one even if its environment is not active."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path} | variables
    if cwd:
        environment |= dict.fromkeys(["DVC_ROOT", "NLI_PREPARED"], str(Path.cwd()))
        if PACKAGE.parent == TEMPLATE:  # a clone, which need not be installed
            environment["PYTHONPATH"] = str(TEMPLATE)
    command = [sys.executable, "-m", "dvc", *arguments]
    return subprocess.call(command, cwd=cwd, env=environment, stdout=output, stderr=output)


def _write_matrix(runs: Sequence[Run]) -> None:
    """A run reads the workspace's prepared data, and its code is the installed package."""
    pipeline = load_yaml(Path("dvc.yaml"))["stages"]
    own = {out for name in STAGES for out in pipeline[name]["outs"] if isinstance(out, str)}
    each = {"matrix": {"run": [run.key for run in runs]}, "wdir": "runs/${item.run}"}
    stages = {name: each | pipeline[name] for name in STAGES}
    for stage in stages.values():
        up = {dep: "../../" * (1 if dep.startswith("$") else 2) for dep in stage["deps"]}
        stage["deps"] = [dep if dep in own else up[dep] + dep for dep in up]
    matrix = json.dumps({"vars": [INSTALLED], "stages": stages}, indent=2)  # JSON is YAML
    files = {"dvc.yaml": matrix, ".dvc/config": CONFIG, ".dvcignore": ".partial-*\n"}
    for name, text in [*files.items(), *code_hashes().items()]:
        write_text(ROOT / str(name), text)
    for run in runs:
        write_text(run_folder(run) / PARAMS, run.params.model_dump_json(indent=2))
