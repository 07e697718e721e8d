"""What a workspace's stages depend on in place of source files: the installed release."""

from importlib.metadata import version
from pathlib import Path

from nli.core.files import fingerprint
from nli.errors import InputError

RELEASE = Path("release.lock")
PACKAGE = Path(__file__).parents[1]


def installed_release() -> str:
    """Commits share a version number, so the code is hashed too."""
    code = sorted({*PACKAGE.rglob("*.py"), *PACKAGE.glob("stages/*.py")})
    return f"rhd-nli {version('rhd-nli')} {fingerprint(code)}\n"


def check_release() -> None:
    """So that no output is recorded as the work of other code than made it."""
    if RELEASE.exists() and RELEASE.read_text().strip() != installed_release().strip():
        raise InputError(
            f"{RELEASE} names another release of rhd-nli than the installed one. "
            "Run `nli init .` to bring the workspace up to date, or install that release."
        )
