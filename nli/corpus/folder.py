"""Decides from file names which split each file in a user's folder belongs to.

No file is opened here. The function `read_folder` uses the result to read the files.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from nli.corpus.roles import DEV, TEST, TRAIN
from nli.errors import InputError
from nli.formats.read import SUFFIXES, stem_of, suffix_of

# The words that people use for each split.
SPLIT_BY_WORD = {
    **dict.fromkeys(["training", "train"], TRAIN),
    **dict.fromkeys(["development", "dev", "validation", "valid", "val", "trial"], DEV),
    **dict.fromkeys(["testing", "test"], TEST),
}
# One of those words in a file name, as in `snli_dev` or `trainset`, but not in `latest`.
SPLIT_WORD = re.compile(rf"(?<![a-z])({'|'.join(SPLIT_BY_WORD)})(?:set|data)?(?![a-z])")
# The end of the name of a Hugging Face shard, as in `train-00000-of-00003`.
SHARD_SUFFIX = re.compile(r"-[0-9]+-of-(?P<total>[0-9]+)(-[0-9a-f]+)?$")
# A number in a file name, as in `train_2`, unless it is a version such as `v2`.
PART_NUMBER = re.compile(r"[-_ ]?(?<![v\d])\d+")
# Files of these types probably hold data but cannot be read, so they cause an error.
UNREADABLE_DATA_SUFFIXES = (
    ".xls .xlsm .ods .pkl .pickle .arrow .feather .zip .bz2 .xz .zst .xml .db .tab".split()
)
# Files of these types are skipped, even with a name such as `train.py`.
NON_DATA_SUFFIXES = ".md .pdf .py .ipynb .yaml .yml .bak .orig .tmp".split()
# Files that come with a corpus but hold none of its splits, and editors' backups. The GLUE
# benchmark keeps the files from which it made its own under `original/`.
AUXILIARY_FILE = re.compile(
    r"(^|/)(readme|licen[cs]e|citation|sample_submission|dataset_(infos?|dict)\.json|original/)|~$"
)
# Hidden files, and the bookkeeping files of Microsoft Office, macOS and DVC.
HIDDEN_FILE = re.compile(r"(^|/)(\.|~\$|__macosx/)|\.dvc$")


class FolderFiles(NamedTuple):
    """The files of a user's folder, grouped by how they are used.

    Attributes:
        splits: The files of each split, by the split's name.
        unassigned: Data files whose names give no split. Each needs a column that gives the split
            of every row.
        skipped: Files that are not read, and that the user is told about.
    """

    splits: dict[str, list[Path]]
    unassigned: list[Path]
    skipped: list[Path]


def find_files(folder: Path, excluded: Collection[Path] = ()) -> FolderFiles:
    """Assign the files in a folder and its subfolders to splits.

    Args:
        folder: The folder to search. It may also be a single file, which is then the training
            split unless its name says otherwise.
        excluded: Files and subfolders to ignore because they have another use, such as word
            vectors.

    Raises:
        InputError: If a data file has an unsupported type, or the files of a split do not belong
            together.
    """
    if folder.is_file():
        return FolderFiles({_split_name(Path(folder.name)) or TRAIN: [folder]}, [], [])
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Set data.folder to the one with your files.")
    files = FolderFiles(defaultdict(list), [], [])
    excluded_paths = {path.resolve() for path in excluded}
    for file in sorted(filter(Path.is_file, folder.rglob("*"))):
        relative_name = file.relative_to(folder).as_posix().lower()
        if HIDDEN_FILE.search(relative_name) or _is_excluded(file, folder, excluded_paths):
            continue
        if AUXILIARY_FILE.search(relative_name) or _has_jsonl_copy(file) or not _is_data(file):
            files.skipped.append(file)
        elif suffix_of(file) not in SUFFIXES:
            raise InputError(
                f"{file} is of a type that cannot be read. "
                f"Save it as one of {', '.join(SUFFIXES)}, or move it out of the folder."
            )
        elif split_name := _split_name(file.relative_to(folder)):
            files.splits[split_name].append(file)
        else:
            files.unassigned.append(file)
    for split_name, parts in files.splits.items():
        _check_parts(split_name, parts, folder)
    return files


def find_corpus_file(folder: Path, name: str, official_pattern: str, section: str) -> Path:
    """Return the file of a public corpus that the user has put in a folder.

    A file with the official name is preferred. If that exists in several formats, the first in
    alphabetical order is taken, because XNLI's official .jsonl and .tsv files hold the same pairs.

    Args:
        folder: The folder to look in.
        name: This project's name for the file without a suffix, such as `hans`.
        official_pattern: The official file's name, or a glob pattern for it.
        section: The section of params.yaml that names the folder, for the error message.

    Raises:
        InputError: If there is no official file, and not exactly one file called `name`.
    """
    official_stem = Path(official_pattern.lower()).stem
    official = [file for file in folder.glob(official_pattern) if stem_of(file) == official_stem]
    if official:
        return min(official)
    renamed = [
        file for file in folder.glob("*") if stem_of(file) == name and suffix_of(file) in SUFFIXES
    ]
    if len(renamed) != 1:
        raise InputError(
            f"{folder} has {len(renamed)} files for {name}. Keep exactly one, with the official "
            f"name {official_pattern} or a name such as {name}.jsonl, or set {section}.folder to "
            "null to download it."
        )
    return renamed[0]


def _is_excluded(file: Path, folder: Path, excluded_paths: set[Path]) -> bool:
    """Return whether `file`, or a subfolder of `folder` that contains it, is excluded."""
    paths_below_folder = (path for path in (file, *file.parents) if folder in path.parents)
    return any(path.resolve() in excluded_paths for path in paths_below_folder)


def _has_jsonl_copy(file: Path) -> bool:
    """Return whether this is a .txt file of SNLI or MultiNLI that also exists as .jsonl."""
    is_official_text_file = re.match(r"(s|multi)nli_1\.0_.*txt", file.name) is not None
    return is_official_text_file and file.with_suffix(".jsonl").exists()


def _is_data(file: Path) -> bool:
    """Return whether a file's suffix, or a word such as `train` in its name, suggests data."""
    suffix = suffix_of(file)
    if suffix in NON_DATA_SUFFIXES:
        return False
    has_data_suffix = suffix in SUFFIXES or suffix in UNREADABLE_DATA_SUFFIXES
    return has_data_suffix or SPLIT_WORD.search(stem_of(file)) is not None


