"""Playing an ONNX file. It holds a graph of standard operations, and names no code to run."""

import os
import re
from typing import Any

import numpy as np

from ...env import Game
from ...env.encodings import ENCODINGS, Encoding, encoding_of_shape, get_encoding
from ...env.support.checks import check_version, real_number, shown, whole_number
from ...env.support.extras import need_extra
from ...env.support.files import PathLike, naming, parse_json, read_bytes
from ..base import Agent
from ..policy import MAX_FILE_BYTES
from .models import MAX_MEMORY, ChoosingAgent, ModelAgent, ModelPolicy, RecurrentAgent

ONNX_FILE = "policy.onnx"
FORMAT, FORMAT_VERSION = "thirtyone-onnx-policy", 1
_MASK_NAME = re.compile("mask|legal|valid|allow|avail", re.IGNORECASE)
_MEMORY_NAME = re.compile(r"mem|state|hidden|carry|rnn|gru|lstm|^[hm]x?(\d|_|$)", re.IGNORECASE)
_NUMPY_NAMES = {"float": "float32", "double": "float64"}


def onnx_runtime() -> Any:
    """The library reads this setting once, when it is first imported."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    return onnxruntime


class _Graph:
    """A session, and what each of its inputs means. A copy opens the file again."""

    def __init__(self, source: str | bytes) -> None:
        runtime = onnx_runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # Callers bring the threads.
        options.log_severity_level = 4  # Errors are reported below, once.
        try:
            self.session = runtime.InferenceSession(source, options, ["CPUExecutionProvider"])
        except Exception as error:  # Its errors share no other base.
            raise _unusable(error) from None
        self.source, inputs = source, self.session.get_inputs()
        stamp = self.session.get_modelmeta().custom_metadata_map.get("thirtyone", "{}")
        self.header = parse_json(stamp)
        check_version(self.header.get("version", 1), FORMAT_VERSION)
        self._types = {each.name: _element_type(each) for each in inputs}
        widths = {each.name: _width(each) for each in inputs}
        self._observations, self.encoding = _observation_input(widths, self.header)
        if not (
            self._types[self._observations].startswith("float") or self.encoding.dtype is np.int8
        ):
            raise ValueError(f"its input {shown(self._observations)} must hold floats")
        self._masks: str | None = None
        self._memory: str | None = None
        self.memory_size = 0
        first = self.session.get_outputs()[0]
        self.chooses = "int" in first.type and len(first.shape) == 1
        if len(widths) > 1:
            self._read_other_inputs(widths)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Graph, (self.source,)

    def __call__(
        self,
        observations: np.ndarray,
        masks: np.ndarray | None = None,
        memory: np.ndarray | None = None,
    ) -> Any:
        outputs = self._run(
            {self._observations: observations, self._memory: memory, self._masks: masks}
        )
        return (outputs[0], outputs[-1]) if self._memory else outputs[0]

    def _run(self, given: dict[Any, Any]) -> list[np.ndarray]:
        feed = {name: np.asarray(given[name], kind) for name, kind in self._types.items()}
        return self.session.run(None, feed)

    def _read_other_inputs(self, widths: dict[str, int | None]) -> None:
        """Each must be the action mask or the memory. Anything else would be fed a guess."""
        actions, game = self.encoding.num_actions, Game(seed=0)
        trial = {
            name: np.full((actions, width or actions), width in (actions, None))
            for name, width in widths.items()
        }
        seen = self.encoding.observe(game.view(game.to_move))[0]
        trial[self._observations] = np.tile(seen, (actions, 1))
        outputs = self._tried(trial)
        for name in (name for name in widths if name != self._observations):
            shape = trial[name].shape
            returned = len(outputs) > 1 and np.shape(outputs[-1]) == shape and not self.chooses
            # A value head has the shape of a memory of one number.
            like_memory = returned and (shape[1] > 1 or _MEMORY_NAME.search(name))
            if shape[1] == actions and self._bars(trial, name, np.eye(actions)):
                raise ValueError(
                    f"its input {shown(name)} bars the actions that are 1, "
                    "but an action mask is 1 for each legal action"
                )
            like_mask = shape[1] == actions and (
                _MASK_NAME.search(name) or self._bars(trial, name, 1 - np.eye(actions))
            )
            if like_mask and not self._masks:
                self._masks = name
            elif like_memory and not (self._memory or like_mask) and widths[name]:
                self._memory, self.memory_size = name, shape[1]
            else:
                raise ValueError(
                    f"it is not clear what its input {shown(name)} means. Beside the observations "
                    f"it may take one 'action_masks' of shape [rows, {actions}], and one 'memory' "
                    "whose next value is its last output"
                )

    def _bars(self, trial: dict[str, np.ndarray], name: str, values: np.ndarray) -> bool:
        """Whether, with these values for that input, each row k gives action k no chance."""
        scores = np.asarray(self._tried(trial | {name: values})[0], np.float64)
        if scores.shape != values.shape:
            return False
        best, barred = scores.max(axis=1), scores.diagonal()
        is_probability = (scores >= 0).all() and (barred == 0).all() and best.all()
        return bool(is_probability or (barred < best - 50).all())

    def _tried(self, trial: dict[str, np.ndarray]) -> list[np.ndarray]:
        try:
            return self._run(trial)
        except Exception as error:
            raise _unusable(error) from None


def _unusable(error: Exception) -> ValueError:
    reason = str(error).rpartition(" : ")[2].rpartition(" failed:")[2].strip()
    return ValueError(f"this is not a usable ONNX model ({reason[:200]!r})")


def _element_type(tensor: Any) -> str:
    if not (
        found := re.fullmatch(r"tensor\((bool|double|float|float16|u?int\d\d?)\)", tensor.type)
    ):
        raise ValueError(f"its input {shown(tensor.name)} must hold numbers, not {tensor.type}")
    return _NUMPY_NAMES.get(found[1], found[1])


def _width(tensor: Any) -> int | None:
    """`None` if the model takes any."""
    name, shape = shown(tensor.name), tensor.shape
    if len(shape) != 2:
        raise ValueError(f"its input {name} must have the shape [rows, numbers], not {shape}")
    if isinstance(shape[0], int):
        raise ValueError(
            f"its input {name} takes exactly {shape[0]} rows; export it with a dynamic first axis"
        )
    fixed = isinstance(shape[1], int)
    return whole_number(shape[1], f"the width of {name}", 1, MAX_MEMORY) if fixed else None


def _observation_input(widths: dict[str, Any], header: dict[str, Any]) -> tuple[str, Encoding]:
    if not widths:
        raise ValueError("it has no input for the observations")
    sizes = [each.layout.size for each in ENCODINGS.values()]
    name = next((name for name in widths if widths[name] in sizes), next(iter(widths)))
    return name, get_encoding(header.get("encoding") or encoding_of_shape((widths[name],)))


def load_onnx(path: PathLike, name: str) -> Agent:
    need_extra("onnx", "an ONNX policy", "onnxruntime")
    with naming(path):
        if not read_bytes(path, MAX_FILE_BYTES):
            raise ValueError("the file is empty")
        # By its path, since torch may have put the weights in a file beside it.
        return onnx_agent(os.path.abspath(os.path.expanduser(path)), name)


def onnx_agent(source: str | bytes, name: str) -> Agent:
    """The first output is the logits or the chosen actions, and the last is any memory."""
    graph = _Graph(source)
    if graph.chooses:
        return ChoosingAgent(graph, graph.encoding.name, name)
    temperature = real_number(graph.header.get("temperature", 0.0), "temperature", 0, 100)
    policy = ModelPolicy(graph, graph.encoding, temperature, name, takes_masks=True)
    if graph.memory_size:
        return RecurrentAgent(policy, graph.memory_size)
    return ModelAgent(policy, name=name)
