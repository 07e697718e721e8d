"""Loading a graph into ONNX Runtime, with the runtime's telemetry turned off.

The official builds send usage events to Microsoft by default, and store an identifier for the
machine. Nothing else in this project imports `onnxruntime`, so that it never starts that way.
"""

import os
import threading
from typing import Any

TELEMETRY_SWITCH = "ORT_DISABLE_TELEMETRY"
_environment_lock = threading.Lock()


def open_session(graph: bytes) -> Any:
    """Return an `onnxruntime.InferenceSession` for `graph`, the content of an ONNX file.

    The session runs on the calling thread alone, so it also works in a forked process. A graph that
    is loaded from bytes can read no files.
    """
    # The runtime reads the switch once, as it starts. The process then gets its own value back.
    with _environment_lock:
        earlier = os.environ.get(TELEMETRY_SWITCH)
        os.environ[TELEMETRY_SWITCH] = "1"
        try:
            import onnxruntime

            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = options.inter_op_num_threads = 1
            options.enable_mem_pattern = False  # It would keep a plan for every shape of input.
            return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        finally:
            if earlier is None:
                del os.environ[TELEMETRY_SWITCH]
            else:
                os.environ[TELEMETRY_SWITCH] = earlier
