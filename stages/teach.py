"""Have the teacher label the training pairs and near misses. Edits keep their rules' labels."""

from typing import Any

from nli.core.hub.download import pinned_name
from nli.corpus.labels import LabelMap
from nli.pipeline.params import HUB_LOCK, Params

from . import common


def main(params: Params) -> None:
    if params.teacher.model:
        name = pinned_name(params.teacher.model, "teacher", HUB_LOCK)
        common.write_metrics("teach", teach(name, params.data.label_map))
        return
    common.write_no_splits(common.TAUGHT)
    common.write_metrics("teach", {})


def teach(name: str, label_map: LabelMap) -> dict[str, Any]:
    """Most runs have no teacher, and need none of these imports."""
    import pyarrow as pa

    from nli.core.device import best_device
    from nli.core.tables import read_splits, write_splits
    from nli.corpus.pairs import check_labels
    from nli.corpus.roles import EXTRA, NEAR_MISSES, TRAIN
    from nli.store.classifier import Classifier
    from nli.training.augment.teacher import agreement, answers

    teacher = Classifier(name, "teacher", best_device(), label_map)
    splits = read_splits(common.PAIRS) | read_splits(common.MADE)
    check_labels(splits[TRAIN], teacher.labels, "the teacher has")
    tables, metrics = {}, {}
    for split in filter(splits.__contains__, (TRAIN, EXTRA, NEAR_MISSES)):
        shares = answers(teacher, splits[split], common.WORK / "teach")
        tables[split] = pa.table(dict(zip(teacher.labels, shares.T, strict=True)))
        metrics[split] = agreement(splits[split], shares, teacher.labels)
        if too_long := metrics[split]["too_long"]:
            print(f"{split}: {too_long:,} pairs are too long for the teacher, and go without it.")
    write_splits(common.TAUGHT, tables)
    return {"teacher": name, **metrics}


if __name__ == "__main__":
    common.run(main)
