"""Execute a study's training runs through DVC.

The workspace is the current folder, with its dvc.yaml and params.yaml. Its `train` and `evaluate`
stages are copied into a second DVC project, under data/studies/, as matrix stages: DVC's way to
repeat a stage for each item of a list. Every run has its own folder there, and DVC decides which
runs are out of date.

That project is outside git, so a study changes no tracked file and adds no columns to
`dvc exp show`.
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
from typing import IO, Any

from filelock import FileLock, Timeout

from nli.core.device import gpu_count
from nli.core.files import write_text
from nli.core.processes import usable_cores
from nli.errors import InputError
from nli.pipeline.params import PARAMS, load_yaml
from nli.pipeline.release import INSTALLED_VARS, import_path_environment, write_release_folder
from nli.pipeline.study.spec import StudyRun

STUDIES_FOLDER = Path("data/studies")
PER_RUN_STAGES = ("train", "evaluate")  # the stages before these are shared by all runs
DVC_CONFIG = "[core]\n    no_scm = true\n    analytics = false\n    check_update = false\n"


def run_folder(run: StudyRun) -> Path:
    """Return the folder that holds the settings, model, metrics and predictions of `run`."""
    return STUDIES_FOLDER / "runs" / run.key


@contextmanager
def study_lock() -> Iterator[None]:
    """Hold the lock that lets only one study run in a workspace at a time.

    Raises:
        InputError: If another process holds the lock.
    """
    try:
        lock = FileLock(STUDIES_FOLDER / "study.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(
            "Another study is running in this workspace, and only one can run at a time. "
            "Wait for it to finish, then run this command again."
        ) from None
    with lock:
        yield


def run_matrix(runs: Sequence[StudyRun], jobs: int) -> None:
    """Prepare the workspace's data, then train and evaluate every run that is out of date.

    Args:
        runs: The runs, in the order in which to start them.
        jobs: How many to execute at once. With more than one, each run writes its output to
            log.txt in its folder, and not to the terminal.

    Raises:
        InputError: If the data could not be prepared, or if any run failed. One run's failure
            does not stop the others.
    """
    # A run takes one job's allotment of cores and GPUs from the queue, and returns it at the end.
    free_allotments: SimpleQueue[dict[str, str]] = SimpleQueue()
    for allotment in _divide_hardware(jobs, max(run.params.train.devices for run in runs)):
        free_allotments.put(allotment)
    if not _run_dvc("repro", "embed", "tag"):  # the last of the stages that all runs share
        raise InputError(
            "The data could not be prepared. Fix the error that is printed above, "
            "then run the study again."
        )
    _write_dvc_project(runs)

    def execute(run: StudyRun) -> bool:
        name = f"{run.variant}, seed {run.params.train.seed}"
        allotment = free_allotments.get()
        print(f"Starting {name}, in {run_folder(run)}", flush=True)
        with (run_folder(run) / "log.txt").open("a") if jobs > 1 else nullcontext() as log:
            target = f"{PER_RUN_STAGES[-1]}@{run.key}"  # DVC runs the stages before it too
            variables = allotment | _workspace_variables()
            succeeded = _run_dvc(
                "--wait-for-lock", "repro", target, cwd=STUDIES_FOLDER, log=log, variables=variables
            )
        free_allotments.put(allotment)
        print(f"{'Finished' if succeeded else 'Failed'}: {name}", flush=True)
        return succeeded

    executor = ThreadPoolExecutor(jobs)
    try:
        failure_count = sum(not succeeded for succeeded in executor.map(execute, runs))
    finally:
        executor.shutdown(cancel_futures=True)  # after Ctrl-C, start no more runs
    if failure_count:
        where = "in log.txt in each run's folder" if jobs > 1 else "printed above"
        raise InputError(
            f"{failure_count} of {len(runs)} runs failed. The errors are {where}. "
            "Run the study again: finished runs are kept, and the others resume."
        )


def _divide_hardware(jobs: int, devices_per_run: int) -> list[dict[str, str]]:
    """Return, for each job, the environment variables that limit it to some cores and GPUs.

    If there are too few GPUs for every job to have its own, jobs share them.
    """
    if jobs == 1:
        return [{}]
    threads = max(usable_cores() // jobs // devices_per_run, 1)
    allotments = [{"OMP_NUM_THREADS": str(threads)} for _ in range(jobs)]
    if gpu_total := gpu_count():
        all_gpus = ",".join(map(str, range(gpu_total)))
        gpu_ids = os.environ.get("CUDA_VISIBLE_DEVICES", all_gpus).split(",")
        for job, allotment in enumerate(allotments):
            first = job * devices_per_run
            indices = range(first, first + min(devices_per_run, gpu_total))
            job_gpus = [gpu_ids[index % gpu_total] for index in indices]
            allotment["CUDA_VISIBLE_DEVICES"] = ",".join(job_gpus)
    return allotments


def _workspace_variables() -> dict[str, str]:
    """Return the environment variables by which a stage in a run's folder finds the workspace."""
    workspace = str(Path.cwd())
    # A stage reads prepared data under NLI_PREPARED, and keeps its checkpoints under DVC_ROOT.
    return {"NLI_PREPARED": workspace, "DVC_ROOT": workspace} | import_path_environment()


