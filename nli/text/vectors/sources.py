"""Opening the source of word vectors that the settings name, and downloading it if necessary."""

from collections.abc import Iterator
from pathlib import Path

from nli.core.download import Archive, DownloadSettings, fetch
from nli.core.files import file_hash, read_json
from nli.errors import InputError
from nli.text.syntax.spacy_model import ARCHIVE, fetch_spacy_model, read_spacy_vectors
from nli.text.vectors.compressed import builtin_checksum, builtin_vectors
from nli.text.vectors.files import Block
from nli.text.vectors.glove import read_glove
from nli.text.vectors.lookup import CachedVectors, Vectors, is_converted
from nli.text.vectors.settings import NAMED_SOURCES, VectorSettings

GLOVE = Archive(
    "glove",
    "glove.840B.300d.zip",
    "https://nlp.stanford.edu/data/glove.840B.300d.zip",
    "c06db255e65095393609f19a4cfca20bf3a71e20cc53e892aafa490347e3849f",
)


class VectorSource:
    """A source of word vectors. Making one reads no vectors and downloads nothing.

    Args:
        settings: Which source it is.
        download: How to get the source, if it has to be downloaded.

    Attributes:
        identity: The source's name and checksum, which a trained model records.
    """

    def __init__(self, settings: VectorSettings, download: DownloadSettings) -> None:
        self.settings, self.download = settings, download
        if file := settings.file:
            if not file.is_file():
                raise InputError(
                    f"vectors.source is {settings.source!r}, and there is no such file. "
                    f"Use {', '.join(NAMED_SOURCES)}, or the path of a file in GloVe's text format."
                )
            name, checksum = file.name, file_hash(file)
        elif settings.source == "builtin":
            name, checksum = "builtin", builtin_checksum()
        else:
            name = settings.source
            checksum = download.resolve(ARCHIVE if name == "spacy" else GLOVE).sha256
        self.identity = {"name": name, "checksum": checksum}

    def fetch(self) -> None:
        """Download what `open` will need."""
        if self.settings.source != "builtin" and not is_converted(self.identity["checksum"]):
            self._path()

    def open(self) -> Vectors:
        """Return the vectors. All but the built-in ones are converted into the cache first."""
        if self.settings.source == "builtin":
            return builtin_vectors()
        return CachedVectors(self.identity["checksum"], self.read)

    def read(self) -> Iterator[Block]:
        """Read a download or a user's file itself, and not the cache's conversion of it."""
        if self.settings.source == "spacy":
            return read_spacy_vectors(self._path())
        # The cache can be rebuilt long after the file was hashed, so it is hashed again.
        file = self.settings.file
        if file and not (file.is_file() and file_hash(file) == self.identity["checksum"]):
            raise InputError(f"{file} has changed since it was opened. Restore it, and run again.")
        return read_glove(self._path())

    def _path(self) -> Path:
        if self.settings.source == "spacy":
            return fetch_spacy_model(self.download, "vectors")
        return self.settings.file or fetch(GLOVE, self.download)


def recorded_vectors(
    record: Path, settings: VectorSettings, download: DownloadSettings
) -> VectorSource:
    """Return the vectors that the download stage recorded.

    They differ from `settings` if a model that is being fine-tuned has brought its own.

    Args:
        record: The stage's folder for the vectors, which holds source.json.
        settings: The `vectors` section of params.yaml, which has the path of a user's own file.
        download: How to get any other source.
    """
    name = read_json(record / "source.json")["name"]
    is_named_source = name in NAMED_SOURCES and not (settings.file and settings.file.name == name)
    return VectorSource(VectorSettings(source=name) if is_named_source else settings, download)
