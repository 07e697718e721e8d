"""The neural network architectures, and the settings that choose and size them.

Every model maps a `nli.nn.batch.Batch` to a `nli.nn.output.Output`. Each family has a package:
`rhd` and `arcs` use dependency parses, while `cbimpm` and `baselines` do not. Start with `build`,
which turns settings into a model. The settings modules import no torch.
"""
