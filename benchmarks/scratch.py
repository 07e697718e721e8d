"""Running and measuring the pipeline's stages in a scratch folder."""

import os
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from nli.core.files import write_json

PROJECT = Path(__file__).parents[1]


def set_up(root: Path, corpus: Path) -> None:
    """Default settings on the files in `corpus`, with the downloads done."""
    write_json(
        root / "params.yaml", {"data": {"corpus": "folder", "folder": str(corpus.absolute())}}
    )
    for stage in ("download", "translate"):
        run_stage(root, stage)


def start_stage(root: Path, stage: str) -> psutil.Popen:
    environment = os.environ | {"PYTHONPATH": str(PROJECT), "DVC_ROOT": str(root)}
    command = [sys.executable, "-m", f"stages.{stage}"]
    return psutil.Popen(command, cwd=root, env=environment, stdout=subprocess.DEVNULL)


def run_stage(root: Path, stage: str) -> tuple[float, float]:
    """Its seconds, and the peak resident gigabytes of all its processes together."""
    start, process, peak = time.perf_counter(), start_stage(root, stage), 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(True)]))
        time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"The stage {stage} failed.")
    return time.perf_counter() - start, peak / 1e9


def own_peak() -> float:
    """The peak resident gigabytes of this process."""
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
