"""A model's card: what it learnt from, under which licences, how it scored, and where it fails."""

import json
import re
from collections.abc import Iterator
from typing import Any

from nli.task.roles import EDITS, NEAR_MISSES, TRAINED_ON

FRONT_MATTER = "---\nlanguage: en\nlibrary_name: rhd-nli\npipeline_tag: text-classification\n---\n"
# By a pattern in a file's name.
CORPORA = {
    "snli": "SNLI (Bowman et al. 2015), CC BY-SA 4.0",
    "m(ulti)?nli": "MultiNLI (Williams et al. 2018), mostly under the OANC's licence",
    "sample (train|dev)$": "Generated from templates, and so no benchmark",
    f"({EDITS}|{NEAR_MISSES})$": "Made from the training sentences, and under their licences",
}
TOOLS = {
    "spacy": "spaCy's en_core_web_lg, MIT",
    "stanza": "Stanza's English models, under their treebanks' licences",
    "glove.840B": "GloVe 840B (Pennington et al. 2014), PDDL",
}
UNKNOWN = "Unknown: check its licence"
THEIRS = "It saw data of its own, and has its own licence."
FAILURES = [
    "It reads English, and was scored only on pairs like those above.",
    "It knows little of the world, and cannot count or calculate.",
    "It repeats its corpora's biases, among them stereotypes and cues in the hypothesis alone.",
]
WITHOUT_EDITS = (
    "It records no edits. Without them, models miss swapped roles and a premise's `not`."
)
WITH_EDITS = "Its edits' kinds were chosen knowing HANS, MED and PAWS, which flatters it on those."


def saw_edits(training: dict[str, Any]) -> bool:
    """Whether it, or a model that it started from, was trained on them."""
    return EDITS in training.get("data", {}) or (
        "start" in training and saw_edits(training["start"])
    )


def card(description: dict[str, Any], parameters: int) -> str:
    """Markdown for the hub. It names files, and quotes no pair."""
    training, model = description["training"], description["model"]
    encoder = model.get("encoder") or ""
    tools = {name: description[name].get("name", "") for name in ("parser", "vectors")}
    lines = [
        FRONT_MATTER,
        f"# {model['name']}, by rhd-nli\n",
        f"It has {parameters:,} parameters, and labels a premise and a hypothesis as one of "
        f"{', '.join(map(_code, description['labels']))}. Use it with `nli predict`.\n",
        "## Scores\n",
        _scores(training),
        "\n## Data and licences\n",
        *_sources(training),
        *(f"- The {role}: {TOOLS.get(name) or _code(name)}." for role, name in tools.items()),
        *[f"- The encoder: {_code(encoder)}. {THEIRS}"] * bool(encoder),
        "\n## Known failures\n",
        *(f"- {x}" for x in (*FAILURES, WITH_EDITS if saw_edits(training) else WITHOUT_EDITS)),
        "\n## Settings\n",
        "```json",
        *(json.dumps({x: y}) for x, y in ({"model": model} | training.get("settings", {})).items()),
        "```\n",
    ]
    return "\n".join(lines)


def _scores(training: dict[str, Any]) -> str:
    if "dev_accuracy" not in training:
        return "None were recorded."
    return (
        f"{training['dev_accuracy']:.1%} on the held-out pairs below. They chose the epoch, which "
        "flatters that figure. Training sees no test set: score one with `nli evaluate`."
    )


def _sources(training: dict[str, Any]) -> Iterator[str]:
    yield "| Use | File | Pairs | By its name |\n|---|---|---:|---|"
    for split, files in training.get("data", {}).items():
        for file, pairs in files.items():
            known = (
                x for key, x in CORPORA.items() if re.search(rf"(?<![a-z]){key}", file.lower())
            )
            use = "Trained on" if split in TRAINED_ON else "Held out"
            yield f"| {use} | {_code(file)} | {pairs:,} | {next(known, UNKNOWN)} |"
    yield ""
    if teacher := training.get("teacher"):
        yield f"- The teacher: {_code(teacher)}. {THEIRS}"
    if start := training.get("start"):
        yield f"- It started from {_code(start['name'])}. {THEIRS}"
        yield from ["", *_sources(start)] if "data" in start else ()


def _code(text: object) -> str:
    """A user's name for something stays text."""
    return "`" + re.sub(r"[`|\s]", " ", str(text)) + "`"
