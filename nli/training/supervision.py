"""Joins all the pairs that a model trains on into one table, with the teacher's probabilities.

Besides the pairs of a corpus, training can use two kinds of generated pair. An edit is made by a
rule, such as negating a sentence, and the rule gives its label. A near miss is a generated pair
whose passages share many words, and the teacher gives its label. The teacher is a pretrained NLI
classifier, whose probabilities the trained model learns to imitate.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from nli.corpus.roles import EDITS, NEAR_MISSES, TRAINING_SPLITS
from nli.text.arrays import EDIT, NEAR_MISS, WRITTEN

# The value of `Arrays.source` for each split of generated pairs. All other splits have `WRITTEN`,
# which marks pairs that come from a corpus.
SOURCES = {EDITS: EDIT, NEAR_MISSES: NEAR_MISS}


def training_pairs(
    splits: dict[str, pa.Table], taught: dict[str, pa.Table], labels: Sequence[str]
) -> tuple[pa.Table, dict[str, Any]]:
    """Concatenate the splits that are trained on.

    A near miss gets the label that the teacher finds most probable. If the pair was too long for
    the teacher to score, it is left out.

    Args:
        splits: The table of pairs for each split, by the split's name.
        taught: For each split that the teacher scored, a table of its probabilities, with a column
            for each of its labels. A row is all zeros if the pair was too long for the teacher.
        labels: The labels of the model to train.

    Returns:
        The pairs, and a dictionary with the `source` and `teacher` arrays of `Arrays`. `source` is
        omitted if no pair was generated, and `teacher` if the teacher scored no pair.
    """
    label_count = min([len(labels), *(table.num_columns for table in taught.values())])
    tables, sources, targets = [], [], []
    for name in TRAINING_SPLITS:
        if name not in splits:
            continue
        pairs = splits[name]
        probabilities = np.zeros((len(pairs), label_count), np.float32)
        if name in taught:
            teacher_output = np.stack([column.to_numpy() for column in taught[name].columns], 1)
            # If the teacher has more labels than the model, its last ones are added together.
            probabilities = np.add.reduceat(teacher_output, range(label_count), 1)
        if name == NEAR_MISSES:
            predicted = np.array(taught[name].column_names)[teacher_output.argmax(1)]
            label_column = pairs.column_names.index("label")
            pairs = pairs.set_column(label_column, "label", pa.array(predicted))
            was_scored = teacher_output.any(1)
            pairs, probabilities = pairs.filter(was_scored), probabilities[was_scored]
        tables.append(pairs)
        sources.append(np.full(len(pairs), SOURCES.get(name, WRITTEN), np.int8))
        targets.append(probabilities)
    arrays = {"source": np.concatenate(sources), "teacher": np.concatenate(targets)}
    return pa.concat_tables(tables), {name: array for name, array in arrays.items() if array.any()}
