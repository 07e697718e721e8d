"""Opening a model of any kind by its name."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nli.core.download import DownloadSettings
from nli.corpus.limits import MAX_EVIDENCE_WORDS
from nli.corpus.settings import DataSettings
from nli.errors import InputError
from nli.store.folder_model import FolderModel
from nli.store.locate import default_model, locate
from nli.store.model import Model


def open_model(
    name: str | Path | None,
    *,
    role: str = "model",
    lock: Path | None = None,
    label_map: Mapping[Any, Any] | None = None,
    device: object = None,
    workers: int = 1,
    downloads: str | Path | DownloadSettings | None = None,
    vectors: str | Path | None = None,
    long_premises: str | None = None,
) -> Model:
    """Find a model and read its description. Its weights are not loaded yet.

    Args:
        name: A folder, "ready", or "OWNER/NAME" on the Hugging Face hub. None stands for the
            workspace's trained model, and outside a workspace for "ready".
        role: What error messages call the model, such as "teacher".
        lock: The file that pins hub models to commits. By default, the cache's own is used.
        label_map: What the model's or the user's own label words mean.
        device: A torch device or its name. By default, the best one for the model is used.
        workers: The number of processes that will share the work. They run on the CPU.
        downloads: A folder of archives to use instead of the network, or the download settings.
        vectors: The file of word vectors of a model that was trained on the user's own.
        long_premises: "evidence" or "whole", to override how the model reads a long premise.
    """
    if long_premises not in (None, "evidence", "whole"):
        raise InputError(f"long_premises is {long_premises!r}. Write evidence or whole.")
    meanings = DataSettings.checked({"label_map": dict(label_map or {})}, "The options").label_map
    device_name = _checked_device(device, workers)
    located = locate(default_model() if name is None else name, lock, role)
    model: Model
    if located.is_classifier:
        from nli.store.classifier import ClassifierModel  # It imports torch.

        model = ClassifierModel(located, role, device_name, meanings)
    else:
        if not isinstance(downloads, DownloadSettings):
            downloads = DownloadSettings(folder=str(downloads) if downloads else None)
        vector_file = Path(vectors) if vectors else None
        model = FolderModel(located, device_name, downloads, vector_file, meanings)
    if long_premises == "whole":
        model.whole_premise_words = None
    elif long_premises == "evidence":
        model.whole_premise_words = model.whole_premise_words or MAX_EVIDENCE_WORDS
    return model


def _checked_device(device: object, workers: int) -> str | None:
    """Return the name of the device to use, or None if the model may choose."""
    if device is None:
        return "cpu" if workers > 1 else None
    if str(device) == "cpu":
        return "cpu"
    from nli.core.device import best_device  # It imports torch.

    chosen = best_device(str(device))
    if workers > 1 and chosen.type != "cpu":
        raise InputError(f"Workers run on the CPU. Leave out --workers, or --device {device}.")
    return str(chosen)
