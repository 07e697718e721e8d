"""The tag stage: mark each evaluation pair with the linguistic phenomena that it contains.

Rules find phenomena such as negation in the dependency parses. The evaluate stage then reports
the accuracy on the pairs with each tag.
"""

import pyarrow as pa

from nli.core.tables import read_table, write_splits
from nli.corpus.roles import TRAINING_SPLITS
from nli.evaluation.phenomena import tag_pairs
from nli.pipeline.params import Params
from nli.pipeline.workspace import Workspace


def run(params: Params, workspace: Workspace) -> None:
    """Tag every split that is not trained on, and write the tags to `workspace.tags`.

    This stage has no settings. It takes `params` so that all stages are called alike.
    """
    triplets = read_table(workspace.triplets, columns=["text_id", "word", "relation", "features"])
    splits = workspace.read_pairs(columns=["premise_id", "hypothesis_id"])
    tags_by_split = {
        name: tag_pairs(pairs, triplets)
        for name, pairs in splits.items()
        if name not in TRAINING_SPLITS
    }
    tables = {name: pa.table({"rule_tags": tags}) for name, tags in tags_by_split.items()}
    write_splits(workspace.tags, tables)
    tags_by_pair = [tags for split_tags in tags_by_split.values() for tags in split_tags]
    tagged = sum(1 for tags in tags_by_pair if tags)
    workspace.write_metrics("tag", {"pairs": len(tags_by_pair), "tagged": tagged})
