"""The role of each file in a user's folder."""

import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from nli.corpus.roles import DEV, TEST, TRAIN
from nli.errors import InputError
from nli.formats.read import SUFFIXES, stem_of, suffix_of

ROLES = {
    **dict.fromkeys(["training", "train"], TRAIN),
    **dict.fromkeys(["development", "dev", "validation", "valid", "val", "trial"], DEV),
    **dict.fromkeys(["testing", "test"], TEST),
}
ROLE = re.compile(rf"(?<![a-z])({'|'.join(ROLES)})(?:set|data)?(?![a-z])")
SHARD = re.compile(r"-([0-9]+)-of-([0-9]+)(-[0-9a-f]+)?$")
OTHER_DATA = ".xls .xlsm .ods .pkl .pickle .arrow .feather .zip .bz2 .xz .zst .xml .db .tab".split()
NO_DATA = ".md .pdf .py .ipynb .yaml .yml .bak .orig .tmp".split()
# What comes with the corpora. GLUE keeps the source of its files under original/.
COMPANIONS = re.compile(
    r"(^|/)(readme|licen[cs]e|citation|sample_submission|dataset_(infos?|dict)\.json|original/)|~$"
)
HIDDEN = re.compile(r"(^|/)(\.|~\$|__macosx/)|\.dvc$")


class Files(NamedTuple):
    splits: dict[str, list[Path]]
    unnamed: list[Path]  # these need a column that gives each row's split
    passed_over: list[Path]


def find_files(folder: Path, taken: Collection[Path] = ()) -> Files:
    """`taken` are files and folders that have some other use.

    One file alone is for training, unless its name says otherwise.
    """
    if folder.is_file():
        return Files({_split_name(Path(folder.name)) or TRAIN: [folder]}, [], [])
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Set data.folder to the one with your files.")
    found, elsewhere = Files(defaultdict(list), [], []), {path.resolve() for path in taken}
    for file in sorted(filter(Path.is_file, folder.rglob("*"))):
        path, suffix = file.relative_to(folder).as_posix().lower(), suffix_of(file)
        if HIDDEN.search(path) or _is_taken(file, folder, elsewhere):
            continue
        twin = (
            re.match(r"(s|multi)nli_1\.0_.*txt", file.name) and file.with_suffix(".jsonl").exists()
        )
        is_data = suffix in (*SUFFIXES, *OTHER_DATA) or ROLE.search(stem_of(file))
        if twin or COMPANIONS.search(path) or suffix in NO_DATA or not is_data:
            found.passed_over.append(file)
        elif suffix not in SUFFIXES:
            raise InputError(
                f"{file} is of a type that cannot be read. "
                f"Save it as one of {', '.join(SUFFIXES)}, or move it out of the folder."
            )
        elif name := _split_name(file.relative_to(folder)):
            found.splits[name].append(file)
        else:
            found.unnamed.append(file)
    for name, files in found.splits.items():
        _check_parts(name, files, folder)
    return found


def one_file(folder: Path, name: str, official: str, section: str) -> Path:
    """A known corpus's, by our name or by its own. XNLI's official .jsonl and .tsv are the same."""
    theirs = [x for x in folder.glob(official) if stem_of(x) == Path(official.lower()).stem]
    ours = [x for x in folder.glob("*") if stem_of(x) == name and suffix_of(x) in SUFFIXES]
    if len(found := sorted(theirs)[:1] or ours) != 1:
        raise InputError(
            f"{folder} has {len(found)} files for {name}. Keep one, named {official} or such as "
            f"{name}.jsonl, or set {section}.folder to null to download it."
        )
    return found[0]


def _is_taken(file: Path, folder: Path, taken: set[Path]) -> bool:
    inside = (path for path in (file, *file.parents) if folder in path.parents)
    return any(path.resolve() in taken for path in inside)


def _split_name(path: Path) -> str | None:
    """From the file's name or else its folder's: the role, and for dev and test what follows."""
    for part in (SHARD.sub("", stem_of(path)), *(x.lower() for x in path.parent.parts[::-1])):
        matches = list(ROLE.finditer(part))
        if len({ROLES[match[1]] for match in matches}) > 1:
            return None
        if matches:
            role, rest = ROLES[matches[0][1]], part[matches[0].end() :]
            in_round = re.fullmatch(r"r\d+", path.parent.name.lower())  # ANLI's R1/dev.jsonl
            return TRAIN if role == TRAIN else role + rest + (f"_{in_round[0]}" if in_round else "")
    return None


def _check_parts(name: str, files: list[Path], folder: Path) -> None:
    """The files of one split may differ only in their numbers. A version's number is no part's."""
    stems = [f"{file.parent.relative_to(folder)}/{stem_of(file)}".lower() for file in files]
    families = [re.sub(r"[-_ ]?(?<![v\d])\d+", "", SHARD.sub("", stem)) for stem in stems]
    for k, file in enumerate(files):
        if families[k] != families[0] or stems[k] in stems[:k]:
            raise InputError(
                f"{files[0]} and {file} are both the split {name}. Keep one, or number them as "
                "parts, such as train_1 and train_2, or set data.folder to the subfolder with one."
            )
        if shard := SHARD.search(stems[k]):
            present = sum(stem.startswith(stems[k][: shard.start() + 1]) for stem in stems)
            if present < int(shard[2]):
                raise InputError(
                    f"{file} is one of {int(shard[2])} shards, and the folder has {present}. "
                    "Add the others, or rename it to use a part."
                )
