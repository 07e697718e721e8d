"""Put XNLI's dev and test pairs, in the chosen languages, into English."""

from nli.core.hub.download import pinned_name
from nli.core.tables import write_splits
from nli.corpus.xnli import xnli_files
from nli.pipeline.params import HUB_LOCK, Params

from . import common


def main(params: Params) -> None:
    splits: dict = {}
    metrics: dict = {}
    if files := xnli_files(params.xnli, params.download):
        from nli.text.translation.xnli import translate_xnli  # torch is slow to import

        settings = params.xnli
        if settings.foreign and settings.translator != "official":
            pinned = pinned_name(settings.translator, "translator", HUB_LOCK)
            settings = settings.model_copy(update={"translator": pinned})
        splits, metrics = translate_xnli(
            settings, files, params.data.seed, common.WORK / "translate"
        )
    write_splits(common.TRANSLATIONS, splits)
    common.write_metrics("translate", {"languages": len(set(params.xnli.languages)), **metrics})


if __name__ == "__main__":
    common.run(main)
