"""Starting one training process for each local device, through torchrun."""

import os
import socket
import tempfile

from torch.distributed import run as torchrun
from torch.distributed.elastic.multiprocessing.api import SignalException
from torch.distributed.elastic.multiprocessing.errors import ChildFailedError

from nli.core.device import gpu_count
from nli.core.processes import usable_cores
from nli.errors import InputError


def check_devices(devices: int) -> None:
    gpus = gpu_count()
    available, kind = (gpus, "GPUs") if gpus else (usable_cores(), "cores and no GPU")
    if devices > available:
        raise InputError(
            f"train.devices is {devices}, and this machine has {available} {kind}. Lower it."
        )


def launch(module: str, devices: int) -> None:
    """Run `python -m module` once on each of `devices` GPUs or, with no GPU, shares of the CPU."""
    check_devices(devices)
    os.environ.setdefault("OMP_NUM_THREADS", str(max(usable_cores() // devices, 1)))
    # Local ranks talk over loopback, whatever the machine's name resolves to.
    loopback = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
    for library in ("GLOO", "NCCL"):
        os.environ.setdefault(f"{library}_SOCKET_IFNAME", loopback)
    options = "--rdzv-backend c10d --rdzv-endpoint 127.0.0.1:0 --local-addr 127.0.0.1"
    try:
        with tempfile.TemporaryDirectory() as logs:  # torchrun would leave its own behind
            own = f"--nproc-per-node={devices}", f"--log-dir={logs}"
            torchrun.main([*options.split(), *own, "-m", module])
    except SignalException as stop:
        raise SystemExit(128 + stop.sigval) from None
    except ChildFailedError:
        raise InputError(
            "A training process failed, for the reason above. Run again to resume."
        ) from None
