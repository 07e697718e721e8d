import numpy as np
import pyarrow as pa

from nli.text.encode_split import encode_split
from nli.text.vectors.lookup import FolderVectors, write_vectors


def test_arrays_hold_the_splits_own_trees_and_vectors(tmp_path):
    write_vectors(tmp_path, [(np.array([[1.0], [2.0]]), [(b"dogs", 0), (b"run", 1)])])
    triplets = pa.table(
        {
            "text_id": [-7, -7, 1, 3, 3],
            "word": ["Dogs", "run", "elsewhere", "run", "qwerty"],
            "head": [1, -1, -1, -1, 0],
            "relation": ["nsubj", "root", "other", "root", "obj"],
        }
    )
    pairs = pa.table(
        {"premise_id": [3, -7], "hypothesis_id": [-7, -7], "label": ["contradiction", "entailment"]}
    )
    pairs = pairs.append_column("premise", [["run qwerty", "Dogs run"]])
    pairs = pairs.append_column("hypothesis", [["Dogs run"] * 2])
    two_way, _ = encode_split(
        pairs, triplets, FolderVectors(tmp_path), ["entailment", "non-entailment"]
    )
    assert (two_way.label.tolist(), two_way.texts) == ([1, 0], ["Dogs run", "run qwerty"])
    arrays, coverage = encode_split(pairs, triplets, FolderVectors(tmp_path))
    assert (arrays.premise.tolist(), arrays.hypothesis.tolist()) == ([1, 0], [0, 0])
    assert (arrays.length.tolist(), arrays.label.tolist()) == ([2, 2], [2, 0])
    assert arrays.head.tolist() == [1, -1, -1, 0]
    assert [arrays.relations[k] for k in arrays.relation] == ["nsubj", "root", "root", "obj"]
    assert arrays.vectors[arrays.word[:3], 0].tolist() == [1, 2, 2]
    assert coverage == {
        "words": 4,
        "vocabulary": 3,
        "vocabulary_coverage": 2 / 3,
        "word_coverage": 0.75,
    }
