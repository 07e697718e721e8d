"""`nli init`. In the source tree, `files/` and `nli/stages` are links to the project's own."""

import io
import shutil
from itertools import count
from pathlib import Path

from ruamel.yaml import YAML

from nli.core.files import write_text
from nli.errors import InputError
from nli.project.git import start_repository
from nli.project.params import HUB_LOCK, PARAMS, Params, load_yaml, with_values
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
            contents[name] = with_values(folder / name, Params().model_dump(), overwrite=False)
        elif name.name.endswith(("ignore", "attributes")):
            ours = contents[name].splitlines()
            own = [line for line in old.splitlines() if line.strip() and line not in ours]
            contents[name] += "".join(f"{line}\n" for line in own)
        elif name == PIPELINE and old != contents[name]:  # it may hold the user's edits
            backups = (Path(f"{name}.previous" + f".{k}" * (k > 1)) for k in count(1))
            contents = {next(x for x in backups if not (folder / x).exists()): old} | contents
        elif name != RELEASE:
            del contents[name]
    try:
        for name, text in contents.items():
            write_text(folder / name, text)
    except OSError as error:
        raise InputError(f"{folder} cannot be written ({error}). Name another folder.") from None
    start_repository(folder, list(map(str, contents)))


def _contents() -> dict[Path, str]:
    sources = {Path(name): FILES / source for name, source in COPIES.items()}
    sources |= {Path("studies", x.name): x for x in sorted(FILES.glob("studies/*.yaml"))}
    sources |= {Path("metrics", x.name): x for x in sorted(PACKAGE.glob("stages/*.json"))}
    return {RELEASE: installed_release()} | {
        **{name: source.read_text("utf-8") for name, source in sources.items()},
        PARAMS: with_values(FILES / PARAMS, Params().model_dump()),
        PIPELINE: _pipeline(),
        HUB_LOCK: "{}\n",
        Path("data/watched/.gitignore"): "*\n!.gitignore\n",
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
