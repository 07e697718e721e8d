"""Stanza's English parser, which gives Universal Dependencies itself."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from nli.core.cache import ChecksumError, is_write_failure, open_cached
from nli.core.download import DownloadSettings, failure_cause
from nli.core.files import file_hash, read_json
from nli.errors import InputError
from nli.text.syntax.tree import ROOT, Parse, Trees, flatten_parses

PROCESSORS = "tokenize,mwt,pos,lemma,depparse"


class StanzaParser:
    """Stanza's pipeline, loaded from disk.

    Args:
        folder: The folder that `fetch_stanza_models` returns.
        gpu: The number of the GPU to run on, or None for the CPU.
    """

    def __init__(self, folder: Path, gpu: int | None = None) -> None:
        import stanza

        try:
            self.pipeline = stanza.Pipeline(
                "en",
                dir=str(folder),
                processors=PROCESSORS,
                download_method=None,
                device="cpu" if gpu is None else f"cuda:{gpu}",
                verbose=False,
            )
        except Exception as error:  # Stanza and torch raise many kinds for a damaged model
            remedy = "Download them again."
            if gpu is not None and "cuda" in str(error).lower():
                remedy = "Set CUDA_VISIBLE_DEVICES= to use the CPU."
            raise InputError(
                f"Stanza cannot load its models from {folder} ({str(error)[:200]}). {remedy}"
            ) from None

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        """Return one parse for each of the `texts`, in order."""
        return [_to_parse(document) for document in self.pipeline.bulk_process(list(texts))]

    def trees(self, texts: Sequence[str]) -> Trees:
        """Return the words, heads and relations of `texts` as flat arrays."""
        return flatten_parses(self.parse(texts))


def _to_parse(document: Any) -> Parse:
    parse = Parse([], [], [], [], [], [])
    for number, sentence in enumerate(document.sentences):
        start = len(parse.word)  # Stanza counts from 1 in every sentence, and 0 is the root
        for word in sentence.words:
            parse.sentence.append(number)
            parse.word.append(word.text)
            parse.head.append(start + word.head - 1 if word.head else ROOT)
            parse.relation.append(word.deprel if word.head else "root")
            parse.pos.append(word.upos)
            parse.features.append(word.feats or "")
    return parse


def fetch_stanza_models(download: DownloadSettings) -> Path:
    """Return the folder with Stanza's resources.json and English models.

    It is in the cache, where missing or damaged models are downloaded, unless `download` names a
    folder of the user's.
    """
    if download.folder is None:
        name = f"stanza/{version('stanza')}"
        return open_cached(name, lambda folder: _download(folder, download.retries), _check)
    folder = Path(download.folder, "stanza")
    if not (folder / "resources.json").is_file():
        raise InputError(
            f"{folder} does not hold Stanza's models. Fill it with stanza.download('en', "
            f"model_dir='{folder}', processors='{PROCESSORS}'), or set download.folder to null."
        )
    return folder


def loaded_files(folder: Path) -> list[Path]:
    """Return the model files in `folder` that the pipeline reads, as Stanza itself lists them."""
    try:
        needed = _needed_models(read_json(folder / "resources.json"))
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{folder}/resources.json is damaged ({error}). Download it again."
        ) from None
    files = {folder / "en" / kind / f"{name}.pt" for kind, name in needed}
    return sorted(filter(Path.is_file, files))


def _needed_models(resources: dict[str, Any]) -> list[tuple[str, str]]:
    """Return the kind and the name of each model that the pipeline needs."""
    from stanza.resources import common

    *_, package, wanted = common.process_pipeline_parameters("en", None, "default", PROCESSORS)
    chosen = common.maintain_processor_list(resources, "en", package, wanted)
    return common.flatten_processor_list(common.add_dependencies(resources, "en", chosen))


def _check(folder: Path) -> Path:
    """Return `folder` if each model that the pipeline reads has the MD5 in Stanza's index."""
    resources = read_json(folder / "resources.json")
    for kind, name in _needed_models(resources):
        file = folder / "en" / kind / f"{name}.pt"
        listed = resources["en"][kind][name]
        if file_hash(file, "md5") not in (listed["md5"], listed.get("alternate_md5")):
            raise ChecksumError(f"{file} has changed.")
    return folder


def _download(folder: Path, retries: int) -> None:
    import stanza

    for _ in range(retries + 1):
        try:
            stanza.download("en", model_dir=str(folder), processors=PROCESSORS)
            return
        except ValueError:  # Stanza checks each model against the md5 in its index
            cause = "what the server sent is corrupt or incomplete"
        except Exception as error:  # Stanza uses two HTTP clients, whose errors share no base.
            if is_write_failure(error):
                raise
            cause = failure_cause(error)
    raise InputError(
        f"Could not download Stanza's English models: {cause}. Check the network, "
        "or put them in a folder's stanza/ and set download.folder to that folder."
    )
