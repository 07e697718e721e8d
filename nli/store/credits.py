"""What is known of the origin and the licences of a model's data, for its card.

Throughout, `training` is the record of that name in a model's `model.json`. It may state `credits`
(keyed by the name of a file or of another model), `datasets` and `license`. If the model was
fine-tuned, `training["start"]` is the same record for the model that it started from.
"""

import re
from pathlib import Path
from typing import Any

from nli.corpus.roles import EDITS, NEAR_MISSES, TRAINING_SPLITS

# The credit for a training file whose name matches each pattern.
CORPORA = {
    "snli": "SNLI (Bowman et al. 2015), CC BY-SA 4.0",
    "m(ulti)?nli": "MultiNLI (Williams et al. 2018), mostly under the OANC's licence",
    "sample (train|dev)$": "Generated from templates, and so no benchmark",
    f"({EDITS}|{NEAR_MISSES})$": "Made from the training sentences, and under their licences",
}
UNKNOWN = "Unknown: check its licence"
# The hub's names for the official training files. A similar name is too little to go by.
SNLI = "stanfordnlp/snli"
HUB_DATASETS = {"snli_1.0_train.jsonl": SNLI, "multinli_1.0_train.jsonl": "nyu-mll/multi_nli"}
SHARE_ALIKE = "cc-by-sa-4.0"
PINNED_HUB_MODEL = re.compile(r"([\w.-]+/[\w.-]+)@[0-9a-f]{40}")


def file_credit(file: str, training: dict[str, Any]) -> str:
    """Return the source and licence of the data file named `file`, as stated or by its name."""
    by_name = (text for key, text in CORPORA.items() if re.search(f"(?<![a-z]){key}", file.lower()))
    return training.get("credits", {}).get(file) or next(by_name, UNKNOWN)


def datasets(training: dict[str, Any]) -> list[str]:
    """Return the hub's names for the corpora in `training`, and in any model it started from."""
    official = [HUB_DATASETS[file] for file in _training_files(training) if file in HUB_DATASETS]
    inherited = datasets(training["start"]) if "start" in training else []
    return list(dict.fromkeys([*training.get("datasets", ()), *official, *inherited]))


def licence(training: dict[str, Any], encoder: str | None = None) -> str | None:
    """Return the hub's name for the licence of the weights, or None if it is not certain.

    Args:
        training: The model's record.
        encoder: The name of its pretrained encoder, if it has one, which brings other terms.
    """
    if "license" in training:
        return str(training["license"])
    files = _training_files(training)
    if not files or encoder or training.get("teacher") or not HUB_DATASETS.keys() >= set(files):
        return None
    if "start" in training:
        return SHARE_ALIKE if licence(training["start"]) == SHARE_ALIKE else None
    return SHARE_ALIKE if SNLI in datasets(training) else None


def base_model(training: dict[str, Any], encoder: str | None) -> str | None:
    """Return the hub model that the weights began as: the start in `training`, or `encoder`."""
    for name in training.get("start", {}).get("name"), encoder:
        if match := PINNED_HUB_MODEL.fullmatch(name or ""):
            return match[1]
    return None


def stated_in_card(folder: Path) -> dict[str, Any]:
    """Return the `license` and `datasets` that the card of the classifier in `folder` states."""
    from huggingface_hub import metadata_load

    try:
        stated = metadata_load(folder / "README.md") or {}
    except Exception:  # A card that is missing or malformed is no reason not to train.
        return {}
    facts: dict[str, Any] = {}
    if isinstance(stated.get("license"), str):
        facts["license"] = stated["license"]
    if names := stated.get("datasets"):
        facts["datasets"] = list(map(str, names if isinstance(names, list) else [names]))
    return facts


def _training_files(training: dict[str, Any]) -> list[str]:
    """Edits and near misses are left out, because they are made from these files."""
    read = [split for split in TRAINING_SPLITS if split not in (EDITS, NEAR_MISSES)]
    return [file for split in read for file in training.get("data", {}).get(split, ())]
