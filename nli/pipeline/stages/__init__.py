"""The work of each pipeline stage, as a function `run(params, workspace)` in its own module.

Stages pass data to each other only through files in the workspace. They run in this order, which
is also the best order to read them in: check, download, prepare, translate, parse, tag, augment,
teach, embed, train, evaluate. The project's `dvc.yaml` lists what each one reads and writes.

The stages translate, augment and teach are optional. When the settings switch one of them off, it
writes an empty output and skips its slow imports.
"""
