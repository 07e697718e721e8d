"""The installed release: the project's files, and hashes that stand for its code in a workspace."""

from importlib.metadata import version
from pathlib import Path

from nli.core.files import fingerprint
from nli.errors import InputError

RELEASE = Path("release.lock")
PACKAGE = Path(__file__).parents[1]
# The build copies these files in. In a clone they are where they always are.
TEMPLATE = next(x for x in (PACKAGE / "pipeline/template", PACKAGE.parent) if x.is_dir())
# dvc.yaml's `vars` for a pipeline whose code is the installed package.
INSTALLED = {"run": "python -m nli.stages", "nli": "release/nli", "stages": "release/stages"}


def code_hashes() -> dict[Path, str]:
    """The files that `INSTALLED` names, each with the hash of its package or stage."""
    packages = [file.parent for file in sorted(PACKAGE.glob("*/__init__.py"))]
    code = {Path(INSTALLED["nli"], x.name): sorted(x.rglob("*.py")) for x in packages}
    code |= {Path(INSTALLED["stages"], x.name): [x] for x in sorted(TEMPLATE.glob("stages/*.py"))}
    return {path: f"{fingerprint(files)}\n" for path, files in code.items()}


def installed_release() -> str:
    """Commits share a version number, so the code is hashed too."""
    return f"rhd-nli {version('rhd-nli')} {fingerprint(*code_hashes().values())}\n"


def check_release() -> None:
    """So that no output is recorded as the work of other code than made it."""
    if RELEASE.exists() and RELEASE.read_text().strip() != installed_release().strip():
        raise InputError(
            f"{RELEASE} names another release of rhd-nli than the installed one. "
            "Run `nli init .` to bring the workspace up to date, or install that release."
        )
