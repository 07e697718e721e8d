"""Training a model on pairs that are already parsed and encoded as arrays.

Start with `assemble.py`, which builds a `Trainer` from the arrays and the settings. `trainer.py`
has the loop over epochs, with checkpoints and early stopping, and `step.py` has one optimizer
step. `start.py` prepares an existing model for fine-tuning, and `launch.py` starts one process
for each GPU. `augment/` generates more training pairs, and has another model label them.
"""
