"""What a split is for, by its name."""

from collections.abc import Collection

TRAIN, HOLDOUT, DEV, TEST = "train", "holdout", "dev", "test"
EXTRA, EDITS, NEAR_MISSES = "extra", "edits", "near_misses"
DEV_EDITS = "edits_of_dev"  # only ever scored
TRAINED_ON = TRAIN, EXTRA, EDITS, NEAR_MISSES


def choosing_splits(names: Collection[str]) -> list[str]:
    """Those on which the epoch is chosen, and on which settings should be."""
    return _first_kind(names, HOLDOUT, DEV)


def judged_splits(names: Collection[str]) -> list[str]:
    """Those on which models are compared: the test ones, or the dev ones for lack of any."""
    return _first_kind(names, TEST, DEV, HOLDOUT)


def titled(name: str, names: Collection[str]) -> str:
    """For wherever its score stands, since choosing the epoch flatters it."""
    return f"{name} (chose the epoch)" if name in choosing_splits(names) else name


def _first_kind(names: Collection[str], *kinds: str) -> list[str]:
    return next(filter(None, ([x for x in names if x.startswith(kind)] for kind in kinds)), [])
