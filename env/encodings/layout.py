"""An observation's layout, declared once. Offsets, spaces, decoders and docs all come from it."""

import collections
import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..core.cards import card_names
from ..core.state import MAX_PLAYERS, NARROW, NOBODY, TURN_LIMIT, States
from ..support.jit import bare, compiled, fetch_ahead

FORMS = {"": NARROW, f"-{MAX_PLAYERS}": MAX_PLAYERS}
"""By the end of an encoding's name, the seats that it has room for."""
_HOUSE_RULES = ("a failed knock costs one", "a tied knocker pays", "there is no opening knock")
# Layouts with the same blocks share a class, so that compiled code can choose between them.
_tuple_of = functools.cache(functools.partial(collections.namedtuple, "Starts"))


class Block(NamedTuple):
    name: str
    start: int
    shape: tuple[int, ...]
    meaning: str
    row: "Layout | None" = None
    """The layout of each of its rows, if they have one."""

    @property
    def stop(self) -> int:
        return self.start + math.prod(self.shape)


class Layout:
    def __init__(self, seats: int = NARROW) -> None:
        self.blocks: list[Block] = []
        self.size, self.seats, self.most_turns = 0, seats, TURN_LIMIT + seats

    def add(
        self, name: str, shape: int | tuple[int, ...], meaning: str, row: "Layout | None" = None
    ) -> None:
        block = Block(name, self.size, (shape,) if isinstance(shape, int) else shape, meaning, row)
        self.blocks.append(block)
        self.size = block.stop

    def with_house_rules(self) -> "Layout":
        """A wide layout ends with them."""
        if self.seats > NARROW:
            self.add("house_rules", len(_HOUSE_RULES), "; ".join(_HOUSE_RULES).capitalize())
        return self

    def starts(self) -> Any:
        """A named tuple of where each block starts, and the sizes, for compiled code."""
        fields = {block.name: block.start for block in self.blocks}
        fields |= {"size": self.size, "seats": self.seats, "most_turns": self.most_turns}
        return _tuple_of(tuple(fields))(**fields)

    def places_in(self, wider: "Layout") -> np.ndarray:
        """For each of this layout's numbers, where the same one stands in its wide form."""
        places, found = wider.split(np.arange(wider.size)), []
        for own, wide in zip(self.blocks, wider.blocks, strict=False):
            if own.row and wide.row:
                found.append(places[own.name][:, own.row.places_in(wide.row)])
            else:
                found.append(places[own.name][tuple(map(slice, own.shape))])
        return np.concatenate(found, axis=None)

    def split(self, observation: Any) -> dict[str, Any]:
        """The blocks by name, each in its own shape. It takes batches, and torch tensors too."""
        values = observation if hasattr(observation, "reshape") else np.asarray(observation)
        if tuple(values.shape[-1:]) != (self.size,):
            raise ValueError(f"expected {self.size} numbers, not an array of shape {values.shape}")
        rows = values.shape[:-1]
        return {b.name: values[..., b.start : b.stop].reshape(*rows, *b.shape) for b in self.blocks}


def writer(module: Any, layout: Layout) -> Callable[..., bool]:
    """`Encoding.write`, around the module's `observe`. The layout's places become constants."""
    observe, at = module.observe, layout.starts()

    def write(
        states: States, rows: np.ndarray, observer: int, out: np.ndarray, masks: np.ndarray
    ) -> bool:
        for index in range(len(rows)):
            if out.ndim == 1:  # Known when it is compiled. It saves a single game two slices.
                state, seen, mask = states[0], bare(out), bare(masks)
            else:
                state, seen, mask = states[rows[index]], bare(out[index]), bare(masks[index])
                fetch_ahead(states, rows, index)
            table = state.table
            if table.players > at.seats:
                return False
            for place in range(at.size):
                seen[place] = 0
            if at.seats > NARROW:
                seen[at.size - 3], seen[at.size - 2] = table.failed_knock == 1, table.tied_knock
                seen[at.size - 1] = not table.opening_knock
            seat = table.to_move if observer == NOBODY else observer
            hand = state.hands[seat] if table.lives[seat] else 0
            observe(at, state, seat, hand, seen, mask)
        return True

    write.__qualname__ = f"{module.__name__}.write{at.seats}"  # Machine code is linked by name.
    return compiled(write, module.__file__)


def cards_text(plane: np.ndarray) -> str:
    return card_names(np.flatnonzero(plane)) or "none"


def rules_text(flags: np.ndarray) -> str:
    return ", ".join(_HOUSE_RULES[each] for each in np.flatnonzero(flags)) or "none"


def seat_text(one_hot: np.ndarray) -> str:
    return f"+{one_hot.argmax()}" if one_hot.any() else "none"
