"""This process among others: its cores, its rank under torchrun, and its parent."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Self


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Ranks:
    """Where this process stands among those that torchrun started. Alone, it is rank 0 of 1."""

    rank: int = 0
    world: int = 1
    local_rank: int = 0
    local_world: int = 1

    @classmethod
    def current(cls) -> Self:
        if "TORCHELASTIC_RUN_ID" not in os.environ:
            return cls()
        names = ("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE")
        return cls(*(int(os.environ[name]) for name in names))

    def wait_for_all(self) -> None:
        if self.world > 1:
            from torch import distributed

            distributed.barrier()


@contextmanager
def process_group(backend: str = "gloo") -> Iterator[Ranks]:
    """Join the other ranks, if there are any."""
    ranks = Ranks.current()
    if ranks.world == 1:
        yield ranks
        return
    from torch import distributed

    exit_with_parent(os.getppid())
    distributed.init_process_group(backend, timeout=timedelta(hours=6))
    yield ranks
    distributed.destroy_process_group()


def exit_with_parent(parent: int) -> None:
    """A child that outlived a killed run would go on writing beside the resumed one."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
