"""Helpers that run the pipeline's stages in a temporary folder, and measure time and memory."""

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
    """Prepare the folder `root` for running stages on the files in the folder `corpus`.

    This writes default settings, and runs the download and translate stages, whose outputs the
    later stages read.
    """
    write_json(
        root / "params.yaml", {"data": {"corpus": "folder", "folder": str(corpus.absolute())}}
    )
    for stage in ("download", "translate"):
        run_stage(root, stage)


def start_stage(root: Path, stage: str) -> psutil.Popen:
    """Start the command for `stage` in the folder `root`, and return its process."""
    environment = os.environ | {"PYTHONPATH": str(PROJECT), "DVC_ROOT": str(root)}
    command = [sys.executable, "-m", f"stages.{stage}"]
    return psutil.Popen(command, cwd=root, env=environment, stdout=subprocess.DEVNULL)


def run_stage(root: Path, stage: str) -> tuple[float, float]:
    """Run `stage` in the folder `root`, and exit if it fails.

    Returns:
        The seconds that it took, and the peak resident gigabytes of all its processes together.
    """
    start = time.perf_counter()
    process = start_stage(root, stage)
    peak_bytes = 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak_bytes = max(peak_bytes, sum(member.memory_info().rss for member in family))
        time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"The stage {stage} failed.")
    return time.perf_counter() - start, peak_bytes / 1e9


def own_peak() -> float:
    """Return the peak resident memory of this process, in gigabytes."""
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e9
