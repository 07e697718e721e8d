"""Installing the project into a new environment, as a user would."""

import shutil
import subprocess
import sys
import venv

from tests.support.workspace import COPIED, PROJECT

FILES_TO_BUILD = [*COPIED, "pyproject.toml", "README.md", "LICENSE", "studies", ".gitattributes"]
FILES_TO_BUILD += ["lite"]


def install_without_libraries(source_kind, folder, subfolder=""):
    """Install the project alone into a new environment in `folder`. Return its site-packages.

    `source_kind` is "wheel" or "git". With `subfolder` "lite", it installs rhd-nli-lite.
    """
    source, environment = folder / "source", folder / "environment"
    for name in FILES_TO_BUILD:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        subprocess.check_call(["cp", "-a", PROJECT / name, source / name])
    pip, quiet = [sys.executable, "-m", "pip"], ["--quiet", "--no-deps"]
    if source_kind == "wheel":
        subprocess.check_call([*pip, "wheel", *quiet, "--wheel-dir", folder, source / subfolder])
        [target] = folder.glob("*.whl")
    else:
        for step in "init -q", "add -A", "-c user.name=T -c user.email=t@example.org commit -qm T":
            subprocess.check_call(["git", *step.split()], cwd=source)
        target = f"git+{source.as_uri()}" + (f"#subdirectory={subfolder}" if subfolder else "")
    venv.create(environment, symlinks=True)
    subprocess.check_call([*pip, "--python", environment, "install", *quiet, target])
    shutil.rmtree(source)
    [packages] = environment.glob("lib/*/site-packages")
    assert [path.name for path in packages.iterdir() if path.suffix != ".dist-info"] == ["nli"]
    return packages
