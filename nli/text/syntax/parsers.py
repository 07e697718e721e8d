"""The two parsers behind one interface."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from nli.core.download import DownloadSettings
from nli.core.files import fingerprint, read_json
from nli.text.cleaning.normalize import normalize
from nli.text.syntax.settings import ParserName
from nli.text.syntax.spacy_model import ARCHIVE, MODEL, fetch_spacy_model
from nli.text.syntax.stanza_parser import StanzaParser, fetch_stanza_models, loaded_files
from nli.text.syntax.tree import Parse, Parser


@dataclass(frozen=True)
class NormalizingParser:
    """Gives a parser the normal form of each text, so its words are those of the normal form."""

    parser: Parser

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        return self.parser.parse([normalize(text) for text in texts])


@dataclass(frozen=True)
class ParserModel:
    """A parser on disk. Unlike a loaded one, it can be sent to another process."""

    name: ParserName
    folder: Path
    identity: dict[str, str]  # what tells it from any other parser, on any machine

    def load(self, gpu: int | None = None) -> Parser:
        if self.name == "stanza":
            return NormalizingParser(StanzaParser(self.folder, gpu))
        from nli.text.syntax.spacy_parser import SpacyParser  # spaCy is slow to import

        return NormalizingParser(SpacyParser(self.folder, self.identity["checksum"]))

    def usable_gpus(self) -> int:
        if self.name == "spacy":
            return 0
        from nli.core.device import gpu_count  # torch is slow to import

        return gpu_count()

    def has_checksum(self, checksum: str | None) -> bool:
        """Model folders of formats 1 and 2 hashed all of Stanza's files, loaded or not."""
        return checksum == self.identity["checksum"] or (
            self.name == "stanza" and checksum == fingerprint(sorted(self.folder.glob("en/*/*.pt")))
        )


def fetch_parser(name: ParserName, download: DownloadSettings) -> ParserModel:
    if name == "spacy":
        folder = fetch_spacy_model(download)
        model = {"model": MODEL, "checksum": download.resolve(ARCHIVE).sha256}
    else:
        folder = fetch_stanza_models(download)
        model = {"model": "en", "checksum": fingerprint(loaded_files(folder))}
    return ParserModel(name, folder, {"name": name, "version": version(name), **model})


def recorded_parser(record: Path, download: DownloadSettings) -> ParserModel:
    """The one that the download stage recorded in this folder, where it keeps Stanza's models."""
    identity = read_json(record / "source.json")
    if identity["name"] == "stanza":
        return ParserModel("stanza", record, identity)
    return fetch_parser("spacy", download)
