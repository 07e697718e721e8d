"""Writing a model's card: its data, licences, scores and known failures.

Throughout, `training` is the record of that name in the model's `model.json`.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from nli.corpus.roles import EDITS, TRAINING_SPLITS
from nli.store.credits import base_model, datasets, file_credit, licence

FRONT_MATTER = ["language: en", "library_name: rhd-nli", "pipeline_tag: text-classification"]
BUILTIN_CREDITS = {
    "parser": "rhd-nli's built-in parser, CC BY-SA 4.0. It imitates spaCy's en_core_web_lg (MIT) "
    "on Wikipedia and other openly licensed text, which docs/builtin.md credits",
    "vectors": "rhd-nli's built-in vectors. They are compressed from those of spaCy's "
    "en_core_web_lg (MIT), for words chosen with wordfreq (Speer 2022, CC BY-SA 4.0)",
}
RESOURCE_CREDITS = {
    "spacy": "spaCy's en_core_web_lg, MIT",
    "stanza": "Stanza's English models, under their treebanks' licences",
    "glove.840B": "GloVe 840B (Pennington et al. 2014), PDDL",
}
OTHER_MODEL_NOTE = "It saw data of its own, and has its own licence."
FAILURES = [
    "It reads English, and was scored only on pairs like those above.",
    "It knows little of the world, and cannot count or calculate.",
    "It repeats its corpora's biases, among them stereotypes and cues in the hypothesis alone.",
]
WITHOUT_EDITS = (
    "It records no edits (sentences changed by rule) among its data. Without them, models miss "
    "swapped roles and a premise's `not`."
)
IN_DISTRIBUTION = (
    "HANS is in-distribution for a model trained on our edits, which rebuild the constructions of "
    "28 of its 30 subcases, and MED's too. Such a model's score there is no evidence of "
    "generalisation, and no win over other models."
)
WITH_EDITS = (
    "It was trained on edits (sentences changed by rule), whose kinds were chosen knowing HANS, "
    f"MED and PAWS. {IN_DISTRIBUTION}"
)
NO_LICENCE = (
    "No licence is stated for these weights. Before you share them, check the terms of the data "
    "and the models below."
)


def was_trained_on_edits(training: dict[str, Any]) -> bool:
    """Whether `training` shows that the model, or one it started from, was trained on edits."""
    return EDITS in training.get("data", {}) or (
        "start" in training and was_trained_on_edits(training["start"])
    )


def model_card(description: dict[str, Any], parameters: int) -> str:
    """Return the card as Markdown for the Hugging Face hub. It names files, and quotes no pair.

    Args:
        description: The content of the model's `model.json`.
        parameters: The number of its weights.
    """
    training, model = description["training"], description["model"]
    encoder = model.get("encoder")
    resources = {role: description[role].get("name", "") for role in ("parser", "vectors")}
    failures = [*FAILURES, WITH_EDITS if was_trained_on_edits(training) else WITHOUT_EDITS]
    settings = {"model": model} | training.get("settings", {})
    terms = licence(training, encoder)
    lines = [
        _front_matter(training, encoder),
        f"# {model['name']}, by rhd-nli\n",
        f"It has {parameters:,} parameters, and labels a premise and a hypothesis as one of "
        f"{', '.join(map(_code, description['labels']))}. Use it with `nli predict`.\n",
        "## Scores\n",
        _scores(training),
        "\n## Data and licences\n",
        f"The weights are under the licence {_code(terms)}.\n" if terms else f"{NO_LICENCE}\n",
        *_sources(training),
        *(f"- The {role}: {_resource_credit(role, name)}." for role, name in resources.items()),
        *([f"- The encoder: {_code(encoder)}. {OTHER_MODEL_NOTE}"] if encoder else []),
        "\n## Known failures\n",
        *(f"- {failure}" for failure in failures),
        "\n## Settings\n",
        "```json",
        *(json.dumps({section: values}) for section, values in settings.items()),
        "```\n",
    ]
    return "\n".join(lines)


def _resource_credit(role: str, name: str) -> str:
    if name == "builtin":
        return BUILTIN_CREDITS[role]
    return RESOURCE_CREDITS.get(name) or _code(name)


def _front_matter(training: dict[str, Any], encoder: str | None) -> str:
    """Return the hub's YAML metadata, without what is not known. JSON values are valid YAML."""
    facts = {
        "license": licence(training, encoder),
        "datasets": datasets(training),
        "base_model": base_model(training, encoder),
    }
    known = [f"{key}: {json.dumps(value)}" for key, value in facts.items() if value]
    return "\n".join(["---", *FRONT_MATTER, *known, "---\n"])


def _scores(training: dict[str, Any]) -> str:
    if "dev_accuracy" not in training:
        return "None were recorded."
    text = (
        f"{training['dev_accuracy']:.1%} on the held-out pairs below. They chose the epoch, which "
        "flatters that figure. Training sees no test set: score one with `nli evaluate`."
    )
    if "best_epoch" in training:
        text += f"\n\nTraining kept epoch {training['best_epoch']} of {training['epochs']}."
    if training.get("best_epoch") == 0:
        text += (
            " That is the starting model: no epoch of fine-tuning did better on the held-out pairs."
        )
    return text


def _sources(training: dict[str, Any]) -> Iterator[str]:
    """Yield lines on the model's data and teacher, and then on the model that it started from."""
    credits = training.get("credits", {})
    if "data" in training:
        source = "Source" if credits else "By its name"
        yield f"| Use | File | Pairs | {source} |\n|---|---|---:|---|"
        for split, files in training["data"].items():
            use = "Trained on" if split in TRAINING_SPLITS else "Held out"
            for file, pairs in files.items():
                yield f"| {use} | {_code(file)} | {pairs:,} | {file_credit(file, training)} |"
        yield ""
    if teacher := training.get("teacher"):
        yield f"- The teacher: {_code(teacher)}. {credits.get(teacher, OTHER_MODEL_NOTE)}"
    if start := training.get("start"):
        about = credits.get(start["name"]) or _about_start(start)
        yield f"- It started from {_code(start['name'])}. {about}"
        if "data" in start:
            yield from ["", *_sources(start)]


def _about_start(start: dict[str, Any]) -> str:
    facts = []
    if terms := start.get("license"):
        facts.append(f"That model's weights are under the licence {_code(terms)}.")
    if "data" in start:
        facts.append("Its own data and credits follow.")
    elif names := datasets(start):
        facts.append(f"It was trained on {', '.join(map(_code, names))}.")
    return " ".join(facts) or OTHER_MODEL_NOTE


def _code(text: object) -> str:
    """Put a name in code marks, so that a user's file name is never read as Markdown."""
    return "`" + re.sub(r"[`|\s]", " ", str(text)) + "`"
