"""The teacher's answers to the training pairs, each computed once and kept on disk.

The *teacher* is a stronger model whose probabilities a small model learns to imitate, which is
known as knowledge distillation.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nli.core.files import fingerprint
from nli.core.hub.download import local_files
from nli.core.keyed_store import KeyedStore
from nli.core.progress import progress_bar, say
from nli.corpus.labels import collapse_label
from nli.corpus.pairs import TEXT_ID_COLUMNS, has_labels
from nli.store.model import Model, softmax
from nli.text.encode_pairs import TextPair

# Answers are stored after every so many pairs, so a killed run loses at most this many answers.
PAIRS_AT_ONCE = 500
# Raise this when a classifier's inputs change, so that answers to the old inputs are not reused.
INPUTS_VERSION = 2


def teacher_probabilities(teacher: Model, pairs: pa.Table, folder: Path) -> np.ndarray:
    """Return the teacher's [pairs, labels] probabilities, and compute only those not yet stored.

    Args:
        teacher: The model to ask. A pair that is too long for it gets zeros, and is not cut.
        pairs: A table of pairs.
        folder: Where the answers are kept. They are stored as logits in the order of the teacher's
            own outputs, so they stay right under any label map.
    """
    files = [] if teacher.located.is_on_hub else local_files(str(teacher.located.folder))
    identity = fingerprint(teacher.name, files, INPUTS_VERSION)
    store = KeyedStore(folder / f"{identity}.sqlite", "done", ["p", "h"], ["logits"])
    keys = list(zip(*(pairs[column].to_pylist() for column in TEXT_ID_COLUMNS), strict=True))
    stored = store.read_all()
    missing = list({key: row for row, key in enumerate(keys) if key not in stored}.values())
    # Pairs of similar length go together, so that a batch needs little padding.
    lengths = pc.add(pc.utf8_length(pairs["premise"]), pc.utf8_length(pairs["hypothesis"]))
    missing.sort(key=lengths.to_numpy().__getitem__)
    passages = pairs.select(["premise", "hypothesis"]).combine_chunks()
    with progress_bar("Teaching", total=len(missing), unit=" pairs") as bar:
        for start in range(0, len(missing), PAIRS_AT_ONCE):
            rows = missing[start : start + PAIRS_AT_ONCE]
            texts = [
                TextPair(**pair, place="A pair for the teacher")
                for pair in passages.take(rows).to_pylist()
            ]
            answers = teacher.logits(texts, skip_too_long=True)
            new = {keys[row]: (answers[k].tobytes(),) for k, row in enumerate(rows)}
            store.add(new)
            stored |= new
            bar.update(len(rows))
    say(f"The teacher read {len(missing):,} new pairs.")
    logits = np.frombuffer(b"".join(stored[key][0] for key in keys), np.float32)
    logits = logits.reshape(-1, len(teacher.labels))[:, teacher.output_order]
    return np.nan_to_num(softmax(logits))


def agreement(pairs: pa.Table, probabilities: np.ndarray, labels: Sequence[str]) -> dict[str, Any]:
    """Count the teacher's answers, and measure how often they equal the gold labels.

    Args:
        pairs: A table of pairs, which may have no gold labels.
        probabilities: What `teacher_probabilities` returned for them.
        labels: The teacher's labels.
    """
    was_read = probabilities.any(1)
    answers = np.array(labels)[probabilities.argmax(1)][was_read].tolist()
    metrics: dict[str, Any] = {
        "too_long": int((~was_read).sum()),
        "answers": dict(Counter(answers)),
    }
    if has_labels(pairs) and answers:
        gold_labels = pairs["label"].filter(was_read).to_pylist()
        agrees = [
            collapse_label(answer, [gold]) == collapse_label(gold, [answer])
            for answer, gold in zip(answers, gold_labels, strict=True)
        ]
        metrics["agreement"] = float(np.mean(agrees))
    return metrics
