"""All that a model trains on, as one table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from nli.corpus.roles import EDITS, NEAR_MISSES, TRAINED_ON
from nli.text.arrays import EDIT, NEAR_MISS, WRITTEN

SOURCES = {EDITS: EDIT, NEAR_MISSES: NEAR_MISS}


def training_pairs(
    splits: dict[str, pa.Table], taught: dict[str, pa.Table], labels: Sequence[str]
) -> tuple[pa.Table, dict[str, Any]]:
    """The pairs, and their `source` and `teacher` for `Arrays` where those say anything.

    A near miss takes the teacher's likeliest label. One that was too long for it is left out.
    """
    width = min([len(labels), *(answers.num_columns for answers in taught.values())])
    tables, sources, teacher = [], [], []
    for name in filter(splits.__contains__, TRAINED_ON):
        pairs, shares = splits[name], np.zeros((len(splits[name]), width), np.float32)
        if name in taught:
            given = np.stack([column.to_numpy() for column in taught[name].columns], 1)
            shares = np.add.reduceat(given, range(width), 1)
        if name == NEAR_MISSES:
            answers = np.array(taught[name].column_names)[given.argmax(1)]
            pairs = pairs.set_column(pairs.column_names.index("label"), "label", pa.array(answers))
            pairs, shares = pairs.filter(given.any(1)), shares[given.any(1)]
        tables.append(pairs)
        sources.append(np.full(len(pairs), SOURCES.get(name, WRITTEN), np.int8))
        teacher.append(shares)
    arrays = {"source": np.concatenate(sources), "teacher": np.concatenate(teacher)}
    return pa.concat_tables(tables), {name: x for name, x in arrays.items() if x.any()}
