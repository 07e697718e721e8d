"""The download stage: fetch the corpora, parser, word vectors and models that the settings name.

The downloads go to the user's cache, outside the workspace. The stage's outputs are small records
of names and checksums, one folder for each kind of download. A later stage depends only on the
records that it needs, so other word vectors do not cause the corpus to be parsed again.
"""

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
from nli.pipeline.params import Params
from nli.pipeline.workspace import SOURCE_RECORD, Workspace
from nli.store.locate import ModelLocation, locate
from nli.store.resources import named_parser
from nli.text.syntax.parsers import ParserModel, fetch_parser
from nli.text.vectors.settings import NAMED_SOURCES, VectorSettings
from nli.text.vectors.sources import VectorSource


def run(params: Params, workspace: Workspace) -> None:
    """Download what `params` names, and write the records to `data/download/` in `workspace`."""
    # Everything is fetched before anything is written, so a failed download leaves no record.
    start = locate(params.train.start, workspace.hub_lock) if params.train.start else None
    parser, vectors = _parser_and_vectors(params, start, workspace)
    challenges = challenge_files(params.challenge, params.data, params.download)
    xnli = xnli_files(params.xnli, params.download)
    extras = extra_files(params.data)
    models = {"translator": _translator_name(params), "encoder": params.model.encoder_name}
    identities = {
        role: _model_identity(name, role, workspace.hub_lock) for role, name in models.items()
    }
    teacher = None
    if params.teacher.model:
        teacher = _locate_teacher(params.teacher.model, workspace.hub_lock)
    corpus = _fetch_corpora(params)
    tags = _fetch_multinli_tags(params) if params.data.corpus == "multinli" else None
    vectors.fetch()

    records: dict[Path, dict[str, Any]] = {
        workspace.corpus_source: corpus | {"other files": fingerprint(challenges, extras)},
        workspace.parser_source: parser.identity,
        workspace.vector_source: vectors.identity,
        workspace.xnli_source: {"files": fingerprint(xnli), "translator": identities["translator"]},
        workspace.encoder_source: {
            "encoder": identities["encoder"],
            "start": _start_identity(start) if start else None,
        },
        workspace.teacher_source: {"teacher": _teacher_identity(teacher) if teacher else None},
    }
    for folder, record in records.items():
        with replacing_folder(folder) as draft:
            write_json(draft / SOURCE_RECORD, record)
    if tags:
        shutil.copy(tags, workspace.official_tags)
    if parser.name == "stanza":
        # No published checksum pins Stanza's models, so DVC keeps a copy of the models themselves.
        shutil.copytree(parser.folder / "en", workspace.parser_source / "en")
        shutil.copy(parser.folder / "resources.json", workspace.parser_source)

    users_files = list(extras)
    for name in filter(None, models.values()):
        users_files += local_files(name)
    for model in teacher, start:
        if model and model.is_users_folder:
            users_files += model.files
    if vectors.settings.file:
        users_files.append(vectors.settings.file)
    if params.challenge.folder:
        users_files += challenges.values()
    if params.xnli.folder:
        users_files += xnli.values()
    _watch_files(users_files, workspace.watched)

    sources = {"corpus": corpus, "parser": parser.identity, "vectors": vectors.identity}
    metrics = {kind: _name_and_checksum(record) for kind, record in sources.items()}
    workspace.write_metrics("download", metrics)


def _translator_name(params: Params) -> str | None:
    """Return the name or folder of the translation model, or None if the run needs none."""
    if params.xnli.foreign and params.xnli.translator != "official":
        return params.xnli.translator
    return None


def _locate_teacher(name: str, hub_lock: Path) -> ModelLocation:
    """Find the teacher, which is the model whose label probabilities training will learn from."""
    teacher = locate(name, hub_lock, "teacher")
    if not teacher.is_classifier:
        teacher.raw_description()  # This fails if the folder is missing or holds no model.
    return teacher


