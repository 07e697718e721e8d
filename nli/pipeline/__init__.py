"""The training pipeline: its stages, its settings, and the folders that it runs in.

Start with `stages/`, which has one function for each step from downloading a corpus to scoring a
model. Each takes the settings (`params.py`) and a workspace (`workspace.py`), which is the folder
that holds `params.yaml`, `data/` and `metrics/`. DVC runs those functions as separate commands,
and `train.py` calls them one after another for `nli.train`.

`init.py` makes a workspace for an installed package. `study/` compares several trained models,
and `bench/` measures training speed.
"""
