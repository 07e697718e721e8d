"""Rebuild the built-in word vectors: choose the commonest words and compress spaCy's vectors.

Usage: python -m nli.training.builtin.vectors TEXT_FILES...

`nli.text.vectors.compressed` explains the format and reads it.
"""

import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
import wordfreq

from nli.core.download import DownloadSettings
from nli.core.files import file_hash, replacing, write_json
from nli.text.cleaning.normalize import normalize
from nli.text.syntax.tokenizer import split_chunk
from nli.text.vectors import compressed
from nli.text.vectors.settings import VectorSettings
from nli.text.vectors.sources import VectorSource
from nli.training.builtin.command import run_command
from nli.training.builtin.quantizer import quantize
from nli.training.builtin.texts import describe_inputs, read_texts

# The fraction of the words, commonest first, that each stage of the code is stored for.
STAGE_FRACTIONS = (1.0, 0.28, 0.08)
# The models take two words to be the same if their cosine is over 0.9999. This leaves a margin.
MAX_COSINE = 0.999
CREDITS = [
    {
        "what": "The vectors: GloVe 840B, as spaCy's en_core_web_lg 3.8.0 holds them",
        "credit": "Pennington, Socher and Manning 2014; Explosion",
        "licence": "PDDL 1.0 (GloVe); MIT (en_core_web_lg)",
    },
    {
        "what": "The choice of words: the frequencies of wordfreq, and counts in the inputs",
        "credit": "Speer 2022, and the sources that wordfreq credits",
        "licence": "CC BY-SA 4.0 (wordfreq's data)",
    },
]


def word_frequencies(texts: Iterable[str]) -> dict[str, float]:
    """Return each lower-case word's frequency in `texts` plus its frequency in general English.

    The texts supply punctuation, numbers and the parts of contractions. wordfreq supplies the
    everyday words that the texts happen to lack.
    """
    chunk_counts = Counter(chunk for text in texts for chunk in normalize(text).split())
    counts: Counter[str] = Counter()
    for chunk, count in chunk_counts.items():
        for word in split_chunk(chunk):
            counts[word.lower()] += count
    frequencies, total = dict(wordfreq.get_frequency_dict("en")), counts.total()
    for word, count in counts.items():
        frequencies[word] = frequencies.get(word, 0) + count / total
    return frequencies


def commonest_words(
    frequencies: dict[str, float], source: VectorSource, count: int
) -> tuple[list[str], np.ndarray]:
    """Return the commonest words that have a vector, commonest first, and their vectors.

    Args:
        frequencies: How common each word is.
        source: The vectors to choose from.
        count: How many words to return. A word whose vector repeats that of a commoner word is
            passed over.
    """
    ranked = sorted(frequencies, key=lambda word: (-frequencies[word], word))
    ranked = [word for word in ranked if len(word.encode()) <= compressed.MAX_WORD_BYTES]
    matrix, known = source.open().look_up(ranked)
    rows = np.flatnonzero(known & matrix.any(axis=1))[: count + count // 50]  # some to spare
    rows = np.delete(rows, repeated_rows(matrix[rows]))[:count]
    return [ranked[row] for row in rows], matrix[rows]


def repeated_rows(matrix: np.ndarray) -> list[int]:
    """Return the rows of `matrix` whose cosine with an earlier row is over `MAX_COSINE`."""
    unit = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    # Two such rows are close along any axis, so after sorting along the axis of greatest variance,
    # each row need only meet those that follow it within `reach`.
    positions = unit @ np.linalg.eigh(np.cov(unit[::10].T))[1][:, -1].astype(np.float32)
    order = np.argsort(positions)
    unit, positions, reach = unit[order], positions[order], (2 - 2 * MAX_COSINE) ** 0.5
    repeated: set[int] = set()
    for start in range(0, len(unit), 512):
        end = np.searchsorted(positions, positions[start : start + 512][-1] + reach, "right")
        close = np.argwhere(unit[start : start + 512] @ unit[start:end].T > MAX_COSINE)
        repeated.update(max(pair) for pair in order[start + close].tolist() if pair[0] != pair[1])
    return sorted(repeated)


def compress(words: Sequence[str], matrix: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    """Return the arrays that `CompressedVectors` reads.

    Args:
        words: The words, commonest first.
        matrix: The vector of each word.
        seed: The seed that chooses the first centroids.
    """
    generator = np.random.default_rng(seed)
    keys = np.array([word.encode() for word in words], compressed.WORD_TYPE)
    order = np.argsort(keys)
    norms = np.linalg.norm(matrix, axis=1).astype(np.float16)
    residual = matrix / norms[:, None].astype(np.float32)
    stage_counts, codebooks, codes = np.zeros(len(words), np.uint8), [], {}
    for stage, fraction in enumerate(STAGE_FRACTIONS):
        count = max(round(fraction * len(words)), 1)
        codebook, stage_codes, decoded = quantize(residual[:count], generator)
        residual[:count] -= decoded
        stage_counts[:count] += 1
        codebooks.append(codebook)
        codes[f"codes_{stage}"] = stage_codes[order[order < count]]
    return {
        "words": keys[order],
        "norms": norms[order],
        "stage_counts": stage_counts[order],
        "codebooks": np.stack(codebooks),
        **codes,
    }


def write_arrays(path: Path, arrays: dict[str, np.ndarray]) -> None:
    """Write `arrays` to an .npz file at `path`, with no date, so equal arrays give equal bytes."""
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, array in arrays.items():
            entry = zipfile.ZipInfo(f"{name}.npy")
            # Deflating the other arrays would slow loading down and save almost nothing.
            if name in ("words", "stage_counts"):
                entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w") as file:
                np.lib.format.write_array(file, array)


def rebuild(
    files: Annotated[list[Path], typer.Argument(help="Text or JSON Lines to count words in.")],
    out: Annotated[Path, typer.Option(help="The folder to write.")] = compressed.BUILTIN_VECTORS,
    words: Annotated[int, typer.Option(min=100, help="How many words to keep.")] = 100_000,
    seed: Annotated[int, typer.Option(help="The random seed.")] = 0,
) -> None:
    """Compress the vectors of the commonest words, and record how they were made."""
    vector_source = VectorSource(VectorSettings(source="spacy"), DownloadSettings())
    frequencies = word_frequencies(text for file in files for text in read_texts(file))
    chosen, matrix = commonest_words(frequencies, vector_source, words)
    write_arrays(out / compressed.ARRAYS, compress(chosen, matrix, seed))
    decoded, _ = compressed.CompressedVectors(out).look_up(chosen)
    errors = np.square(decoded - matrix).sum(axis=1) / np.square(matrix).sum(axis=1)
    record = {
        "checksum": file_hash(out / compressed.ARRAYS),
        "command": "python -m nli.training.builtin.vectors",
        "settings": {"words": words, "seed": seed, "stage_fractions": STAGE_FRACTIONS},
        "source": vector_source.identity,
        "wordfreq": version("wordfreq"),
        "inputs": describe_inputs(files),
        "results": {
            "words": len(chosen),
            "relative_squared_error": round(float(errors.mean()), 4),
            "relative_squared_error_in_running_text": round(
                float(np.average(errors, weights=[frequencies[word] for word in chosen])), 4
            ),
            "words_with_a_repeated_vector": len(repeated_rows(decoded)),
        },
        "credits": CREDITS,
    }
    write_json(out / compressed.RECORD, record)
    print(record["results"])


if __name__ == "__main__":
    run_command(rebuild)
