"""The encodings by name: what a seat observes, and what its actions mean."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.cards import NUM_ACTIONS, THROW
from ..core.state import FIRST_ROW, MAX_PLAYERS, NOBODY
from ..game import View
from ..support.checks import one_of, whole_number
from . import card_planes, compact, history
from .layout import FORMS, Layout, rules_text, writer


@dataclasses.dataclass(frozen=True)
class Encoding:
    """Every value of an observation lies between 0 and 1."""

    name: str
    layout: Layout
    dtype: type
    num_actions: int
    write: Callable[[np.ndarray, np.ndarray, int, np.ndarray, np.ndarray], bool]
    """Compiled: (states, rows, observer or NOBODY for the movers, observations, masks).

    It gives up, and returns false, at a table for which the layout has no room.
    """
    translate: Callable[[np.ndarray, np.ndarray, np.ndarray], None]
    """Compiled: (states, rows, actions), turning the actions into the engine's in place."""
    describe: Callable[[dict[str, np.ndarray]], list[str]] = lambda blocks: []
    """From the blocks of one observation to lines of text."""
    remembers: bool = False
    """Whether an observation holds anything of earlier hands."""

    def __reduce__(self) -> tuple[Callable[[str], "Encoding"], tuple[str]]:
        return get_encoding, (self.name,)

    def check_table(self, players: int) -> None:
        if players > self.layout.seats:
            wide = get_encoding(self, players).name
            raise ValueError(
                f"the encoding {self.name} has room for {self.layout.seats} players, not "
                f"{players}. Play at a smaller table, or train an agent that reads {wide}, as "
                f"`thirtyone train --players {players}` does"
            )

    def buffers(self, rows: int, dtype: type | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Room for that many observations and masks."""
        observations = np.empty((rows, self.layout.size), dtype=dtype or self.dtype)
        return observations, np.empty((rows, self.num_actions), dtype=np.int8)

    def observe_rows(
        self, states: np.ndarray, rows: np.ndarray, seat: int = NOBODY
    ) -> tuple[np.ndarray, np.ndarray]:
        """Fresh float32 observations, and masks, for this package's own arrays of states."""
        observations, masks = self.buffers(len(rows), np.float32)
        if not self.write(states, rows, seat, observations, masks):
            self.check_table(states["table"]["players"][rows].max())
        return observations, masks

    def observe(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """The observation and the action mask that an environment would give this view's seat."""
        return self.observe_one(view.states(), view.seat)

    def observe_one(self, states: np.ndarray, seat: int) -> tuple[np.ndarray, np.ndarray]:
        seen = np.empty(self.layout.size, np.float32), np.empty(self.num_actions, np.int8)
        if not self.write(states, FIRST_ROW, seat, *seen):
            self.check_table(states["table"]["players"][0])
        return seen

    def action(self, view: View, action: int) -> int:
        """The `Game` action that one of this encoding's actions stands for, on `view`'s turn."""
        if not view.legal_actions:
            raise ValueError(f"it is not seat {view.seat}'s turn")
        return self.engine_action(view.states(), action)

    def meanings(self, states: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """[rows, actions]: the engine's action that each of this encoding's stands for."""
        meant = np.arange(self.num_actions).repeat(len(rows)).reshape(self.num_actions, -1)
        for column in meant[THROW:] if self.num_actions != NUM_ACTIONS else ():
            self.translate(states, rows, column)
        return meant.T

    def engine_action(self, states: np.ndarray, action: int) -> int:
        if type(action) is not int or not 0 <= action < self.num_actions:
            action = whole_number(action, "an action", 0, self.num_actions - 1)
        if self.num_actions == NUM_ACTIONS:
            return action
        actions = np.array([action], dtype=np.int64)
        self.translate(states, FIRST_ROW, actions)
        return int(actions[0])


def _built(name: str, module: Any, seats: int) -> Encoding:
    layout, remembers = module.layout_for(seats), getattr(module, "REMEMBERS", False)
    functions = writer(module, layout), module.translate, module.describe
    return Encoding(name, layout, module.DTYPE, module.ACTIONS, *functions, remembers)


ENCODINGS = {
    name + form: _built(name + form, module, seats)
    for form, seats in FORMS.items()
    for name, module in {"cards": card_planes, "compact": compact, "history": history}.items()
}


def get_encoding(name: "str | Encoding", players: int = 2) -> Encoding:
    """The encoding of that name, or its wide form if it has no room for so many `players`."""
    found = name if isinstance(name, Encoding) else ENCODINGS[one_of(name, "encoding", ENCODINGS)]
    return found if players <= found.layout.seats else ENCODINGS[f"{found.name}-{MAX_PLAYERS}"]


def encoding_of_shape(shape: tuple[int, ...]) -> Encoding:
    for each in ENCODINGS.values():
        if shape == (each.layout.size,):
            return each
    sizes = " or ".join(f"{each.layout.size} ({name})" for name, each in ENCODINGS.items())
    raise ValueError(f"an observation has {sizes} numbers, not shape {shape}")


def decode(observation: Any, encoding: str | None = None) -> str:
    """What an observation says. Seats are counted from the observer, who is `+0`.

    It takes the array, or the AEC environment's dict. The length tells the encoding.
    """
    values = np.asarray(
        observation["observation"] if isinstance(observation, dict) else observation
    )
    chosen = get_encoding(encoding) if encoding else encoding_of_shape(values.shape)
    if values.ndim != 1:
        raise ValueError(f"decode takes one observation, not an array of shape {values.shape}")
    blocks = chosen.layout.split(values)
    rules = [f"house_rules: {rules_text(blocks['house_rules'])}"] if "house_rules" in blocks else []
    return "\n".join([*chosen.describe(blocks), *rules])
