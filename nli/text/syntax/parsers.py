"""Finding a parser by its name, downloading its files if it has to, and loading it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nli.core.download import DownloadSettings
from nli.core.files import fingerprint, read_json
from nli.text.cleaning.normalize import normalize
from nli.text.syntax.builtin_parser import BUILTIN_PARSER, BuiltinParser, builtin_identity
from nli.text.syntax.settings import ParserName
from nli.text.syntax.spacy_model import ARCHIVE, MODEL, fetch_spacy_model
from nli.text.syntax.stanza_parser import StanzaParser, fetch_stanza_models, loaded_files
from nli.text.syntax.tree import Parse, Parser, Trees


@dataclass(frozen=True)
class NormalizingParser:
    """Normalizes each text before `parser` reads it, so the words are those of the normal form."""

    parser: Parser

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        """Return one parse for each of the `texts`, in order."""
        return self.parser.parse([normalize(text) for text in texts])

    def trees(self, texts: Sequence[str]) -> Trees:
        """Return the words, heads and relations of `texts` as flat arrays."""
        return self.parser.trees([normalize(text) for text in texts])


@dataclass(frozen=True)
class ParserModel:
    """A parser's files on disk. Unlike a loaded parser, this can be sent to another process.

    Attributes:
        name: Which of the parsers it is.
        folder: The folder that holds its files.
        identity: Its name, version, model and checksum, which tell it from any other parser on
            any machine. A trained model records them.
    """

    name: ParserName
    folder: Path
    identity: dict[str, str]

    def load(self, gpu: int | None = None) -> Parser:
        """Load the parser. Stanza runs on the GPU numbered `gpu`, and the others on the CPU."""
        if self.name == "builtin":
            return NormalizingParser(BuiltinParser(self.folder))
        if self.name == "stanza":
            return NormalizingParser(StanzaParser(self.folder, gpu))
        from nli.text.syntax.spacy_parser import SpacyParser  # spaCy is slow to import.

        return NormalizingParser(SpacyParser(self.folder))

    def usable_gpus(self) -> int:
        """Return how many of this machine's GPUs the parser can run on."""
        if self.name != "stanza":
            return 0
        from nli.core.device import gpu_count  # torch is slow to import.

        return gpu_count()

    def has_checksum(self, checksum: str | None) -> bool:
        """Return whether this is the parser for which a trained model recorded `checksum`.

        Model folders of formats 1 and 2 hashed all of Stanza's files, whether it loads them or not.
        """
        return checksum == self.identity["checksum"] or (
            self.name == "stanza" and checksum == fingerprint(sorted(self.folder.glob("en/*/*.pt")))
        )


def fetch_parser(name: ParserName, download: DownloadSettings) -> ParserModel:
    """Return the parser called `name`, getting any files that it lacks as `download` says."""
    if name == "builtin":
        return ParserModel(name, BUILTIN_PARSER, builtin_identity())
    from importlib.metadata import version  # It is slow to import.

    if name == "spacy":
        folder = fetch_spacy_model(download)
        model = {"model": MODEL, "checksum": download.resolve(ARCHIVE).sha256}
    else:
        folder = fetch_stanza_models(download)
        model = {"model": "en", "checksum": fingerprint(loaded_files(folder))}
    return ParserModel(name, folder, {"name": name, "version": version(name), **model})


def recorded_parser(record: Path, download: DownloadSettings) -> ParserModel:
    """Return the parser that the download stage recorded.

    Args:
        record: The stage's folder for the parser. It holds source.json, and Stanza's models too.
        download: How to get the files of any other parser.
    """
    identity = read_json(record / "source.json")
    if identity["name"] == "stanza":
        return ParserModel("stanza", record, identity)
    return fetch_parser(identity["name"], download)