def _run_dvc(
    *arguments: str,
    cwd: Path | None = None,
    log: IO[Any] | None = None,
    variables: dict[str, str] | None = None,
) -> bool:
    """Run a DVC command, and return whether it succeeded.

    Args:
        *arguments: The command line, after `dvc`.
        cwd: The folder to run it in. By default it is the workspace.
        log: The file to write its output to. By default it goes to the terminal.
        variables: Environment variables to add.
    """
    # Stages call `python`. That must be this interpreter, even if its environment is not activated.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path} | (variables or {})
    command = [sys.executable, "-m", "dvc", *arguments]
    return subprocess.call(command, cwd=cwd, env=environment, stdout=log, stderr=log) == 0


def _write_dvc_project(runs: Sequence[StudyRun]) -> None:
    """Write the study's dvc.yaml and DVC configuration, and a params.yaml for each run."""
    # The runs use the installed package.
    # `INSTALLED_VARS` points their code dependencies at files that
    # hold hashes of its source, so that DVC repeats a run when the code changes.
    pipeline = {"vars": [INSTALLED_VARS], "stages": _matrix_stages(runs)}
    write_text(STUDIES_FOLDER / "dvc.yaml", json.dumps(pipeline, indent=2))  # JSON is valid YAML
    write_text(STUDIES_FOLDER / ".dvc/config", DVC_CONFIG)
    write_text(STUDIES_FOLDER / ".dvcignore", ".partial-*\n")  # files that are still being written
    write_release_folder(STUDIES_FOLDER)
    for run in runs:
        write_text(run_folder(run) / PARAMS, run.params.model_dump_json(indent=2))


def _matrix_stages(runs: Sequence[StudyRun]) -> dict[str, Any]:
    """Return the workspace's per-run stages, changed to run once in each run's folder."""
    workspace_stages = load_yaml(Path("dvc.yaml"))["stages"]
    run_outputs = {
        output
        for name in PER_RUN_STAGES
        for output in workspace_stages[name]["outs"]
        if isinstance(output, str)
    }

    def seen_from_run_folder(dependency: str) -> str:
        if dependency in run_outputs:  # such as the model, which is in the run's own folder
            return dependency
        if dependency.startswith("$"):  # code, as in "${nli}/core", whose hash is in data/studies/
            return f"../../{dependency}"
        return f"../../../../{dependency}"  # prepared data, which is in the workspace

    repetition = {"matrix": {"run": [run.key for run in runs]}, "wdir": "runs/${item.run}"}
    stages = {}
    for name in PER_RUN_STAGES:
        stage = workspace_stages[name]
        dependencies = [seen_from_run_folder(dependency) for dependency in stage["deps"]]
        stages[name] = repetition | stage | {"deps": dependencies}
    return stages