def _teacher_identity(teacher: ModelLocation) -> list[str]:
    """Return the teacher's name, with its commit if it is on the hub, and a hash of its files."""
    files = [] if teacher.is_on_hub else teacher.files
    return [teacher.name, fingerprint(files)]


def _model_identity(name: str | None, role: str, hub_lock: Path) -> list[str] | None:
    """Return a model's name, with its commit if it is on the hub, and a hash of its local files."""
    if not name:
        return None
    return [pinned_name(name, role, hub_lock), fingerprint(local_files(name))]


def _fetch_corpora(params: Params) -> dict[str, Any]:
    """Download SNLI or MultiNLI if the run uses them, and return a record with their checksums."""
    record: dict[str, Any] = {"name": params.data.corpus}
    for name in (params.data.corpus, *params.data.extra):
        if name in CORPORA:
            archive, _ = CORPORA[name]
            fetch(archive, params.download)
            key = "checksum" if name == params.data.corpus else name
            record[key] = params.download.resolve(archive).sha256
    return record


def _fetch_multinli_tags(params: Params) -> Path | None:
    """Download MultiNLI's annotations of linguistic phenomena, or return None if that fails.

    A failure does not stop the run, because the file's address is not certain, and only the
    accuracy by phenomenon needs it.
    """
    try:
        return fetch(MULTINLI_TAGS, params.download)
    except InputError as error:
        say(f"Going on without downloading MultiNLI's official tags. {error}")
        return None


def _parser_and_vectors(
    params: Params, start: ModelLocation | None, workspace: Workspace
) -> tuple[ParserModel, VectorSource]:
    """Fetch the parser and the vectors. A model to fine-tune brings those it was trained with.

    A Hugging Face classifier reads plain text, and so brings neither.
    """
    description = start.raw_description() if start and not start.is_classifier else None
    if start is None or description is None or params.train.new_inputs:
        vectors = VectorSource(params.vectors, params.download)
        return fetch_parser(params.parser.name, params.download), vectors

    # A user's own file of vectors cannot be fetched, so `vectors.source` must name it.
    trained_with = description.get("vectors", {})
    vector_name = trained_with.get("name")
    settings = (
        VectorSettings(source=vector_name) if vector_name in NAMED_SOURCES else params.vectors
    )
    vectors = VectorSource(settings, params.download)
    if vectors.identity["checksum"] != trained_with.get("checksum"):
        raise InputError(
            f"train.start is {start.name}, which was trained with other files than vectors.source "
            f"selects. Set vectors.source to its {vector_name}."
        )
    parser = named_parser(description.get("parser", {}), params.download)
    if (parser.name, settings.source) != (params.parser.name, params.vectors.source):
        workspace.report(
            f"{start.name} brings its own parser ({parser.name}) and vectors ({settings.source}). "
            "To fine-tune it with parser.name and vectors.source, set train.new_inputs to true."
        )
    return parser, vectors


def _start_identity(start: ModelLocation) -> str:
    """Return a string that changes whenever the model to fine-tune does.

    For a model on the hub that is its name and commit, because its weights are not downloaded
    yet. For any other model it is a hash of its files.
    """
    return start.name if start.is_on_hub else fingerprint(start.files)


def _watch_files(files: list[Path], watched: Path) -> None:
    """Replace the symbolic links in the folder `watched` with one for each of `files`.

    The folder is one of this stage's dependencies in `dvc.yaml`, so DVC reruns the stage after an
    edit to any of the files, wherever they are.
    """
    watched.mkdir(parents=True, exist_ok=True)
    for link in filter(Path.is_symlink, watched.iterdir()):
        link.unlink()
    for number, file in enumerate(files):
        (watched / f"{number}-{file.name}").symlink_to(file.absolute())


def _name_and_checksum(record: dict[str, Any]) -> str:
    return f"{record['name']} {record.get('checksum', '')[:8]}".strip()
