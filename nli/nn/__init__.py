"""The batches, tensor operations and layers that the models in `nli.models` share.

Batches here are packed rather than padded: the words of all passages lie end to end in one
tensor, and tensors of indices say which passage each word belongs to. Start with `batch`, which
defines that layout, and then read `packed` for the operations on it and `output` for what a
model returns.
"""
