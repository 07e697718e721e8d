"""Parse the texts that a store lacks, on all cores."""

import gc
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from itertools import cycle, islice
from multiprocessing.queues import SimpleQueue

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc

from nli.core.processes import Ranks, exit_with_parent, usable_cores
from nli.core.progress import progress_bar
from nli.errors import InputError
from nli.text.syntax.parsers import ParserModel
from nli.text.syntax.store import ParseStore
from nli.text.syntax.tree import Parser

CHARACTERS_IN_A_SHARD = 100_000
WORKER_MEMORY = {"spacy": 1.5e9, "stanza": 3e9}

# Each worker process has its own.
_parser: Parser | None = None
_gpu: int | None = None


def distinct_texts(splits: Iterable[pa.Table]) -> pa.Table:
    """Every premise and hypothesis once, as `text_id` and `text`, sorted by id."""
    texts = pa.concat_tables(
        pairs.select([f"{side}_id", side]).rename_columns(["text_id", "text"])
        for pairs in splits
        for side in ("premise", "hypothesis")
    )
    _, first = np.unique(texts["text_id"].to_numpy(), return_index=True)
    return texts.take(first)


def parse_missing(
    texts: pa.Table, model: ParserModel, store: ParseStore, workers: int | None = None
) -> int:
    """Add the texts that are not in the store to it, and return how many those were."""
    missing = texts.filter(~np.isin(texts["text_id"].to_numpy(), store.known_ids()))
    if not len(missing):
        return 0
    shards = _shards(missing)
    places = _places(model, workers)[: len(shards)]
    with progress_bar("Parsing", total=len(missing), unit=" texts") as bar:
        if len(shards) == 1:  # not worth a process
            _parse_shard(model.load(places[0]), store, shards[0])
        else:
            _in_workers(model, store, shards, places, bar.update)
    return len(missing)


def _in_workers(
    model: ParserModel,
    store: ParseStore,
    shards: list[pa.Table],
    places: list[int | None],
    report: Callable[[int], object],
) -> None:
    context = multiprocessing.get_context("spawn")
    # The first queue starts the process that tracks semaphores, which must outlive a hang-up.
    with _blocked(signal.SIGHUP):
        unclaimed = context.SimpleQueue()
    for gpu in places:
        unclaimed.put(gpu)
    pool = ProcessPoolExecutor(len(places), context, _start_worker, (os.getpid(), unclaimed))
    try:
        # The workers then finish their shards when Ctrl-C or a hang-up stops us.
        with _blocked(signal.SIGINT, signal.SIGHUP):
            jobs = [pool.submit(_work, model, store, shard) for shard in shards]
        for job in as_completed(jobs):
            report(job.result())
    except BrokenProcessPool:
        raise InputError(
            "A parser process died, most likely for lack of memory. "
            "Lower parser.workers and run again: the finished shards are kept."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _blocked(*signals: signal.Signals) -> Iterator[None]:
    """Processes that are started in the block never receive these signals."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signals)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _shards(texts: pa.Table) -> list[pa.Table]:
    """Equal amounts of text. Texts of like length go together, which parsers batch best."""
    lengths = pc.utf8_length(texts["text"]).to_numpy()
    order = np.argsort(-lengths, kind="stable")
    shard = lengths[order].cumsum() // CHARACTERS_IN_A_SHARD
    texts = texts.combine_chunks()
    return [texts.take(group) for group in np.split(order, np.flatnonzero(np.diff(shard)) + 1)]


def _places(model: ParserModel, workers: int | None) -> list[int | None]:
    """Each worker's GPU, or None for a core. The ranks on one machine divide both."""
    ranks, gpus = Ranks.current(), model.usable_gpus()
    if gpus:
        own = range(ranks.local_rank % gpus, gpus, ranks.local_world)
        return list(islice(cycle(own), workers or len(own)))
    fitting = int(psutil.virtual_memory().available / WORKER_MEMORY[model.name])
    return [None] * (workers or max(min(usable_cores(), fitting) // ranks.local_world, 1))


def _start_worker(parent: int, unclaimed: SimpleQueue) -> None:
    import torch

    global _gpu
    _gpu = unclaimed.get()
    torch.set_num_threads(1)
    exit_with_parent(parent)


def _work(model: ParserModel, store: ParseStore, texts: pa.Table) -> int:
    global _parser
    if _parser is None:
        gc.disable()  # a loaded model is millions of objects that the collector need never visit
        _parser = model.load(_gpu)
        gc.freeze()
        gc.enable()
    return _parse_shard(_parser, store, texts)


def _parse_shard(parser: Parser, store: ParseStore, texts: pa.Table) -> int:
    store.add(texts["text_id"].to_pylist(), parser.parse(texts["text"].to_pylist()))
    return len(texts)
