"""Model folders with random weights, the real parser and its vectors."""

import subprocess
import sys

import torch

from nli.core.download import DownloadSettings
from nli.corpus.labels import LABELS
from nli.store.description import Description
from nli.store.network import Network, build_module
from nli.text.vectors.settings import VectorSettings
from nli.text.vectors.sources import VectorSource
from tests.support.variants import small_settings


def save_model(folder, parser, variant=None, **about):
    vectors = VectorSource(VectorSettings(), DownloadSettings()).identity
    description = Description(
        model=small_settings(variant or {}),
        relations=["det", "nsubj", "root"],
        parser=parser.identity,
        **{"vectors": vectors, "vector_width": 300, "labels": list(LABELS)} | about,
    )
    torch.manual_seed(0)
    Network(description, build_module(description)).save(folder)
    return folder


def nli_process(*arguments, **options):
    command = [sys.executable, "-m", "nli", *map(str, arguments)]
    return subprocess.run(command, text=True, capture_output=True, **options)
