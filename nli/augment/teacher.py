"""A Hugging Face NLI classifier's answers, each worked out once and kept on disk."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from nli.core import hub
from nli.core.batching import by_length
from nli.core.device import best_device
from nli.core.files import fingerprint
from nli.core.progress import progress_bar, say
from nli.corpus.labelling import SPELLINGS, plain
from nli.corpus.labels import ENTAILMENT, LABELS, NON_ENTAILMENT, fold
from nli.corpus.pairs import IDS, has_labels
from nli.errors import InputError

PIECES_AT_ONCE = {"cpu": 1200, "cuda": 32_768}
PAIRS_AT_ONCE = 20_000  # are sorted by length together


class Teacher:
    def __init__(self, name: str) -> None:
        """`name` is a folder, or is pinned. The weights wait until there is a pair to label."""
        self.name, self.config = name, hub.load("AutoConfig", name, "teacher")
        written = [str(label) for _, label in sorted(self.config.id2label.items())]
        own = [SPELLINGS.get(plain(label)) for label in written]
        self.labels = LABELS if len(own) == 3 else (ENTAILMENT, NON_ENTAILMENT)
        if len(own) != len(self.labels) or set(own) != set(self.labels):
            raise InputError(
                f"The teacher {name} has the labels {', '.join(written[:5])}. Choose one whose "
                "configuration names entailment, neutral and contradiction, or not_entailment."
            )
        self.order = [own.index(label) for label in self.labels]

    @cached_property
    def tokenizer(self) -> Any:
        return hub.load("AutoTokenizer", self.name, "teacher")

    @cached_property
    def model(self) -> Any:
        kind = "AutoModelForSequenceClassification"
        return hub.load(kind, self.name, "teacher", dtype=torch.float32).to(best_device()).eval()

    def answers(self, pairs: pa.Table, folder: Path) -> np.ndarray:
        """[pairs, labels] probabilities. A pair too long for it gets zeros, and is not cut."""
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{fingerprint(self.name, hub.local_files(self.name))}.sqlite"
        keys = list(zip(*(pairs[column].to_pylist() for column in IDS), strict=True))
        with closing(sqlite3.connect(path, timeout=600)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS done (p, h, logits, PRIMARY KEY (p, h))")
            done = {(p, h): logits for p, h, logits in store.execute("SELECT * FROM done")}
            missing = list({key: k for k, key in enumerate(keys) if key not in done}.values())
            with progress_bar("Teaching", total=len(missing), unit=" pairs") as bar:
                for rows, found in self._label(pairs, missing):
                    done |= (new := dict(zip((keys[k] for k in rows), found, strict=True)))
                    entries = [(*key, logits) for key, logits in new.items()]
                    store.executemany("INSERT OR IGNORE INTO done VALUES (?, ?, ?)", entries)
                    store.commit()
                    bar.update(len(rows))
        say(f"The teacher read {len(missing):,} new pairs.")
        none = np.full(len(self.labels), np.nan, np.float32).tobytes()
        logits = np.frombuffer(b"".join(done[key] or none for key in keys), np.float32)
        shares = torch.tensor(logits).view(-1, len(self.labels))[:, self.order].softmax(1)
        return shares.nan_to_num().numpy()

    def _label(self, pairs: pa.Table, rows: list[int]) -> Iterator[tuple[list[int], list[bytes]]]:
        """Batches of rows, and their logits in the model's own order."""
        for start in range(0, len(rows), PAIRS_AT_ONCE):
            part = np.array(rows[start : start + PAIRS_AT_ONCE])
            texts = pairs.select(["premise", "hypothesis"]).take(part).to_pydict().values()
            inputs = self.tokenizer(*texts, verbose=False, split_special_tokens=True)
            lengths = np.array([len(ids) for ids in inputs["input_ids"]])
            longest, device = hub.longest_input(self.tokenizer, self.config), self.model.device
            for group in by_length(lengths, PIECES_AT_ONCE.get(device.type, 1200)):
                over, group = group[lengths[group] > longest], group[lengths[group] <= longest]
                yield part[over].tolist(), [b""] * len(over)
                if len(group):
                    chosen = {name: [values[k] for k in group] for name, values in inputs.items()}
                    batch = self.tokenizer.pad(chosen, return_tensors="pt").to(device)
                    with torch.inference_mode():
                        logits = self.model(**batch).logits.cpu().numpy()
                    yield part[group].tolist(), [each.tobytes() for each in logits]


def agreement(pairs: pa.Table, shares: np.ndarray, labels: Sequence[str]) -> dict[str, Any]:
    """How often it gave each label, and how often the gold one."""
    read = shares.any(1)
    answers = np.array(labels)[shares.argmax(1)][read].tolist()
    found: dict[str, Any] = {"too_long": int((~read).sum()), "answers": dict(Counter(answers))}
    if has_labels(pairs) and answers:
        both = zip(answers, pairs["label"].filter(read).to_pylist(), strict=True)
        found["agreement"] = float(np.mean([fold(a, [b]) == fold(b, [a]) for a, b in both]))
    return found
