"""A stack of linear layers, run on only the inputs that are not zero.

After ReLU, most are zero. Each sum is taken in one fixed order, so the result does not
depend on the number of rows, or on a library's choice of method.
"""

from collections.abc import Sequence
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils

from ..env.support.jit import bare, compiled, primitive

_TILE = 64  # The weights between so many inputs and outputs fit the processor's first cache.
_ROWS = 64  # Rows that share one pass over those weights.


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
        self._room = 2, int(self._sizes.max()) // _TILE + 1, _ROWS

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        inputs, size = np.asarray(inputs, np.float32, order="C"), self._sizes[0]
        if inputs.shape[-1:] != (size,):
            raise ValueError(f"expected rows of {size} numbers, not shape {inputs.shape}")
        rows, active = inputs.reshape(-1, size), np.empty(self._room, np.int64)
        out = np.empty((len(rows), self.widths[-1]), np.float32)
        values = np.empty((*self._room, _TILE), np.float32)
        _forward(rows, self._weights, self._sizes, values, active, out)
        return out.reshape(*inputs.shape[:-1], self.widths[-1])


@primitive
def _sum_tile(_: Any, start: Any, weights: Any, values: Any, active: Any, out: Any) -> Any:
    """Add the `active` ones of a tile of `values` to `start`, and return the set of sums above 0.

    This is written in LLVM's terms because Numba would keep the sums in memory.
    """

    def generate(context: Any, code: Any, signature: Any, given: Any) -> Any:
        start, weights, values, active, out = given
        tile, word = ir.VectorType(ir.FloatType(), _TILE), ir.IntType(32)
        start, weights, out = (code.bitcast(p, tile.as_pointer()) for p in (start, weights, out))
        total = cgutils.alloca_once_value(code, code.load(start, align=4))
        left = cgutils.alloca_once_value(code, active)
        with cgutils.for_range(code, code.ctpop(active)):
            place = code.cttz(rest := code.load(left), cgutils.true_bit)
            code.store(code.and_(rest, code.sub(rest, rest.type(1))), left)
            one = code.insert_element(tile(None), code.load(code.gep(values, [place])), word(0))
            every = code.shuffle_vector(one, one, ir.VectorType(word, _TILE)(None))
            product = code.fmul(every, code.load(code.gep(weights, [place]), align=4))
            code.store(code.fadd(code.load(total), product), total)
        code.store(code.load(total), out, align=4)
        return code.bitcast(code.fcmp_ordered(">", code.load(total), tile(None)), ir.IntType(_TILE))

    return numba.int64(start, weights, values, numba.int64, out), generate


@compiled
def _forward(
    inputs: np.ndarray,
    weights: np.ndarray,
    sizes: np.ndarray,
    values: np.ndarray,
    active: np.ndarray,
    out: np.ndarray,
) -> None:
    """`values` and `active` are [layer, tile, row], for the layer read and the one written."""
    for first in range(0, len(inputs), _ROWS):
        rows, at = min(_ROWS, len(inputs) - first), 0
        for row in range(rows):
            for tile in range(-(-sizes[0] // _TILE)):
                given, kept = bare(inputs[first + row, _TILE * tile :]), bare(values[0, tile, row])
                found = 0
                for place in range(min(_TILE, sizes[0] - _TILE * tile)):
                    kept[place] = given[place]
                    found |= (given[place] != 0) << place
                active[0, tile, row] = found
        for layer in range(len(sizes) - 1):
            old, new = layer % 2, 1 - layer % 2
            for column in range(-(-sizes[layer + 1] // _TILE)):
                bias = bare(weights[at + _TILE * sizes[layer] :])
                for tile in range(-(-sizes[layer] // _TILE)):
                    part = bare(weights[at + _TILE * _TILE * tile :])
                    for row in range(rows):
                        sums, given = bare(values[new, column, row]), bare(values[old, tile, row])
                        terms = sums if tile else bias, part, given, active[old, tile, row]
                        active[new, column, row] = _sum_tile(*terms, sums)
                at += _TILE * (sizes[layer] + 1)
        for row in range(rows):
            for column in range(-(-out.shape[1] // _TILE)):
                sums = bare(values[(len(sizes) - 1) % 2, column, row])
                for place in range(min(_TILE, out.shape[1] - _TILE * column)):
                    bare(out[first + row])[_TILE * column + place] = sums[place]
