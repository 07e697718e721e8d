"""How a stage starts when it is run as a command."""

from collections.abc import Callable

from nli.pipeline.params import Params, read_params
from nli.pipeline.release import check_release
from nli.pipeline.workspace import Workspace


def run_stage(stage: Callable[[Params, Workspace], None]) -> None:
    """Read `params.yaml` in the current folder, and call `stage` with the settings and the paths.

    Every section of the file is validated, whether or not this stage uses it, so that a mistake
    is reported before any long work is done.
    """
    check_release()
    workspace = Workspace.for_stage()
    stage(read_params(workspace.params_file), workspace)
