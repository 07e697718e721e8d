"""Fetch what the settings need into the cache, and record exactly what that is."""

import shutil
import sys
from pathlib import Path
from typing import Any

from nli.core.download import fetch
from nli.core.files import replacing_folder, write_json
from nli.corpus.archives import CORPORA, MULTINLI_TAGS
from nli.corpus.challenge import challenge_files
from nli.corpus.xnli import xnli_files
from nli.errors import InputError
from nli.features.sources import VectorSource
from nli.project.params import Params
from nli.syntax.parsers import fetch_parser

from .common import (
    CHALLENGE_SOURCE,
    CORPUS_SOURCE,
    ENCODER_SOURCE,
    OFFICIAL_TAGS,
    PARSER_SOURCE,
    VECTOR_SOURCE,
    XNLI_SOURCE,
    run,
    write_metrics,
)


def main(params: Params) -> None:
    vectors = VectorSource(params.vectors, params.download)
    challenges = challenge_files(params.challenge, params.data, params.download)
    xnli = xnli_files(params.xnli, params.download)
    if params.xnli.foreign:
        xnli |= model_files(params.xnli.translator, "translator")
    corpus: dict[str, str] = {"name": params.data.corpus}
    if params.data.corpus in CORPORA:
        archive, _ = CORPORA[params.data.corpus]
        fetch(archive, params.download)
        corpus["checksum"] = params.download.resolve(archive).sha256
    tags = fetch_tags(params) if params.data.corpus == "multinli" else None
    parser = fetch_parser(params.parser.name, params.download)
    vectors.fetch()

    with replacing_folder(CORPUS_SOURCE) as folder:
        write_json(folder / "source.json", corpus)
        if tags:
            shutil.copy(tags, folder / OFFICIAL_TAGS.name)
    with replacing_folder(PARSER_SOURCE) as folder:
        write_json(folder / "source.json", parser.identity)
        if parser.name == "stanza":  # no published checksum pins these models, so DVC keeps them
            shutil.copytree(parser.folder / "en", folder / "en")
            shutil.copy(parser.folder / "resources.json", folder)
    write_links(CHALLENGE_SOURCE, sorted(challenges), challenges)
    write_links(XNLI_SOURCE, sorted(xnli), xnli)
    encoder = model_files(params.model.encoder, "encoder") if params.model.encoder else {}
    write_links(ENCODER_SOURCE, sorted(encoder), encoder)
    file = params.vectors.file
    write_links(VECTOR_SOURCE, vectors.identity, {"file": file} if file else {})

    sources = {"corpus": corpus, "parser": parser.identity, "vectors": vectors.identity}
    labels = {k: f"{v['name']} {v.get('checksum', '')[:8]}".strip() for k, v in sources.items()}
    write_metrics("download", labels)


def fetch_tags(params: Params) -> Path | None:
    """Their address is not certain, and no other figure depends on them."""
    try:
        return fetch(MULTINLI_TAGS, params.download)
    except InputError as error:
        print(f"Going on without downloading MultiNLI's official tags. {error}", file=sys.stderr)
        return None


def model_files(name: str, role: str) -> dict[str, Path]:
    """Those of a Hugging Face model that is named by its folder."""
    return {f"{role}-{file.name}": file for file in Path(name).glob("*") if file.is_file()}


def write_links(target: Path, about: Any, files: dict[str, Path]) -> None:
    """Through a link, DVC sees an edit to a user's file."""
    with replacing_folder(target) as folder:
        write_json(folder / "source.json", about)
        for name, file in files.items():
            (folder / name).symlink_to(file.absolute())


if __name__ == "__main__":
    run(main)
