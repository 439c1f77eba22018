"""Playing an ONNX file. It holds a graph of standard operations, and names no code to run."""

import os
from typing import Any

import numpy as np

from ...env.encodings import encoding_of_shape
from ...env.support.checks import whole_number
from ...env.support.extras import need_extra
from ...env.support.files import PathLike, naming, parse_json, read_bytes
from ..base import Agent
from ..policy import MAX_FILE_BYTES
from .models import from_logits

ONNX_FILE = "policy.onnx"
FORMAT, FORMAT_VERSION = "thirtyone-onnx-policy", 1


class _Graph:
    """A session as a model for `from_logits`. A copy opens the file again."""

    def __init__(self, source: str | bytes) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Callers bring the threads.
        options.log_severity_level = 4  # Errors are reported below, once.
        try:
            self.session = onnxruntime.InferenceSession(source, options, ["CPUExecutionProvider"])
        except Exception as error:  # Its errors share no other base.
            reason = str(error).rpartition(" : ")[2].rpartition(" failed:")[2].strip()
            raise ValueError(f"this is not a usable ONNX model ({reason[:200]!r})") from None
        self.source, self.inputs = source, self.session.get_inputs()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Graph, (self.source,)

    def __call__(self, *arguments: np.ndarray) -> Any:
        names = (each.name for each in self.inputs)
        outputs = self.session.run(None, dict(zip(names, arguments, strict=True)))
        return outputs[0] if len(arguments) == 1 else (outputs[0], outputs[-1])


def load_onnx(path: PathLike, name: str) -> Agent:
    need_extra("onnx", "an ONNX policy", "onnxruntime")
    with naming(path):
        if not read_bytes(path, MAX_FILE_BYTES):
            raise ValueError("the file is empty")
        # By its path, since torch may have put the weights in a file beside it.
        return onnx_agent(os.path.abspath(os.path.expanduser(path)), name)


def onnx_agent(source: str | bytes, name: str) -> Agent:
    """The inputs are observations and perhaps memory; the outputs, logits first and memory last."""
    graph = _Graph(source)
    header = parse_json(graph.session.get_modelmeta().custom_metadata_map.get("thirtyone", "{}"))
    if whole_number(header.get("version", 1), "its format version", 1) > FORMAT_VERSION:
        raise ValueError("it is from a newer thirtyone; please upgrade")
    shapes = [each.shape for each in graph.inputs]
    if len(shapes) not in (1, 2) or any(len(shape) != 2 for shape in shapes):
        raise ValueError(f"its inputs must be [rows, features] and perhaps memory, not {shapes}")
    if isinstance(shapes[0][0], int):
        raise ValueError(
            f"it takes exactly {shapes[0][0]} rows; export it with a dynamic first axis"
        )
    encoding = header.get("encoding") or encoding_of_shape((shapes[0][1],)).name
    memory = shapes[1][1] if shapes[1:] else None
    return from_logits(graph, encoding, header.get("temperature", 0.0), memory, name)
