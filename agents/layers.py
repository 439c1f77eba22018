"""A stack of linear layers, run on only the inputs that are not zero.

After ReLU, about three in four are. Each sum is taken in one fixed order, so the result does not
depend on the number of rows, or on a library's choice of method.
"""

from collections.abc import Sequence
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from ..env.core.bits import first, without_first
from ..env.support.jit import bare, compiled

_TILE = 64  # Outputs that are summed together, in the processor's registers.
_ROWS = 32  # Rows that share one pass over a tile's weights.


class Layers:
    def __init__(self, layers: Sequence[tuple[np.ndarray, np.ndarray]]) -> None:
        """Each is a weight of [outputs, inputs] and a bias. All but the last have ReLU."""
        self.widths = tuple(len(bias) for _, bias in layers)
        self._sizes = np.array([layers[0][0].shape[1], *self.widths], np.int64)
        tiles = []
        for weight, bias in layers:
            padded = np.pad(np.column_stack([weight, bias]), ((0, -len(bias) % _TILE), (0, 0)))
            tiles.append(padded.reshape(-1, _TILE, padded.shape[1]).transpose(0, 2, 1))
        flat = np.concatenate(tiles, axis=None)
        room = np.empty(len(flat) + 16, np.float32)
        self._weights = room[-room.ctypes.data // 4 % 16 :][: len(flat)]  # On a cache line.
        self._weights[:] = flat

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        inputs, size = np.require(inputs, np.float32, ["C", "A", "W"]), self._sizes[0]
        if inputs.shape[-1:] != (size,):
            raise ValueError(f"expected rows of {size} numbers, not shape {inputs.shape}")
        rows, room = inputs.reshape(-1, size), (2, _ROWS, max(size, *self.widths) + _TILE)
        out = np.empty((len(rows), self.widths[-1]), np.float32)
        scratch = np.empty(room, np.float32), np.empty(room, np.int32)
        _forward(rows, self._weights, self._sizes, *scratch, out)
        return out.reshape(*inputs.shape[:-1], self.widths[-1])


@intrinsic
def _sum_tile(_: Any, weights: Any, bias: Any, values: Any, listed: Any, out: Any) -> Any:
    """Write one tile of outputs, and return the set of those above zero.

    `listed` is a count, and then the places of that many `values`. This is written in LLVM's
    terms because Numba would keep the sums in memory.
    """

    def generate(context: Any, code: Any, signature: Any, given: Any) -> Any:
        weights, bias, values, listed, out = given
        tile, word = ir.VectorType(ir.FloatType(), _TILE), ir.IntType(32)
        weights, out = (code.bitcast(each, tile.as_pointer()) for each in (weights, out))
        total = cgutils.alloca_once_value(code, code.load(code.gep(weights, [bias]), align=4))
        with cgutils.for_range(code, code.load(listed)) as loop:
            place = code.load(code.gep(listed, [code.add(loop.index, word(1))]))
            one = code.insert_element(tile(None), code.load(code.gep(values, [place])), word(0))
            every = code.shuffle_vector(one, one, ir.VectorType(word, _TILE)(None))
            product = code.fmul(every, code.load(code.gep(weights, [place]), align=4))
            code.store(code.fadd(code.load(total), product), total)
        code.store(code.load(total), out, align=4)
        return code.bitcast(code.fcmp_ordered(">", code.load(total), tile(None)), ir.IntType(_TILE))

    return numba.int64(weights, numba.int64, values, listed, out), generate


@compiled
def _forward(
    inputs: np.ndarray,
    weights: np.ndarray,
    sizes: np.ndarray,
    values: np.ndarray,
    lists: np.ndarray,
    out: np.ndarray,
) -> None:
    """`values` and `lists` are room for two layers: one is read while the other is written."""
    for start in range(0, len(inputs), _ROWS):
        rows, tile = min(_ROWS, len(inputs) - start), 0
        for row in range(rows):
            given, listed, count = bare(inputs[start + row]), bare(lists[0, row]), 0
            for place in range(sizes[0]):
                listed[count + 1] = place
                count += given[place] != 0
            listed[0] = count
        for layer in range(len(sizes) - 1):
            old, new = layer % 2, 1 - layer % 2
            for column in range(0, sizes[layer + 1], _TILE):
                for row in range(rows):
                    given = bare(values[old, row]) if layer else bare(inputs[start + row])
                    read = bare(weights[tile:]), sizes[layer], given, bare(lists[old, row])
                    active = _sum_tile(*read, bare(values[new, row, column:]))  # pyright: ignore
                    listed = bare(lists[new, row])
                    count = listed[0] if column else 0
                    while active:
                        count += 1
                        listed[count], active = column + first(active), without_first(active)
                    listed[0] = count
                tile += _TILE * (sizes[layer] + 1)
        for row in range(rows):
            for column in range(out.shape[1]):
                out[start + row, column] = values[(len(sizes) - 1) % 2, row, column]
