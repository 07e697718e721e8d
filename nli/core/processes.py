"""Helpers for running several processes: counting cores, torchrun's ranks, and orphan cleanup."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Self


def usable_cores() -> int:
    """Return the number of CPU cores that this process is allowed to run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class Ranks:
    """The position of this process among the processes that torchrun started.

    The defaults describe a process that runs alone.

    Attributes:
        rank: The index of this process among those on all machines.
        world_size: The number of processes on all machines.
        local_rank: The index of this process among those on this machine.
        local_world_size: The number of processes on this machine.
    """

    rank: int = 0
    world_size: int = 1
    local_rank: int = 0
    local_world_size: int = 1

    @classmethod
    def current(cls) -> Self:
        """Return the ranks of this process, from the environment variables that torchrun sets."""
        if "TORCHELASTIC_RUN_ID" not in os.environ:
            return cls()
        names = ("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE")
        return cls(*(int(os.environ[name]) for name in names))

    def wait_for_all(self) -> None:
        """Wait until every rank has called this. Use it inside `process_group`."""
        if self.world_size > 1:
            from torch import distributed

            distributed.barrier()


@contextmanager
def process_group(backend: str = "gloo") -> Iterator[Ranks]:
    """Connect to torchrun's other processes for the block, if there are any, and yield the ranks.

    Args:
        backend: The backend of `torch.distributed`, such as "gloo" for CPUs or "nccl" for GPUs.
    """
    ranks = Ranks.current()
    if ranks.world_size == 1:
        yield ranks
        return
    from torch import distributed

    exit_with_parent(os.getppid())
    distributed.init_process_group(backend, timeout=timedelta(hours=6))
    yield ranks
    distributed.destroy_process_group()


def exit_with_parent(parent: int) -> None:
    """Make this process exit as soon as its parent, whose process id is `parent`, has died.

    Otherwise the child of a killed run would keep writing files while the run is being resumed.
    """

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
