"""The teach stage: record a teacher model's label probabilities for the training pairs.

The teacher is an existing NLI model, usually a larger one, whose probabilities the new model
learns to match (knowledge distillation). It also labels the near misses, which are the pairs that
the augment stage generated without a label. It does not see the edits, which are the generated
pairs whose label follows from a rule.

The stage does nothing unless `teacher.model` is set.
"""

from typing import Any

from nli.pipeline.params import Params
from nli.pipeline.workspace import Workspace, write_no_splits


def run(params: Params, workspace: Workspace) -> None:
    """Run the teacher that `params` names, and write its probabilities to `workspace.taught`."""
    if params.teacher.model:
        metrics = _run_teacher(params.teacher.model, params, workspace)
    else:
        write_no_splits(workspace.taught)
        metrics = {}
    workspace.write_metrics("teach", metrics)


def _run_teacher(name: str, params: Params, workspace: Workspace) -> dict[str, Any]:
    """Write the teacher's probabilities, and return how often it agrees with the gold labels."""
    # These are slow to import, and most runs have no teacher.
    import pyarrow as pa

    from nli.core.tables import read_splits, write_splits
    from nli.corpus.pairs import check_labels
    from nli.corpus.roles import EXTRA, NEAR_MISSES, TRAIN
    from nli.store.opening import open_model
    from nli.training.augment.teacher import agreement, teacher_probabilities

    teacher = open_model(
        name,
        role="teacher",
        lock=workspace.hub_lock,
        label_map=params.data.label_map,
        downloads=params.download,
    )
    splits = read_splits(workspace.pairs) | read_splits(workspace.augmented)
    check_labels(splits[TRAIN], teacher.labels, "the teacher has")
    tables, metrics = {}, {}
    for split in (TRAIN, EXTRA, NEAR_MISSES):
        if split not in splits:
            continue
        probabilities = teacher_probabilities(teacher, splits[split], workspace.work / "teach")
        tables[split] = pa.table(dict(zip(teacher.labels, probabilities.T, strict=True)))
        metrics[split] = agreement(splits[split], probabilities, teacher.labels)
        if too_long := metrics[split]["too_long"]:
            workspace.report(
                f"{split}: {too_long:,} pairs are too long for the teacher, "
                "and get no probabilities from it."
            )
    write_splits(workspace.taught, tables)
    return {"teacher": teacher.name, **metrics}