def _split_name(path: Path) -> str | None:
    """Return the split that a file's name gives, or else the name of a folder that contains it.

    A dev or test split keeps the rest of that name, as in `dev_matched`. All training files form
    one split. The result is None if no split is named, or if one name mentions two splits.
    """
    file_stem = SHARD_SUFFIX.sub("", stem_of(path))
    folder_names = [name.lower() for name in reversed(path.parent.parts)]
    for name in (file_stem, *folder_names):
        matches = list(SPLIT_WORD.finditer(name))
        if not matches:
            continue
        if len({SPLIT_BY_WORD[match[1]] for match in matches}) > 1:
            return None
        split = SPLIT_BY_WORD[matches[0][1]]
        if split == TRAIN:
            return TRAIN
        split += name[matches[0].end() :]
        # The ANLI corpus has a folder for each round, so R1/dev.jsonl is the split `dev_r1`.
        if anli_round := re.fullmatch(r"r\d+", path.parent.name.lower()):
            split += f"_{anli_round[0]}"
        return split
    return None


def _check_parts(split_name: str, files: list[Path], folder: Path) -> None:
    """Check that the files of one split are numbered parts of it, and that no shard is missing.

    Files whose names differ in anything else, such as `train_v1` and `train_v2`, are probably
    alternative versions, which should not be concatenated.
    """
    stems = [f"{file.parent.relative_to(folder)}/{stem_of(file)}".lower() for file in files]
    unnumbered = [PART_NUMBER.sub("", SHARD_SUFFIX.sub("", stem)) for stem in stems]
    for index, (file, stem) in enumerate(zip(files, stems, strict=True)):
        if unnumbered[index] != unnumbered[0] or stem in stems[:index]:
            raise InputError(
                f"{files[0]} and {file} are both the split {split_name}. Keep only one of them, "
                "or number them as parts, such as train_1 and train_2, or set data.folder to a "
                "subfolder that holds only one."
            )
        if shard := SHARD_SUFFIX.search(stem):
            shared_prefix, expected_count = stem[: shard.start() + 1], int(shard["total"])
            count = sum(other.startswith(shared_prefix) for other in stems)
            if count < expected_count:
                raise InputError(
                    f"{file} is one of {expected_count} shards, and the folder has {count}. "
                    "Add the others, or rename the file if you want to use only part of the split."
                )
