"""`nli init`: make a workspace for the installed package, or upgrade an existing workspace.

A workspace is a git repository with `dvc.yaml` and `params.yaml`, in which the pipeline runs.
"""

import json
import re
import shutil
from pathlib import Path

from nli.core.files import write_text
from nli.errors import InputError
from nli.pipeline.git import start_repository
from nli.pipeline.params import HUB_LOCK, PARAMS, Params, with_values
from nli.pipeline.release import (
    INSTALLED_VARS,
    RELEASE_LOCK,
    TEMPLATE,
    installed_release,
    write_release_folder,
)

PIPELINE = Path("dvc.yaml")
HUB_LOCK_HEADER = (
    "# Each Hugging Face model, at the commit first fetched. Remove a line to update its model.\n"
)
# Patterns for the project's files that a new workspace gets as they are.
COPIED_FILES = (
    ".gitignore",
    ".gitattributes",
    ".dvcignore",
    ".dvc/config",
    ".dvc/.gitignore",
    "studies/*.yaml",
    "data/user/.gitignore",
    "data/watched/.gitignore",
)
# The folders that `write_release_folder` replaces.
RELEASE_FOLDERS = Path(INSTALLED_VARS["nli"]), Path(INSTALLED_VARS["stages"])


def init_workspace(folder: Path) -> None:
    """Make `folder` a workspace, or upgrade it to the installed release if it is one already.

    An upgrade replaces `dvc.yaml`, `release.lock` and the hashes in `release/`, and keeps a backup
    of the previous `dvc.yaml`. It adds new settings to `params.yaml` and new rules to the ignore
    files, and keeps the user's own. It overwrites no other file.

    Raises:
        InputError: If git is missing, if `folder` cannot be written, or if it is not a workspace
            and already has one of a workspace's files.
    """
    if not shutil.which("git"):
        raise InputError("DVC's experiments need git, which is not installed. Install it.")
    files = _new_workspace_files()
    if (folder / RELEASE_LOCK).exists():
        files = _upgraded_files(folder, files)
    else:
        for name in (*files, *RELEASE_FOLDERS):
            if (folder / name).exists():
                raise InputError(f"{folder / name} exists already. Name a new folder.")
    try:
        for name, text in files.items():
            write_text(folder / name, text)
        write_release_folder(folder)
    except OSError as error:
        raise InputError(f"{folder} cannot be written ({error}). Name another folder.") from None
    start_repository(folder, [str(name) for name in (*files, *RELEASE_FOLDERS)])


def _new_workspace_files() -> dict[Path, str]:
    """Return the text of each file of a new workspace, apart from those in `release/`."""
    files = {RELEASE_LOCK: installed_release(), HUB_LOCK: HUB_LOCK_HEADER}
    for pattern in COPIED_FILES:
        for file in sorted(TEMPLATE.glob(pattern)):
            files[file.relative_to(TEMPLATE)] = file.read_text("utf-8")
    files[PARAMS] = with_values(TEMPLATE / PARAMS, Params().as_dict())
    pipeline = (TEMPLATE / PIPELINE).read_text("utf-8")
    files[PIPELINE] = re.sub("(?m)^vars: .*", f"vars: [{json.dumps(INSTALLED_VARS)}]", pipeline)
    return files


def _upgraded_files(folder: Path, new_files: dict[Path, str]) -> dict[Path, str]:
    """Return the files to write, in order, to upgrade the workspace `folder` to `new_files`."""
    files = {}
    for name, new_text in new_files.items():
        if name == RELEASE_LOCK or not (folder / name).exists():
            files[name] = new_text
        elif name == PARAMS:
            files[name] = with_values(folder / name, Params().as_dict(), overwrite=False)
        elif name == PIPELINE:
            old_text = (folder / name).read_text("utf-8")
            if old_text != new_text:  # The user may have edited it, so it is backed up first.
                files[_unused_backup_name(folder)] = old_text
            files[name] = new_text
        elif name.name.endswith(("ignore", "attributes")):
            files[name] = _with_users_rules(new_text, (folder / name).read_text("utf-8"))
    return files


def _with_users_rules(new_text: str, old_text: str) -> str:
    """Return the rules of `new_text`, followed by those that only `old_text` has."""
    new_rules = new_text.splitlines()
    users_rules = [line for line in old_text.splitlines() if line.strip() and line not in new_rules]
    return new_text + "".join(f"{rule}\n" for rule in users_rules)


def _unused_backup_name(folder: Path) -> Path:
    """Return the first of `dvc.yaml.previous`, `dvc.yaml.previous.2` and so on that is free."""
    name, number = Path(f"{PIPELINE}.previous"), 1
    while (folder / name).exists():
        number += 1
        name = Path(f"{PIPELINE}.previous.{number}")
    return name
