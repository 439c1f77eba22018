"""Policy files, and the agent that plays one. It needs NumPy, not torch."""

import dataclasses
import functools
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from ..env import View
from ..env.core.chance import mix, uniform
from ..env.core.state import FIRST_ROW, MAX_PLAYERS, NARROW, States
from ..env.encodings import ENCODINGS, Encoding, get_encoding
from ..env.support.checks import one_of, real_number, shown
from ..env.support.files import PathLike, naming
from ..env.support.jit import compiled
from ..env.support.tensor_file import read_tensors, write_tensors
from .base import BatchAgent
from .layers import Layers

FORMAT_VERSION = 1
POLICY_FILE = "policy.safetensors"
SHIPPED = Path(__file__).parents[1] / "checkpoints" / "net.safetensors"
MAX_FILE_BYTES = 128 * 2**20
MAX_LAYERS = 16
MAX_WIDTH = 4096
_ACTOR = ("policy.", "value.")  # The other tensors have an entry for each seat.
_ROWS_AT_ONCE = 1024  # Keeps the layers' outputs in the processor's cache.


@dataclasses.dataclass(frozen=True, eq=False)
class Policy:
    """A stack of linear layers with ReLU between them, from an observation to action logits."""

    encoding: Encoding
    """It may be given by name."""
    tensors: dict[str, np.ndarray]
    """`policy.N.weight` and `policy.N.bias` for each layer, and any others that training keeps."""
    temperature: float = 0.0
    """0 plays the likeliest move; 1 samples moves as training did."""
    wide: "Policy | None" = None
    """It plays instead at a table that is not narrow, or has other rules for knocks."""
    _layers: Layers = dataclasses.field(init=False, repr=False)

    def __post_init__(self) -> None:
        temperature = real_number(self.temperature, "temperature", 0, 100)
        if not isinstance(self.tensors, Mapping):
            raise ValueError(f"tensors must be a dict of arrays, not {shown(self.tensors)}")
        tensors = {name: _weights(name, each) for name, each in self.tensors.items()}
        vars(self).update(
            encoding=get_encoding(self.encoding), tensors=tensors, temperature=temperature
        )
        layers = sum(name.startswith("policy.") for name in self.tensors) // 2
        if not 1 <= layers <= MAX_LAYERS:
            raise ValueError(f"a policy has 1 to {MAX_LAYERS} layers, not {layers}")
        inputs, stack = self.encoding.layout.size, []
        for layer in range(layers):
            weight, bias = (self._tensor(f"policy.{layer}.{part}") for part in ("weight", "bias"))
            outputs = self.encoding.num_actions if layer == layers - 1 else bias.size
            if not 1 <= outputs <= MAX_WIDTH:
                raise ValueError(f"a layer is 1 to {MAX_WIDTH:,} wide, not {outputs:,}")
            if weight.shape != (outputs, inputs) or bias.shape != (outputs,):
                raise ValueError(
                    f"layer {layer} has the wrong shape: weight {weight.shape} and bias "
                    f"{bias.shape}, where {(outputs, inputs)} and {(outputs,)} would fit"
                )
            stack.append((weight, bias))
            inputs = outputs
        object.__setattr__(self, "_layers", Layers(stack))

    @property
    def widths(self) -> tuple[int, ...]:
        """Each layer's outputs; the last are the actions."""
        return self._layers.widths

    def _tensor(self, name: str) -> np.ndarray:
        if name not in self.tensors:
            raise ValueError(f"the tensor {shown(name)} is missing")
        return self.tensors[name]

    @classmethod
    def load(cls, path: PathLike) -> "Policy":
        """Read a policy file, or a training run's folder."""
        if os.path.isdir(os.path.expanduser(path)):
            path = Path(path, POLICY_FILE)
        with naming(path):
            header, tensors = read_tensors(path, "policy", FORMAT_VERSION, MAX_FILE_BYTES)
            encoding = get_encoding(one_of(header.get("encoding"), "its encoding", ENCODINGS))
            return cls(encoding, tensors, header.get("temperature", 0.0))

    def save(self, path: PathLike) -> None:
        header = {"encoding": self.encoding.name, "temperature": self.temperature}
        write_tensors(path, "policy", FORMAT_VERSION, header, self.tensors)

    def agent(self) -> "PolicyAgent":
        return PolicyAgent(self)

    def widened(self) -> "Policy":
        """One that reads the wide form of its encoding. At first it heeds nothing that is new."""
        if self.wide or self.encoding.layout.seats > NARROW:
            return self.wide or self
        encoding, first = get_encoding(self.encoding, MAX_PLAYERS), self.tensors["policy.0.weight"]
        weight = np.zeros((len(first), encoding.layout.size), np.float32)
        weight[:, self.encoding.layout.places_in(encoding.layout)] = first
        kept = {name: each for name, each in self.tensors.items() if name.startswith(_ACTOR)}
        return Policy(encoding, kept | {"policy.0.weight": weight}, self.temperature)

    def logits(self, observations: np.ndarray) -> np.ndarray:
        """[rows, features] to [rows, actions], before masking."""
        return self._layers(observations)

    def rows_logits(self, states: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The movers' logits and masks in `rows` of this package's states."""
        own = functools.partial(Policy.rows_logits, self, states)  # A subclass's must run once.
        if self.wide and _mark_wide(states, rows, marks := np.empty(len(rows), np.bool_)):
            if marks.all():
                return self.wide.rows_logits(states, rows)
            scored = own(rows[~marks]), own(rows[marks])
            back = np.argsort(np.argsort(marks, kind="stable"))
            logits, masks = (np.concatenate(each)[back] for each in zip(*scored, strict=True))
            return logits, masks
        if len(rows) <= _ROWS_AT_ONCE:
            seen, masks = self.encoding.observe_rows(states, rows)
            return self.logits(seen), masks
        pieces = np.array_split(rows, -(-len(rows) // _ROWS_AT_ONCE))
        logits, masks = zip(*map(own, pieces), strict=True)
        return np.concatenate(logits), np.concatenate(masks)


def as_array(values: Any) -> np.ndarray:
    """From an array, nested lists or a torch tensor."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        values = values.float() if values.is_floating_point() else values
        return values.numpy()
    return np.asarray(values)


def _weights(name: str, values: Any) -> np.ndarray:
    if not isinstance(name, str):
        raise ValueError(f"a tensor's name must be text, not {shown(name)}")
    try:
        with np.errstate(over="ignore"):
            weights = as_array(values).astype(np.float32, casting="same_kind", copy=False)
    except (TypeError, ValueError):
        raise ValueError(f"{shown(name)} must be an array of numbers") from None
    if not np.isfinite(weights).all():
        raise ValueError(f"{shown(name)} holds NaN or infinite weights")
    return weights


def with_parameter_noise(policy: Any, noise: float, rng: np.random.Generator) -> Any:
    """A copy with habits of its own: unlike a sampled slip, each of its errors recurs."""
    tensors = {
        name: each + noise * each.std() * rng.standard_normal(each.shape, np.float32)
        for name, each in sorted(policy.tensors.items())
        if name.startswith("policy.") and "weight" in name and each.ndim > 1
        if np.isfinite(each).all()
    }
    return dataclasses.replace(policy, tensors=policy.tensors | tensors)


@functools.cache
def shipped_policy(name: str = "net") -> Policy:
    """A network from `checkpoints/`, with its wide companion."""
    folders = SHIPPED.parent, SHIPPED.parent / "wide"
    narrow, wide = (Policy.load(each / f"{name}.safetensors") for each in folders)
    return dataclasses.replace(narrow, wide=wide)


@compiled
def _mark_wide(states: States, rows: np.ndarray, marks: np.ndarray) -> bool:
    found = False
    for index in range(len(rows)):
        table = states[rows[index]].table
        usual = table.failed_knock == 2 and not table.tied_knock and table.opening_knock
        marks[index] = table.players > NARROW or not usual
        found |= marks[index]
    return found


@compiled
def choose(
    logits: np.ndarray, masks: np.ndarray, temperature: float, keys: np.ndarray, out: np.ndarray
) -> None:
    """An allowed action for each row: the likeliest at temperature 0, else a sample."""
    for row in range(len(logits)):
        best, chosen = -math.inf, -1
        for action in range(logits.shape[1]):
            if masks[row, action]:
                value = float(logits[row, action])
                if temperature:  # The largest logit plus Gumbel noise is a softmax sample.
                    value -= temperature * math.log(-math.log(uniform(mix(keys[row], action))))
                if chosen < 0 or value > best:
                    best, chosen = value, action
        out[row] = max(chosen, 0)


def probabilities(logits: np.ndarray, masks: np.ndarray, temperature: float = 1.0) -> np.ndarray:
    """The chance that `choose` picks each action."""
    _softmax(logits, masks, float(temperature), chances := np.zeros(logits.shape))
    return chances


@compiled
def _softmax(logits: np.ndarray, masks: np.ndarray, temperature: float, out: np.ndarray) -> None:
    for row in range(len(logits)):
        best, total = -1, 0.0
        for action in range(logits.shape[1]):
            if masks[row, action] and (best < 0 or logits[row, action] > logits[row, best]):
                best = action
        for action in range(logits.shape[1]):
            if masks[row, action] and (temperature or action == best):
                gap = np.float64(logits[row, action]) - logits[row, best]  # inf - inf is a tie.
                out[row, action] = math.exp(gap / temperature) if gap < 0 else 1.0
                total += out[row, action]
        for action in range(logits.shape[1]):
            out[row, action] /= total


class Scorer(Protocol):
    """What scores each action of an encoding: a `Policy`, or a user's model."""

    @property
    def encoding(self) -> Encoding: ...
    @property
    def temperature(self) -> float: ...
    def rows_logits(
        self, states: np.ndarray, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]: ...


S = TypeVar("S", bound=Scorer)


class LogitAgent(BatchAgent, Generic[S]):
    """Plays the action that its policy scores best, or a sample."""

    def __init__(self, policy: S, seed: int | None = 0, name: str = "policy") -> None:
        super().__init__(seed)
        self.policy, self.name, self.remembers = policy, name, policy.encoding.remembers

    def act_rows(self, states: np.ndarray, rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
        return self.chosen(self.policy.rows_logits(states, rows), states, rows, keys)

    def chosen(
        self,
        scored: tuple[np.ndarray, np.ndarray],
        states: np.ndarray,
        rows: np.ndarray,
        keys: np.ndarray,
    ) -> np.ndarray:
        actions = np.empty(len(rows), dtype=np.int64)
        choose(*scored, float(self.policy.temperature), keys, actions)
        self.policy.encoding.translate(states, rows, actions)
        return actions

    def preferences(self, view: View) -> dict[int, float]:
        """The softmax of its logits over `view`'s legal actions. Asking changes nothing."""
        if not view.legal_actions:
            return {}
        logits, masks = self._view_logits(view)
        chances = probabilities(logits, masks)[0].tolist()
        allowed = np.flatnonzero(masks[0]).tolist()
        return {self.policy.encoding.action(view, each): chances[each] for each in allowed}

    def _view_logits(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        return self.policy.rows_logits(view.states(), FIRST_ROW)


class PolicyAgent(LogitAgent[Policy]):
    """Plays a `Policy`."""
