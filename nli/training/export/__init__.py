"""Exporting a trained arcs model as an ONNX graph, so that using it needs no torch.

Start with `choose.py`, which decides between the float32 graph that `trace.py` makes and the int8
graph that `quantize.py` makes from it. `nli.store.graph` runs the result.
"""
