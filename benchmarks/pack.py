"""Make an archive with everything that `benchmarks.gpu` needs on a machine with no network.

The archive holds the code, a sample of the training arrays, and some small libraries. The other
machine needs only x86 Linux, Python 3.12, torch, numpy and pytest.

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

from benchmarks.gpu import FEATURES, MAX_PAIRS, require_features
from benchmarks.scratch import PROJECT
from nli.core.files import replacing
from nli.text.arrays import Arrays, Features

ARCHIVE = Path("dist/gpu.tar.gz")
MAX_BYTES = 60_000_000
CODE = "nli benchmarks stages tests/gpu tests/support pyproject.toml params.yaml".split()
# filelock and jinja2 are needed too, but are installed with torch.
LIBRARIES = "pydantic ruamel.yaml safetensors tqdm".split()
PLATFORMS = "manylinux2014_x86_64", "manylinux_2_28_x86_64"
RUN_SCRIPT = """#!/bin/sh
cd "$(dirname "$0")"
PYTHONPATH=libraries exec ${PYTHON:-python3} -m benchmarks.gpu "$@"
"""


def without_unused(arrays: Arrays) -> Arrays:
    """Return `arrays` without the texts and the word vectors that none of its pairs uses."""
    texts, new_text_index = np.unique([arrays.premise, arrays.hypothesis], return_inverse=True)
    is_kept = np.repeat(np.isin(np.arange(len(arrays.length)), texts), arrays.length)
    words, new_word_index = np.unique(arrays.word[is_kept], return_inverse=True)
    return replace(
        arrays,
        vectors=arrays.vectors[words],
        length=arrays.length[texts],
        word=new_word_index.astype(np.int32),
        head=arrays.head[is_kept],
        relation=arrays.relation[is_kept],
        premise=new_text_index[0].astype(np.int32),
        hypothesis=new_text_index[1].astype(np.int32),
        vocabulary=[arrays.vocabulary[word] for word in words],
        texts=[arrays.texts[text] for text in texts],
    )


def install_libraries(target: Path) -> None:
    """Install `LIBRARIES` into the folder `target`, as wheels for the other machine."""
    options = ["--quiet", "--no-compile", "--only-binary=:all:", "--python-version=3.12"]
    options += [f"--platform={platform}" for platform in PLATFORMS]
    options += [f"--target={target}", f"--constraint={PROJECT / 'constraints.txt'}"]
    subprocess.check_call([sys.executable, "-m", "pip", "install", *options, *LIBRARIES])


def _skip_bytecode(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if "__pycache__" in entry.name else entry


def main() -> None:
    """Write the archive to `ARCHIVE`, unless it would be larger than `MAX_BYTES`."""
    require_features()
    features = Features.load(FEATURES)
    splits = {
        name: without_unused(arrays.select(slice(MAX_PAIRS)))
        for name, arrays in features.splits.items()
    }
    with tempfile.TemporaryDirectory() as scratch, replacing(ARCHIVE) as draft:
        root = Path(scratch)
        Features(splits, features.origin).save(root / FEATURES)
        for name in CODE:
            copy = shutil.copytree if (PROJECT / name).is_dir() else shutil.copy
            copy(PROJECT / name, root / name)
        install_libraries(root / "libraries")
        (root / "run").write_text(RUN_SCRIPT)
        (root / "run").chmod(0o755)
        with tarfile.open(draft, "w:gz", compresslevel=3) as archive:
            archive.add(root, "gpu", filter=_skip_bytecode)
        size = draft.stat().st_size
        if size > MAX_BYTES:
            raise SystemExit(
                f"Error: the archive would take {size / 1e6:.0f} MB, and the limit is "
                f"{MAX_BYTES / 1e6:.0f} MB. Prepare a smaller dev set."
            )
    print(f"{ARCHIVE} takes {size / 1e6:.0f} MB. Unpack it on the other machine, and run gpu/run.")


if __name__ == "__main__":
    main()
