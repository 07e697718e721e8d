"""Parsing the texts that a `ParseStore` lacks, on all cores or GPUs.

The texts are divided into shards. A worker process parses one shard at a time and writes it to
the store itself, so an interrupted run keeps every finished shard.
"""

from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from itertools import cycle, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nli.core.pool import in_new_interpreters
from nli.core.processes import Ranks, usable_cores
from nli.core.progress import progress_bar
from nli.text.syntax.parsers import ParserModel
from nli.text.syntax.store import ParseStore

CHARACTERS_PER_SHARD = 100_000
BYTES_PER_WORKER = {"builtin": 0.2e9, "spacy": 1.5e9, "stanza": 3e9}  # by the parser's name
MEMORY_ADVICE = "Lower parser.workers and run again: the finished shards are kept."


def distinct_texts(splits: Iterable[pa.Table]) -> pa.Table:
    """Return every premise and hypothesis in `splits` once, sorted by id.

    The table has the columns `text_id` and `text`.
    """
    texts = pa.concat_tables(
        pairs.select([f"{side}_id", side]).rename_columns(["text_id", "text"])
        for pairs in splits
        for side in ("premise", "hypothesis")
    )
    _, first_rows = np.unique(texts["text_id"].to_numpy(), return_index=True)
    return texts.take(first_rows)


def parse_missing(
    texts: pa.Table, model: ParserModel, store: ParseStore, workers: int | None = None
) -> int:
    """Parse the texts that are not in the store, add them to it, and return their number.

    Args:
        texts: A table with the columns `text_id` and `text`, as `distinct_texts` returns.
        model: The parser, which each worker loads for itself.
        store: The store of this parser's parses.
        workers: The number of worker processes. By default there is one for each GPU that the
            parser can use, or else one for each core, as far as the free memory allows.
    """
    missing = texts.filter(~np.isin(texts["text_id"].to_numpy(), store.known_ids()))
    if not len(missing):
        return 0
    loaders = [partial(_load_shard_job, model, store, gpu) for gpu in _worker_gpus(model, workers)]
    items = ((len(shard), shard) for shard in _split_into_shards(missing))
    with (
        progress_bar("Parsing", total=len(missing), unit=" texts") as bar,
        closing(in_new_interpreters(loaders, items, MEMORY_ADVICE)) as finished_shards,
    ):
        for text_count, _ in finished_shards:
            bar.update(text_count)
    return len(missing)


def _split_into_shards(texts: pa.Table) -> list[pa.Table]:
    """Divide the texts into shards with about the same number of characters.

    Texts of similar length go into the same shard, because parsers batch those best.
    """
    lengths = pc.utf8_length(texts["text"]).to_numpy()
    longest_first = np.argsort(-lengths, kind="stable")
    shard_numbers = lengths[longest_first].cumsum() // CHARACTERS_PER_SHARD
    boundaries = np.flatnonzero(np.diff(shard_numbers)) + 1
    texts = texts.combine_chunks()
    return [texts.take(rows) for rows in np.split(longest_first, boundaries)]


def _worker_gpus(model: ParserModel, workers: int | None) -> list[int | None]:
    """Return one entry for each worker to start: its GPU's index, or None if it uses a core.

    Under torchrun, the ranks on one machine divide its GPUs or cores among them.
    """
    ranks, gpu_count = Ranks.current(), model.usable_gpus()
    if gpu_count:
        gpus_of_this_rank = range(ranks.local_rank % gpu_count, gpu_count, ranks.local_world_size)
        return list(islice(cycle(gpus_of_this_rank), workers or len(gpus_of_this_rank)))
    if not workers:
        import psutil

        fit_in_memory = int(psutil.virtual_memory().available / BYTES_PER_WORKER[model.name])
        workers = max(min(usable_cores(), fit_in_memory) // ranks.local_world_size, 1)
    return [None] * workers


def _load_shard_job(
    model: ParserModel, store: ParseStore, gpu: int | None
) -> Callable[[pa.Table], None]:
    """Load the parser, and return a function that parses a shard and adds it to the store."""
    parser = model.load(gpu)

    def parse_shard(shard: pa.Table) -> None:
        store.add(shard["text_id"].to_pylist(), parser.parse(shard["text"].to_pylist()))

    return parse_shard
