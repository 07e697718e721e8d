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
    listed = _git(Path(), "ls-files", "-z", "--others", "--exclude-standard", "--", str(folder))
    if any(not x.endswith((".dvc", ".gitignore")) for x in listed.stdout.split("\0")[:-1]):
        rules = folder / ".gitignore"
        write_text(rules, (rules.read_text() + "\n" if rules.exists() else "") + PRIVATE)
        say(f"Wrote {rules}, so that experiments do not commit your files.")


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
