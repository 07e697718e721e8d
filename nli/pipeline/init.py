"""`nli init`."""

import json
import re
import shutil
from itertools import count
from pathlib import Path

from nli.core.files import write_text
from nli.errors import InputError
from nli.pipeline.git import start_repository
from nli.pipeline.params import HUB_LOCK, PARAMS, Params, with_values
from nli.pipeline.release import INSTALLED, RELEASE, TEMPLATE, code_hashes, installed_release

PIPELINE = Path("dvc.yaml")
PINS = (
    "# Each Hugging Face model, at the commit first fetched. Remove a line to update its model.\n"
)
COPIED = ".gitignore .gitattributes .dvcignore .dvc/config .dvc/.gitignore studies/*.yaml".split()
COPIED += ["data/user/.gitignore", "data/watched/.gitignore"]


def init_workspace(folder: Path) -> None:
    """In a workspace, the pipeline is replaced, and new settings and ignore rules are added."""
    if not shutil.which("git"):
        raise InputError("DVC's experiments need git, which is not installed. Install it.")
    contents, renewing = _contents(), (folder / RELEASE).exists()
    present = [name for name in contents if (folder / name).exists()]
    if present and not renewing:
        raise InputError(f"{folder / present[0]} exists already. Name a new folder.")
    for name in present:
        old = (folder / name).read_text("utf-8")
        if name == PARAMS:
            contents[name] = with_values(folder / name, Params().flat(), overwrite=False)
        elif name.name.endswith(("ignore", "attributes")):
            ours = contents[name].splitlines()
            own = [line for line in old.splitlines() if line.strip() and line not in ours]
            contents[name] += "".join(f"{line}\n" for line in own)
        elif name == PIPELINE and old != contents[name]:  # it may hold the user's edits
            backups = (Path(f"{name}.previous" + f".{k}" * (k > 1)) for k in count(1))
            contents = {next(x for x in backups if not (folder / x).exists()): old} | contents
        elif not name.parts[0].startswith("release"):
            del contents[name]
    try:
        for name, text in contents.items():
            write_text(folder / name, text)
    except OSError as error:
        raise InputError(f"{folder} cannot be written ({error}). Name another folder.") from None
    start_repository(folder, list(map(str, contents)))


def _contents() -> dict[Path, str]:
    files = {x.relative_to(TEMPLATE): x for name in COPIED for x in sorted(TEMPLATE.glob(name))}
    files |= {Path(INSTALLED["stages"], x.name): x for x in TEMPLATE.glob("stages/*.json")}
    pipeline = (TEMPLATE / PIPELINE).read_text("utf-8")
    return {RELEASE: installed_release(), **code_hashes(), HUB_LOCK: PINS} | {
        **{name: source.read_text("utf-8") for name, source in files.items()},
        PARAMS: with_values(TEMPLATE / PARAMS, Params().flat()),
        PIPELINE: re.sub("(?m)^vars: .*", f"vars: [{json.dumps(INSTALLED)}]", pipeline),
    }
