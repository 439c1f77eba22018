"""An observation's layout, declared once. Offsets, spaces, decoders and docs all come from it."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..core.cards import card_names


class Block(NamedTuple):
    name: str
    start: int
    shape: tuple[int, ...]
    meaning: str

    @property
    def stop(self) -> int:
        return self.start + math.prod(self.shape)


class Layout:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.size = 0

    def add(self, name: str, shape: int | tuple[int, ...], meaning: str) -> int:
        """Append a block, and return where it starts."""
        block = Block(name, self.size, (shape,) if isinstance(shape, int) else shape, meaning)
        self.blocks.append(block)
        self.size = block.stop
        return block.start

    def split(self, observation: Any) -> dict[str, Any]:
        """The blocks by name, each in its own shape. It takes batches, and torch tensors too."""
        values = observation if hasattr(observation, "reshape") else np.asarray(observation)
        if tuple(values.shape[-1:]) != (self.size,):
            raise ValueError(f"expected {self.size} numbers, not an array of shape {values.shape}")
        rows = values.shape[:-1]
        return {b.name: values[..., b.start : b.stop].reshape(*rows, *b.shape) for b in self.blocks}


def cards_text(plane: np.ndarray) -> str:
    return card_names(np.flatnonzero(plane)) or "none"


def seat_text(one_hot: np.ndarray) -> str:
    return f"+{one_hot.argmax()}" if one_hot.any() else "none"
