"""An observation's layout, declared once. Offsets, spaces, decoders and docs all come from it."""

import math
from typing import NamedTuple

import numpy as np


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

    def split(self, observation: np.ndarray) -> dict[str, np.ndarray]:
        """An observation's blocks by name, each in its own shape."""
        values = np.asarray(observation)
        if values.shape != (self.size,):
            raise ValueError(f"expected {self.size} numbers, not an array of shape {values.shape}")
        return {b.name: values[b.start : b.stop].reshape(b.shape) for b in self.blocks}
