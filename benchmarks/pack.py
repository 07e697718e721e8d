"""Pack `benchmarks.gpu` for a Linux machine with only Python 3.12, torch, numpy and pytest.

Usage: python -m benchmarks.pack
"""

import shutil
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.gpu import FEATURES, MOST_PAIRS
from benchmarks.scratch import PROJECT
from nli.core.files import replacing
from nli.text.arrays import Arrays, Features

ARCHIVE, MOST_BYTES = Path("dist/gpu.tar.gz"), 60_000_000
CODE = "nli benchmarks stages tests/gpu tests/support pyproject.toml params.yaml".split()
LIBRARIES = "pydantic ruamel.yaml safetensors tqdm".split()  # torch brings filelock and jinja2
PLATFORMS = "manylinux2014_x86_64", "manylinux_2_28_x86_64"
RUN = """#!/bin/sh
cd "$(dirname "$0")"
PYTHONPATH=libraries exec ${PYTHON:-python3} -m benchmarks.gpu "$@"
"""


def alone(arrays: Arrays) -> Arrays:
    """Without the texts and words that none of its pairs has."""
    texts, text = np.unique([arrays.premise, arrays.hypothesis], return_inverse=True)
    kept = np.repeat(np.isin(np.arange(len(arrays.length)), texts), arrays.length)
    words, word = np.unique(arrays.word[kept], return_inverse=True)
    return replace(
        arrays,
        vectors=arrays.vectors[words],
        length=arrays.length[texts],
        word=word.astype(np.int32),
        head=arrays.head[kept],
        relation=arrays.relation[kept],
        premise=text[0].astype(np.int32),
        hypothesis=text[1].astype(np.int32),
        vocabulary=[arrays.vocabulary[k] for k in words],
        texts=[arrays.texts[k] for k in texts],
    )


def main() -> None:
    if not FEATURES.is_dir():
        raise SystemExit(f"Error: there is no {FEATURES}. Make it with `dvc repro embed`.")
    whole = Features.load(FEATURES)
    splits = {name: alone(x.select(slice(MOST_PAIRS))) for name, x in whole.splits.items()}
    with tempfile.TemporaryDirectory() as scratch, replacing(ARCHIVE) as draft:
        root = Path(scratch)
        Features(splits, whole.origin).save(root / FEATURES)
        for name in CODE:
            copy = shutil.copytree if (PROJECT / name).is_dir() else shutil.copy
            copy(PROJECT / name, root / name)
        options = ["--quiet", "--no-compile", "--only-binary=:all:", "--python-version=3.12"]
        options += [f"--platform={x}" for x in PLATFORMS]
        options += [f"--target={root / 'libraries'}", f"--constraint={PROJECT / 'constraints.txt'}"]
        subprocess.check_call([sys.executable, "-m", "pip", "install", *options, *LIBRARIES])
        (root / "run").write_text(RUN)
        (root / "run").chmod(0o755)
        with tarfile.open(draft, "w:gz", compresslevel=3) as archive:
            archive.add(root, "gpu", filter=lambda x: None if "__pycache__" in x.name else x)
        if (size := draft.stat().st_size) > MOST_BYTES:
            raise SystemExit(f"Error: it takes {size / 1e6:.0f} MB. Prepare a smaller dev set.")
    print(f"{ARCHIVE} has {size / 1e6:.0f} MB. Unpack it there, and run gpu/run.")


if __name__ == "__main__":
    main()
