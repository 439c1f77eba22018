"""Agents from models that read observations. They are never shown a state."""

import contextlib
import dataclasses
import sys
from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np

from ...env import View
from ...env.core.state import FIRST_ROW, MAX_PLAYERS
from ...env.encodings import Encoding, decode, get_encoding
from ...env.support.checks import flag, real_number, shown, whole_number
from ..base import Agent, AgentError, BatchAgent, blaming, name_of
from ..policy import LogitAgent, as_array
from .trust import ONE_AT_A_TIME, is_our_model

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


@contextlib.contextmanager
def _calling(name: str, model: Model) -> Iterator[None]:
    """Copy a model's answer inside this too, since its next call may write over it."""
    with contextlib.ExitStack() as held:
        if not is_our_model(model):
            held.enter_context(ONE_AT_A_TIME)
        if torch := sys.modules.get("torch"):
            held.enter_context(torch.no_grad())
        with blaming(name):
            yield


def _shaped(name: str, what: str, values: Any, shape: tuple[int, ...], kinds: str) -> np.ndarray:
    """A copy of `values`, if they have this shape and one of these kinds of number."""
    if isinstance(values, tuple):
        found = f"a tuple of {len(values)}"
    else:
        array = as_array(values)
        if array.shape == shape and array.dtype.kind in kinds:
            return np.array(array, np.float32 if "f" in kinds else None, order="C")
        found = "None" if values is None else f"{array.dtype} of shape {array.shape}"
    raise AgentError(f"agent {name} must return {what} of shape {shape}, not {found}")


def checked_logits(name: str, logits: Any, masks: np.ndarray) -> np.ndarray:
    logits = _shaped(name, "logits", logits, masks.shape, "fiub")
    if np.isnan(logits[masks == 1]).any():
        raise AgentError(f"agent {name} returned NaN for a legal move")
    return logits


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
        with _calling(self.name, self.choose):
            answer = self.choose(observations, masks.copy())
            chosen = _shaped(self.name, "whole numbers", answer, rows.shape, "iu")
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
    takes_masks: bool = False
    """Whether the model takes the action masks too, after the observations."""

    def _answer(self, observations: np.ndarray, masks: np.ndarray, *memory: np.ndarray) -> Any:
        return self.model(observations, *[masks] * self.takes_masks, *memory)

    def rows_logits(self, states: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        observations, masks = self.encoding.observe_rows(states, rows)
        with _calling(self.name, self.model):
            return checked_logits(self.name, self._answer(observations, masks), masks), masks

    def recall(
        self, states: np.ndarray, rows: np.ndarray, memory: np.ndarray
    ) -> tuple[tuple[np.ndarray, np.ndarray], np.ndarray]:
        """For a model with memory: `rows_logits`, and the movers' memory afterwards."""
        name, (observations, masks) = self.name, self.encoding.observe_rows(states, rows)
        with _calling(name, self.model):
            answer = self._answer(observations, masks, memory)
            if not isinstance(answer, tuple | list) or len(answer) != 2:
                raise AgentError(f"agent {name} has memory, so it must return (logits, memory)")
            logits = checked_logits(name, answer[0], masks)
            return (logits, masks), _shaped(name, "memory", answer[1], memory.shape, "fiub")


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

    def _memory_at(self, view: View) -> np.ndarray:
        """A copy. A game only goes forwards, so a view that is no later is of another game."""
        memory = self._memory[[view.seat]]
        return memory if _reach(view) > self._reached[view.seat] else np.zeros_like(memory)

    def _view_logits(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        return self.policy.recall(view.states(), FIRST_ROW, self._memory_at(view))[0]

    def act_with_key(self, view: View, key: int) -> int:
        keys, memory = np.array([key], dtype=np.int64), self._memory_at(view)
        actions, self._memory[view.seat] = self.recall(view.states(), FIRST_ROW, keys, memory)
        self._reached[view.seat] = _reach(view)
        return int(actions[0])

    def recall(
        self, states: np.ndarray, rows: np.ndarray, keys: np.ndarray, memory: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The movers' actions, and their memory after them."""
        scored, memory = self.policy.recall(states, rows, memory)
        return self.chosen(scored, states, rows, keys), memory


def _reach(view: View) -> tuple[int, int]:
    return len(view.results), len(view.history)
