"""Finding the exact parser and word vectors that a model was trained with.

A model's description records each by name and checksum. Any others are refused, because the model
would give different answers with them.
"""

from pathlib import Path

from nli.core.download import DownloadSettings
from nli.core.progress import say
from nli.errors import InputError
from nli.text.syntax.parsers import ParserModel, fetch_parser
from nli.text.syntax.settings import ParserSettings
from nli.text.vectors.compressed import builtin_checksum, builtin_vectors
from nli.text.vectors.lookup import CachedVectors, Vectors
from nli.text.vectors.settings import NAMED_SOURCES, VectorSettings
from nli.text.vectors.sources import VectorSource


def named_parser(named: dict[str, str], download: DownloadSettings) -> ParserModel:
    """Return the parser that `named` identifies. If it must be fetched, `download` says how."""
    name = ParserSettings.checked({"name": named.get("name")}, "The model's parser").name
    parser = fetch_parser(name, download)
    if not parser.has_checksum(named.get("checksum")):
        if name == "builtin":
            raise _other_builtin_error("parser")
        raise InputError(
            f"The model was trained with other {name} models than those in {parser.folder}. "
            "Put the ones that it was trained with in a folder, and name that with --downloads."
        )
    if parser.identity["version"] != named.get("version"):
        say(
            f"The model was trained with {name} {named.get('version')}, and this is "
            f"{parser.identity['version']}. The parser's weights are the same."
        )
    return parser


def named_vectors(
    named: dict[str, str], download: DownloadSettings, model: Path, file: Path | None
) -> Vectors:
    """Open the word vectors that a model was trained with.

    Args:
        named: Their name and checksum, from the model's description.
        download: Where to fetch published vectors from.
        model: The model's folder. A user's own file of vectors is looked for there.
        file: The path of that file, if it is kept somewhere else.
    """
    name, checksum = named.get("name", ""), named.get("checksum", "none")
    if name == "builtin" and not file:
        if checksum != builtin_checksum():
            raise _other_builtin_error("vectors")
        return builtin_vectors()
    if file:
        return _source(name, checksum, download, model, file).open()
    # The source is looked for only if the cache lacks the vectors, or they turn out to be damaged.
    return CachedVectors(checksum, lambda: _source(name, checksum, download, model, None).read())


def _other_builtin_error(part: str) -> InputError:
    return InputError(
        f"The model was trained with other files for the built-in {part} than this installation "
        "has. Install the copy of rhd-nli that it was trained with."
    )


def _source(
    name: str, checksum: str, download: DownloadSettings, model: Path, file: Path | None
) -> VectorSource:
    if file or name not in NAMED_SOURCES:
        file = file or model / Path(name).name
        if not file.is_file():
            raise InputError(
                f"The model needs the vectors in {name!r}, and there is no {file}. "
                "Copy that file into the model folder, or name it with --vectors."
            )
    source = VectorSource(VectorSettings(source=str(file.absolute() if file else name)), download)
    if source.identity["checksum"] != checksum:
        raise InputError(
            f"{file or name} differs from the {name!r} that the model was trained with. "
            "Name that file with --vectors."
        )
    return source
