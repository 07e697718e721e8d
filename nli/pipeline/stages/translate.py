"""The translate stage: translate the dev and test pairs of XNLI into English.

XNLI is a test set in 15 languages, and the models read only English. The stage does nothing
unless `xnli.languages` lists some languages.
"""

from nli.core.hub.download import pinned_name
from nli.corpus.xnli import xnli_files
from nli.pipeline.params import Params
from nli.pipeline.workspace import Workspace, write_no_splits


def run(params: Params, workspace: Workspace) -> None:
    """Translate the languages that `params` lists, and write them to `workspace.translations`."""
    settings = params.xnli
    languages = {"languages": len(set(settings.languages))}
    files = xnli_files(settings, params.download)
    if not files:
        write_no_splits(workspace.translations)
        workspace.write_metrics("translate", languages)
        return

    # These are slow to import, and most runs do not translate.
    from nli.core.tables import write_splits
    from nli.text.translation.xnli import translate_xnli

    # "official" stands for the machine translations that are published with XNLI.
    if settings.foreign and settings.translator != "official":
        translator = pinned_name(settings.translator, "translator", workspace.hub_lock)
        settings = settings.model_copy(update={"translator": translator})
    cache = workspace.work / "translate"
    splits, metrics = translate_xnli(settings, files, params.data.seed, cache)
    write_splits(workspace.translations, splits)
    workspace.write_metrics("translate", languages | metrics)
