"""Fetch what the settings need into the cache, and record exactly what that is."""

import shutil
from pathlib import Path
from typing import Any

from nli.core.download import fetch
from nli.core.files import fingerprint, replacing_folder, write_json
from nli.core.hub.download import local_files, pinned_name
from nli.core.progress import say
from nli.corpus.archives import CORPORA, MULTINLI_TAGS
from nli.corpus.challenge import challenge_files
from nli.corpus.extra import extra_files
from nli.corpus.xnli import xnli_files
from nli.errors import InputError
from nli.pipeline.params import HUB_LOCK, Params
from nli.store.locate import Located, locate
from nli.text.syntax.parsers import fetch_parser
from nli.text.vectors.sources import VectorSource

from . import common


def main(params: Params) -> None:
    vectors = VectorSource(params.vectors, params.download)
    challenges = challenge_files(params.challenge, params.data, params.download)
    xnli = xnli_files(params.xnli, params.download)
    translates = params.xnli.foreign and params.xnli.translator != "official"
    models = {"translator": params.xnli.translator if translates else None}
    models |= {"encoder": params.model.pretrained, "teacher": params.teacher.model}
    extras = extra_files(params.data)
    pins = {role: model_identity(name, role) for role, name in models.items()}
    corpus: dict[str, Any] = {"name": params.data.corpus}
    for name in filter(CORPORA.__contains__, (params.data.corpus, *params.data.extra)):
        archive, _ = CORPORA[name]
        fetch(archive, params.download)
        key = "checksum" if name == params.data.corpus else name
        corpus[key] = params.download.resolve(archive).sha256
    tags = fetch_tags(params) if params.data.corpus == "multinli" else None
    parser = fetch_parser(params.parser.name, params.download)
    vectors.fetch()
    start = checked_start(params.train.start, parser.identity, vectors.identity)

    record(common.CORPUS_SOURCE, corpus | {"other files": fingerprint(challenges, extras)})
    record(common.PARSER_SOURCE, parser.identity)
    record(common.VECTOR_SOURCE, vectors.identity)
    record(common.XNLI_SOURCE, {"files": fingerprint(xnli), "translator": pins["translator"]})
    record(
        common.ENCODER_SOURCE,
        {"encoder": pins["encoder"], "start": start and start_identity(start)},
    )
    record(common.TEACHER_SOURCE, {"teacher": pins["teacher"]})
    if tags:
        shutil.copy(tags, common.OFFICIAL_TAGS)
    if parser.name == "stanza":  # no published checksum pins these models, so DVC keeps them
        shutil.copytree(parser.folder / "en", common.PARSER_SOURCE / "en")
        shutil.copy(parser.folder / "resources.json", common.PARSER_SOURCE)

    own = extras + [file for name in models.values() if name for file in local_files(name)]
    own += start.files if start and start.is_users_folder else []
    own += [params.vectors.file] if params.vectors.file else []
    own += challenges.values() if params.challenge.folder else []
    watch([*own, *(xnli.values() if params.xnli.folder else [])])
    sources = {"corpus": corpus, "parser": parser.identity, "vectors": vectors.identity}
    labels = {k: f"{v['name']} {v.get('checksum', '')[:8]}".strip() for k, v in sources.items()}
    common.write_metrics("download", labels)


def checked_start(
    name: str | None, parser: dict[str, str], vectors: dict[str, str]
) -> Located | None:
    """A model goes on reading the trees and vectors that it learnt from."""
    if not name:
        return None
    start = locate(name, HUB_LOCK)
    if start.is_classifier:
        return start
    old = start.described()
    for key, ours in {"parser.name": parser, "vectors.source": vectors}.items():
        theirs = old.get(key.partition(".")[0], {})
        if theirs.get("checksum") != ours["checksum"]:
            raise InputError(
                f"train.start is {name}, which was trained with other files than {key} gives. "
                f"Set {key} to its {theirs.get('name')}."
            )
    return start


def start_identity(start: Located) -> str:
    """A hub model is known by its commit, since its files are fetched only as they are needed."""
    return start.name if start.is_on_hub else fingerprint(start.files)


def fetch_tags(params: Params) -> Path | None:
    """Their address is not certain, and no other figure depends on them."""
    try:
        return fetch(MULTINLI_TAGS, params.download)
    except InputError as error:
        say(f"Going on without downloading MultiNLI's official tags. {error}")
        return None


def model_identity(name: str | None, role: str) -> list[str] | None:
    return [pinned_name(name, role, HUB_LOCK), fingerprint(local_files(name))] if name else None


def record(target: Path, about: dict[str, Any]) -> None:
    with replacing_folder(target) as folder:
        write_json(folder / "source.json", about)


def watch(files: list[Path]) -> None:
    """Through a link in one of its dependencies, an edit to a user's file reruns this stage."""
    common.WATCHED.mkdir(parents=True, exist_ok=True)
    for link in filter(Path.is_symlink, common.WATCHED.iterdir()):
        link.unlink()
    for number, file in enumerate(files):
        (common.WATCHED / f"{number}-{file.name}").symlink_to(file.absolute())


if __name__ == "__main__":
    common.run(main)
