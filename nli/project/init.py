"""`nli init`. In the source tree, `files/` and `nli/stages` are links to the project's own."""

import io
import shutil
import subprocess
from pathlib import Path

from ruamel.yaml import YAML

from nli.core.files import write_text
from nli.errors import InputError
from nli.project.params import PARAMS, Params, load_yaml, with_values
from nli.project.release import PACKAGE, RELEASE, installed_release

FILES = PACKAGE / "project/files"
PIPELINE = Path("dvc.yaml")
COPIES = {
    ".gitignore": "gitignore",
    ".gitattributes": "gitattributes",
    ".dvcignore": "dvcignore",
    ".dvc/config": "dvc-config",
    ".dvc/.gitignore": "dvc-gitignore",
    "data/user/.gitignore": "user-gitignore",
}


def init_workspace(folder: Path) -> None:
    """In a workspace, only the pipeline and the release are replaced, and new settings added."""
    if not shutil.which("git"):
        raise InputError("DVC's experiments need git, which is not installed. Install it.")
    contents, renewing = _contents(), (folder / RELEASE).exists()
    present = [name for name in contents if (folder / name).exists()]
    if present and not renewing:
        raise InputError(f"{folder / present[0]} exists already. Name a new folder.")
    contents = {k: v for k, v in contents.items() if k not in present or k in (PIPELINE, RELEASE)}
    if PARAMS in present:
        contents[PARAMS] = with_values(folder / PARAMS, Params().model_dump(), overwrite=False)
    if PIPELINE in present and (old := (folder / PIPELINE).read_text()) != contents[PIPELINE]:
        contents = {Path(f"{PIPELINE}.previous"): old} | contents  # it may hold the user's edits
    try:
        for name, text in contents.items():
            write_text(folder / name, text)
    except OSError as error:
        raise InputError(f"{folder} cannot be written ({error}). Name another folder.") from None
    if _git(folder, "rev-parse", "--git-dir").returncode:
        _start_repository(folder, list(map(str, contents)))


def _contents() -> dict[Path, str]:
    sources = {Path(name): FILES / source for name, source in COPIES.items()}
    sources |= {Path("studies", x.name): x for x in sorted(FILES.glob("studies/*.yaml"))}
    sources |= {Path("metrics", x.name): x for x in sorted(PACKAGE.glob("stages/*.json"))}
    return {RELEASE: installed_release()} | {
        **{name: source.read_text("utf-8") for name, source in sources.items()},
        PARAMS: with_values(FILES / PARAMS, Params().model_dump()),
        PIPELINE: _pipeline(),
    }


def _pipeline() -> str:
    """The project's own, with the installed package in place of its source files."""
    yaml, text = YAML(typ="safe"), io.StringIO()
    pipeline = load_yaml(FILES / "pipeline.yaml", yaml)
    for stage in pipeline["stages"].values():
        stage["cmd"] = stage["cmd"].replace("-m stages.", "-m nli.stages.")
        data = [dep for dep in stage["deps"] if not dep.startswith(("nli/", "stages/"))]
        stage["deps"] = [*data, str(RELEASE)]
        for options in (x for plot in stage.get("plots", ()) for x in plot.values()):
            if "template" in options:
                options["template"] = f"metrics/{Path(options['template']).name}"
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.default_flow_style = False
    yaml.dump(pipeline, text)
    return text.getvalue()


def _start_repository(folder: Path, files: list[str]) -> None:
    """Experiments need a commit to start from, and a name to commit under."""
    _git(folder, "init")
    for key, value in ("user.name", "rhd-nli"), ("user.email", "rhd-nli@localhost"):
        if _git(folder, "config", key).returncode:
            _git(folder, "config", key, value)
    _git(folder, "add", "--", *files)
    if (done := _git(folder, "commit", "--message", "Start an rhd-nli workspace")).returncode:
        raise InputError(f"git could not commit ({done.stderr.strip()}). Commit {folder} yourself.")


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
