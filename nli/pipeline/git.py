"""The pipeline's two uses of git: starting a repository, and keeping a user's data out of it."""

import shutil
import subprocess
from pathlib import Path

from nli.core.files import write_text
from nli.core.progress import say
from nli.errors import InputError

# These rules ignore all files in a folder and its subfolders, except those that `dvc add` writes.
IGNORE_CORPUS = "# Your corpus stays out of git.\n*\n!*/\n!.gitignore\n!*.dvc\n"


def keep_out_of_git(folder: Path) -> None:
    """Make git ignore the user's data in `folder`, and warn if git already tracks some of it.

    `dvc exp run` commits every file of a stage's dependencies that git does not ignore. Only the
    git repository that contains the working directory is examined. If `folder` lies outside that
    repository, experiments cannot commit its files, and this function does nothing.
    """
    if not (folder.is_dir() and shutil.which("git")):
        return
    ignore_file = folder / ".gitignore"
    old_rules = ignore_file.read_text() + "\n" if ignore_file.exists() else ""
    not_ignored = _list_data_files(folder, "--others", "--exclude-standard")
    if not_ignored and not old_rules.endswith(f"{IGNORE_CORPUS}\n"):
        write_text(ignore_file, old_rules + IGNORE_CORPUS)
        say(f"Wrote {ignore_file}, so that experiments do not commit your files.")
    if tracked := _list_data_files(folder):
        say(f"git tracks {len(tracked)} of your files, such as {tracked[0]}, and will push them.")


def start_repository(folder: Path, files: list[str]) -> None:
    """Make `folder` a git repository and commit `files`, unless it is already inside a repository.

    DVC's experiments need a commit to start from, and an author to commit as. If the user has
    configured no name or email address, the new repository gets a placeholder.
    """
    if _git(folder, "rev-parse", "--git-dir").returncode == 0:
        return
    _git(folder, "init")
    for key, placeholder in ("user.name", "rhd-nli"), ("user.email", "rhd-nli@localhost"):
        if _git(folder, "config", key).returncode != 0:
            _git(folder, "config", key, placeholder)
    _git(folder, "add", "--", *files)
    commit = _git(folder, "commit", "--message", "Start an rhd-nli workspace")
    if commit.returncode != 0:
        raise InputError(
            f"git could not commit ({commit.stderr.strip()}). Commit {folder} yourself."
        )


def _list_data_files(folder: Path, *options: str) -> list[str]:
    """Return what `git ls-files` lists in `folder`, without `.dvc` and `.gitignore` files."""
    names = _git(Path(), "ls-files", "-z", *options, "--", str(folder)).stdout.split("\0")[:-1]
    return [name for name in names if not name.endswith((".dvc", ".gitignore"))]


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = ["git", "--literal-pathspecs", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
