"""Tag the pairs of every evaluation split with the phenomena that rules can find."""

import pyarrow as pa

from nli.core.tables import read_table, write_splits
from nli.corpus.roles import TRAINED_ON
from nli.evaluation.phenomena import tag_pairs
from nli.pipeline.params import Params

from . import common


def main(params: Params) -> None:
    triplets = read_table(common.TRIPLETS, columns=["text_id", "word", "relation", "features"])
    splits = common.all_splits(columns=["premise_id", "hypothesis_id"])
    tags = {
        name: tag_pairs(pairs, triplets) for name, pairs in splits.items() if name not in TRAINED_ON
    }
    write_splits(common.TAGS, {name: pa.table({"rule_tags": each}) for name, each in tags.items()})
    every = [pair for each in tags.values() for pair in each]
    common.write_metrics("tag", {"pairs": len(every), "tagged": sum(map(bool, every))})


if __name__ == "__main__":
    common.run(main)
