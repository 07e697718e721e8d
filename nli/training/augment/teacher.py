"""A Hugging Face NLI classifier's answers, each worked out once and kept on disk."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from nli.core.files import fingerprint
from nli.core.hub.download import local_files
from nli.core.progress import progress_bar, say
from nli.corpus.labels import fold
from nli.corpus.pairs import IDS, has_labels
from nli.store.classifier import Classifier

PAIRS_AT_ONCE = 20_000  # are sorted by length together
# Raise this when a classifier's inputs change, so that answers to the old inputs are not reused.
INPUTS_VERSION = 2


def answers(teacher: Classifier, pairs: pa.Table, folder: Path) -> np.ndarray:
    """[pairs, labels] probabilities. A pair too long for it gets zeros, and is not cut.

    The logits are stored in the teacher's own order, so they stay right under any label map.
    """
    folder.mkdir(parents=True, exist_ok=True)
    identity = fingerprint(teacher.name, local_files(teacher.name), INPUTS_VERSION)
    path = folder / f"{identity}.sqlite"
    keys = list(zip(*(pairs[column].to_pylist() for column in IDS), strict=True))
    with closing(sqlite3.connect(path, timeout=600)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS done (p, h, logits, PRIMARY KEY (p, h))")
        done = {(p, h): logits for p, h, logits in store.execute("SELECT * FROM done")}
        missing = list({key: k for k, key in enumerate(keys) if key not in done}.values())
        with progress_bar("Teaching", total=len(missing), unit=" pairs") as bar:
            for rows, found in _label(teacher, pairs, missing):
                done |= (new := {keys[k]: x.tobytes() for k, x in zip(rows, found, strict=True)})
                entries = [(*key, logits) for key, logits in new.items()]
                store.executemany("INSERT OR IGNORE INTO done VALUES (?, ?, ?)", entries)
                store.commit()
                bar.update(len(rows))
    say(f"The teacher read {len(missing):,} new pairs.")
    none = np.full(len(teacher.labels), np.nan, np.float32).tobytes()
    logits = np.frombuffer(b"".join(done[key] or none for key in keys), np.float32)
    return np.nan_to_num(teacher.shares(logits.reshape(-1, len(teacher.labels))))


def _label(
    teacher: Classifier, pairs: pa.Table, rows: list[int]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for start in range(0, len(rows), PAIRS_AT_ONCE):
        part = np.array(rows[start : start + PAIRS_AT_ONCE])
        texts = pairs.select(["premise", "hypothesis"]).take(part).to_pydict().values()
        yield from ((part[group], logits) for group, logits in teacher.batches(*texts))


def agreement(pairs: pa.Table, shares: np.ndarray, labels: Sequence[str]) -> dict[str, Any]:
    """How often it gave each label, and how often the gold one."""
    read = shares.any(1)
    answers = np.array(labels)[shares.argmax(1)][read].tolist()
    found: dict[str, Any] = {"too_long": int((~read).sum()), "answers": dict(Counter(answers))}
    if has_labels(pairs) and answers:
        both = zip(answers, pairs["label"].filter(read).to_pylist(), strict=True)
        found["agreement"] = float(np.mean([fold(a, [b]) == fold(b, [a]) for a, b in both]))
    return found
