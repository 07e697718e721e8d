"""Makes the stage commands available as `python -m nli.stages.train` and so on.

The commands are in the project's top-level `stages/` folder, which the build copies into the
package. Setting `__path__` makes Python treat this module as a package with that folder's modules.
"""

from nli.core import program
from nli.pipeline.release import TEMPLATE

__path__ = [str(TEMPLATE / "stages")]
# This sets up signal handling and error messages. It must run before a stage imports torch.
program.start_if_run()
