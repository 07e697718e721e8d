"""Starting one training process for each local GPU, or several on the CPU, with torchrun.

torchrun installs signal handlers and reads its settings from the environment. To leave the calling
process as it is, `launch` runs torchrun in a child process, which runs this module as a script.
"""

import os
import socket
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from nli.core.device import gpu_count
from nli.core.processes import exit_with_parent, usable_cores
from nli.errors import InputError

# The processes find each other through a free port on this machine.
RENDEZVOUS = "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"


def check_devices(devices: int) -> None:
    """Raise `InputError` if this machine has fewer than `devices` GPUs.

    On a machine with no GPU, its CPU cores are counted instead.
    """
    gpus = gpu_count()
    available, kind = (gpus, "GPUs") if gpus else (usable_cores(), "cores and no GPU")
    if devices > available:
        raise InputError(
            f"train.devices is {devices}, and this machine has {available} {kind}. "
            f"Set it to {available} or less."
        )


def launch(module: str, devices: int, folder: Path, environment: Mapping[str, str]) -> None:
    """Run `python -m module` in several processes under torchrun, and wait for all of them.

    The processes exit if the calling process is killed.

    Args:
        module: The name of the module to run.
        devices: The number of processes. Each uses one GPU or, if the machine has none, an equal
            part of the CPU's cores.
        folder: The current folder of the processes.
        environment: Variables to add to the environment that the processes inherit.

    Raises:
        InputError: If the machine has too few devices, or if one of the processes fails.
    """
    check_devices(devices)
    # The processes use the loopback interface, whatever address the machine's name resolves to.
    loopback = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
    defaults = {
        "OMP_NUM_THREADS": str(max(usable_cores() // devices, 1)),
        "GLOO_SOCKET_IFNAME": loopback,
        "NCCL_SOCKET_IFNAME": loopback,
    }
    variables = {**defaults, **os.environ, **environment}
    command = [sys.executable, "-m", __name__, str(os.getpid()), module, str(devices)]
    with subprocess.Popen(command, cwd=folder, env=variables) as torchrun:
        try:
            torchrun.wait()
        finally:
            torchrun.terminate()  # This has an effect only if the wait was interrupted.
            torchrun.wait()
    if torchrun.returncode != 0:
        raise InputError(
            "A training process failed or was stopped; its own message is above. "
            "Fix the cause and run the training again."
        )


def _run_torchrun(parent: int, module: str, devices: int) -> None:
    """Run torchrun in this process, until it finishes or the process with id `parent` ends."""
    from torch.distributed import run as torchrun
    from torch.distributed.elastic.multiprocessing.api import SignalException
    from torch.distributed.elastic.multiprocessing.errors import ChildFailedError

    exit_with_parent(parent)
    # Without --log-dir, torchrun would leave a log folder behind in the temporary folder.
    options = f"--nproc-per-node={devices}", f"--log-dir={os.devnull}"
    try:
        torchrun.main([*RENDEZVOUS, *options, "-m", module])
    except (SignalException, ChildFailedError):
        # A failed process has printed its own error, and torchrun's traceback would bury it.
        raise SystemExit(1) from None


if __name__ == "__main__":
    _run_torchrun(int(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
