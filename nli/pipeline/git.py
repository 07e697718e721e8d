"""Starting a repository, and keeping a user's files out of it."""

import shutil
import subprocess
from pathlib import Path

from nli.core.files import write_text
from nli.core.progress import say
from nli.errors import InputError

PRIVATE = "# Your corpus stays out of git.\n*\n!*/\n!.gitignore\n!*.dvc\n"


def keep_out_of_git(folder: Path) -> None:
    """`dvc exp run` commits all of a dependency that git does not ignore."""
    if not (folder.is_dir() and shutil.which("git")):
        return

    def listed(*options: str) -> list[str]:
        found = _git(Path(), "ls-files", "-z", *options, "--", str(folder)).stdout.split("\0")[:-1]
        return [name for name in found if not name.endswith((".dvc", ".gitignore"))]

    rules = folder / ".gitignore"
    old = rules.read_text() + "\n" if rules.exists() else ""
    if listed("--others", "--exclude-standard") and not old.endswith(f"{PRIVATE}\n"):
        write_text(rules, old + PRIVATE)
        say(f"Wrote {rules}, so that experiments do not commit your files.")
    if tracked := listed():
        say(f"git tracks {len(tracked)} of your files, such as {tracked[0]}, and will push them.")


def start_repository(folder: Path, files: list[str]) -> None:
    """Unless it is in one. Experiments need a commit to start from, and a name to commit under."""
    if not _git(folder, "rev-parse", "--git-dir").returncode:
        return
    _git(folder, "init")
    for key, value in ("user.name", "rhd-nli"), ("user.email", "rhd-nli@localhost"):
        if _git(folder, "config", key).returncode:
            _git(folder, "config", key, value)
    _git(folder, "add", "--", *files)
    if (done := _git(folder, "commit", "--message", "Start an rhd-nli workspace")).returncode:
        raise InputError(f"git could not commit ({done.stderr.strip()}). Commit {folder} yourself.")


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = ["git", "--literal-pathspecs", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
