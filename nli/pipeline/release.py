"""How a workspace tracks the version of the installed code.

DVC reruns a stage when one of its dependencies changes, and that includes its code. In a clone of
the project, `dvc.yaml` lists the source files themselves. A workspace that `nli init` made has no
source files, because it runs the installed package. Instead, its folder `release/` has a stand-in
for each file of the package, at the same relative path, which holds only that file's hash. The
same list of files and folders therefore works in both places.
"""

import os
from pathlib import Path

from nli import __version__
from nli.core.files import fingerprint, replacing_folder
from nli.errors import InputError

# The file in a workspace that names the release for which its `release/` folder was written.
RELEASE_LOCK = Path("release.lock")
PACKAGE = Path(__file__).parents[1]
# The folder with dvc.yaml, params.yaml, stages/ and the other files that a workspace starts from.
# The build copies them into the package. In a clone they are at the top level.
_BUILT_TEMPLATE = PACKAGE / "pipeline/template"
TEMPLATE = _BUILT_TEMPLATE if _BUILT_TEMPLATE.is_dir() else PACKAGE.parent
# The values of dvc.yaml's `vars` in a workspace that runs the installed package.
INSTALLED_VARS = {"run": "python -m nli.stages", "nli": "release/nli", "stages": "release/stages"}


def source_files(*names: str) -> list[Path]:
    """Return the Python files that `names` stand for, each a file or folder within the package."""
    files = []
    for name in names:
        path = PACKAGE / name
        files += sorted(path.rglob("*.py")) if path.is_dir() else [path]
    return files


def code_hashes() -> dict[Path, str]:
    """Return the text of every stand-in file, by its path within a workspace.

    Data files in the package have stand-ins too, so new shipped weights count as a change.
    """
    originals = {}
    for file in sorted(PACKAGE.rglob("*")):
        relative = file.relative_to(PACKAGE)
        is_generated = any(part.startswith((".", "__pycache__")) for part in relative.parts)
        if file.is_file() and not is_generated and not file.is_relative_to(_BUILT_TEMPLATE):
            originals[INSTALLED_VARS["nli"] / relative] = file
    for file in sorted(TEMPLATE.glob("stages/*.py")):
        originals[Path(INSTALLED_VARS["stages"], file.name)] = file
    # Each hash is written as a comment, so that a stand-in named *.py is valid Python.
    return {path: f"# {fingerprint(file)}\n" for path, file in originals.items()}


def write_release_folder(root: Path) -> None:
    """Write `release/` in the folder `root`, and remove what another release had written there.

    Besides the stand-ins, it gets copies of the plot templates that `dvc.yaml` names.
    """
    texts = code_hashes()
    for template in TEMPLATE.glob("stages/*.json"):
        texts[Path(INSTALLED_VARS["stages"], template.name)] = template.read_text("utf-8")
    for folder in INSTALLED_VARS["nli"], INSTALLED_VARS["stages"]:
        with replacing_folder(root / folder) as draft:
            for path, text in texts.items():
                if path.is_relative_to(folder):
                    file = draft / path.relative_to(folder)
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_text(text, encoding="utf-8", newline="\n")


def installed_release() -> str:
    """Return the line for `release.lock`: the package's version number and a hash of its files.

    The hash is needed because many commits have the same version number.
    """
    return f"rhd-nli {__version__} {fingerprint(*code_hashes().values())}\n"


def check_release() -> None:
    """Refuse to run if the workspace in the current folder was set up for other code.

    Otherwise DVC would record the new code's outputs under the old code's hashes.
    """
    if RELEASE_LOCK.exists() and RELEASE_LOCK.read_text().strip() != installed_release().strip():
        raise InputError(
            f"{RELEASE_LOCK} names another release of rhd-nli than the installed one. "
            "Run `nli init .` to bring the workspace up to date, or install that release."
        )


def import_path_environment() -> dict[str, str]:
    """Return the variables that let a child process in any folder import this copy of `nli`.

    An installed package needs none. A clone may not be installed, so it is put on `PYTHONPATH`.
    """
    if TEMPLATE == _BUILT_TEMPLATE:
        return {}
    paths = [str(TEMPLATE), os.environ.get("PYTHONPATH", "")]
    return {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
