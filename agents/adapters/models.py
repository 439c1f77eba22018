"""Agents from models that read observations. They are never shown a state."""

import contextlib
import dataclasses
import sys
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from ...env import View
from ...env.core.state import FIRST_ROW, MAX_PLAYERS
from ...env.encodings import Encoding, decode, get_encoding
from ...env.support.checks import flag, real_number, shown, whole_number
from ..base import Agent, AgentError, BatchAgent, blaming, name_of
from ..policy import LogitAgent, as_array

MAX_MEMORY = 2**16
Model = Callable[..., Any]


def from_policy(
    choose: Callable[[np.ndarray, np.ndarray], Any],
    encoding: str = "compact",
    batched: bool = False,
    name: str | None = None,
) -> Agent:
    """An agent from `choose(observation, mask)`, which returns an action of that encoding.

    With `batched`, the arguments and the result have a row for each game that is waiting.
    """
    if not callable(choose):
        raise ValueError(f"from_policy needs a function, not {shown(choose)}")
    kind = ChoosingAgent if flag(batched, "batched") else EncodedAgent
    return kind(choose, encoding, name or name_of(choose))


def from_logits(
    model: Model,
    encoding: str = "compact",
    temperature: float = 0.0,
    memory: int | None = None,
    name: str | None = None,
) -> Agent:
    """An agent from `model(observations)`, which returns a row of logits for each.

    At temperature 0 it plays the likeliest legal move, and at 1 it samples. With `memory`, it calls
    `model(observations, memory)` for `(logits, memory)`, and each seat's memory starts at zero.
    """
    if not callable(model):
        raise ValueError(f"from_logits needs a model or a function, not {shown(model)}")
    temperature = real_number(temperature, "temperature", 0, 100)
    policy = ModelPolicy(model, get_encoding(encoding), temperature, name or name_of(model))
    if memory is None or not whole_number(memory, "memory", 0, MAX_MEMORY):
        return ModelAgent(policy, name=policy.name)
    return RecurrentAgent(policy, int(memory))


def _called(name: str, function: Model, *arguments: np.ndarray) -> Any:
    torch = sys.modules.get("torch")
    with blaming(name), torch.no_grad() if torch else contextlib.nullcontext():
        return function(*arguments)


def _shaped(name: str, what: str, values: Any, shape: tuple[int, ...], kinds: str) -> np.ndarray:
    """`values` as an array, if it has this shape and one of these kinds of number."""
    if isinstance(values, tuple):
        found = f"a tuple of {len(values)}"
    else:
        with blaming(name):
            array = as_array(values)
        if array.shape == shape and array.dtype.kind in kinds:
            return array
        found = "None" if values is None else f"{array.dtype} of shape {array.shape}"
    raise AgentError(f"agent {name} must return {what} of shape {shape}, not {found}")


class EncodedAgent:
    def __init__(self, choose: Model, encoding: str, name: str) -> None:
        self.choose, self.encoding, self.name = choose, get_encoding(encoding), name
        self.remembers = self.encoding.remembers

    def act(self, view: View) -> int:
        observation, mask = self.encoding.observe(view)
        return self.encoding.action(view, self.choose(observation, mask))


class ChoosingAgent(BatchAgent):
    def __init__(self, choose: Model, encoding: str, name: str) -> None:
        super().__init__()
        self.choose, self.encoding, self.name = choose, get_encoding(encoding), name
        self.remembers = self.encoding.remembers

    def act_rows(self, states: np.ndarray, rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
        observations, masks = self.encoding.observe_rows(states, rows)
        chosen = _called(self.name, self.choose, observations, masks.copy())
        chosen = _shaped(self.name, "whole numbers", chosen, rows.shape, "iu")
        actions = chosen.astype(np.int64)
        inside = actions.clip(0, self.encoding.num_actions - 1)
        for wrong in np.flatnonzero(
            (actions != inside) | (masks[np.arange(len(rows)), inside] == 0)
        ):
            seen = decode(self.encoding.observe_rows(states, rows[wrong : wrong + 1])[0][0])
            raise AgentError(
                f"agent {self.name} played {chosen[wrong]}, which is illegal: its mask allows "
                f"{np.flatnonzero(masks[wrong]).tolist()}, with {seen.splitlines()[0]}"
            )
        self.encoding.translate(states, rows, actions)
        return actions


@dataclasses.dataclass(frozen=True)
class ModelPolicy:
    model: Model
    encoding: Encoding
    temperature: float
    name: str

    def rows_logits(self, states: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        observations, masks = self.encoding.observe_rows(states, rows)
        return self.checked(_called(self.name, self.model, observations), masks), masks

    def checked(self, logits: Any, masks: np.ndarray) -> np.ndarray:
        logits = np.array(
            _shaped(self.name, "logits", logits, masks.shape, "fiub"), np.float32, order="C"
        )
        if np.isnan(logits[masks == 1]).any():
            raise AgentError(f"agent {self.name} returned NaN for a legal move")
        return logits


class ModelAgent(LogitAgent[ModelPolicy]):
    pass


class RecurrentAgent(ModelAgent):
    """In a batch the driver keeps its memory. Asked about views, it keeps its own."""

    def __init__(self, policy: ModelPolicy, memory_size: int) -> None:
        super().__init__(policy, name=policy.name)
        self.memory_size, self.remembers = memory_size, True
        self._forget()

    def _forget(self) -> None:
        self._memory = np.zeros((MAX_PLAYERS, self.memory_size), np.float32)
        self._reached = [(0, -1)] * MAX_PLAYERS

    def for_game(self, seed: int | None) -> Self:
        twin = super().for_game(seed)
        twin._forget()
        return twin

    def act_with_key(self, view: View, key: int) -> int:
        seat, reached = view.seat, (len(view.results), len(view.history))
        if reached <= self._reached[seat]:  # A game only goes forwards, so this is another.
            self._memory[seat] = 0
        self._reached[seat], keys = reached, np.array([key], dtype=np.int64)
        actions, self._memory[seat] = self.recall(
            view.states(), FIRST_ROW, keys, self._memory[[seat]]
        )
        return int(actions[0])

    def recall(
        self, states: np.ndarray, rows: np.ndarray, keys: np.ndarray, memory: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The movers' actions, and their memory after them."""
        observations, masks = self.policy.encoding.observe_rows(states, rows)
        answer = _called(self.name, self.policy.model, observations, memory)
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            raise AgentError(f"agent {self.name} has memory, so it must return (logits, memory)")
        actions = self.chosen((self.policy.checked(answer[0], masks), masks), states, rows, keys)
        return actions, _shaped(self.name, "memory", answer[1], memory.shape, "fiub")
