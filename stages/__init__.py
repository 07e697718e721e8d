"""The commands that `dvc.yaml` runs, such as `python -m stages.train`.

Each module reads `params.yaml` and calls the function that does the stage's work, which is in the
module of the same name in `nli/pipeline/stages/`. An installed package has the same commands as
`python -m nli.stages.train` and so on.
"""

from nli.core import program

# This sets up signal handling and error messages. It must run before a stage imports torch.
program.start_if_run()
