"""The time and peak memory that it takes to convert vectors the size of GloVe 840B for the cache.

Usage: python -m benchmarks.glove

It generates a zip of random vectors in place of the real download, and needs 8 GB of disk.
"""

import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np

from benchmarks.scratch import own_peak
from nli.core.files import read_json
from nli.text.vectors.files import write_vectors
from nli.text.vectors.glove import read_glove

WORDS, WIDTH = 2_196_017, 300


def main() -> None:
    """Generate the zip, convert it, and print the time and memory of the conversion."""
    numbers = np.random.default_rng(0).normal(0, 0.4, (1000, WIDTH))
    rows = [" ".join(f"{number:.5f}" for number in row) for row in numbers]
    with tempfile.TemporaryDirectory() as scratch:
        archive, folder = Path(scratch, "glove.zip"), Path(scratch, "converted")
        with (
            zipfile.ZipFile(archive, "w") as zipped,
            zipped.open("glove.txt", "w", force_zip64=True) as file,
        ):
            for word in range(WORDS):
                file.write(f"word{word} {rows[word % len(rows)]}\n".encode())
        folder.mkdir()
        start = time.perf_counter()
        write_vectors(folder, read_glove(archive))
        seconds, shape = time.perf_counter() - start, read_json(folder / "shape.json")
    print(f"{shape[0]:,} rows of {shape[1]} in {seconds:.0f} s. Peak: {own_peak():.2f} GB")


if __name__ == "__main__":
    main()
