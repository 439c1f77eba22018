"""Sets of cards as bit masks, inside compiled code: bit `13 * suit + rank` is that card."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core.cgutils import false_bit

from ..support.jit import inlined, kernel, primitive
from .cards import RANK_VALUES

ALL_CARDS = (1 << 52) - 1
ONE_SUIT = (1 << 13) - 1
ACE, TENS = 1, 0b1111 << 9  # Within one suit.
EVERY_SUIT = 1 | 1 << 13 | 1 << 26 | 1 << 39  # The aces; shift it by a rank for that rank.

VALUE = np.array(RANK_VALUES * 4, dtype=np.int8)
SUIT: Any = np.repeat(np.arange(4, dtype=np.int8), 13)
RANK = np.tile(np.arange(13, dtype=np.int8), 4)


@primitive
def count(_: Any, mask: Any) -> Any:
    return numba.int64(numba.int64), lambda _, code, __, given: code.ctpop(given[0])


@primitive
def first(_: Any, mask: Any) -> Any:
    """The lowest member of a set that is not empty."""
    return numba.int64(numba.int64), lambda _, code, __, given: code.cttz(given[0], false_bit)


def spreader(*sizes: int) -> Any:
    """A compiled `(out, start, mask)`, which writes the mask's first `sum(sizes)` bits as 0 and 1.

    Each size is a power of two. On a processor without AVX-512, any other can crash LLVM.
    """

    def generate(target: Any, code: Any, signature: Any, given: Any) -> Any:
        place, mask = code.gep(given[0], [given[1]]), given[2]
        for size in sizes:
            row, flags = (ir.VectorType(t, size) for t in (place.type.pointee, ir.IntType(1)))
            chosen = code.bitcast(code.trunc(mask, ir.IntType(size)), flags)
            values = code.select(chosen, row([1] * size), row([0] * size))
            code.store(values, code.bitcast(place, row.as_pointer()), align=1)
            place, mask = code.gep(place, [mask.type(size)]), code.lshr(mask, mask.type(size))

    return primitive(lambda _, out, start, mask: (numba.void(out, *[numba.int64] * 2), generate))


@inlined
def lowest_bit(mask: int) -> int:
    """The lowest member, as a set of one."""
    return mask & -mask


@inlined
def without_first(mask: int) -> int:
    return mask & mask - 1


@inlined
def two_bits(packed: int, index: int) -> int:
    """Entry `index` of a list of numbers below 4 that is packed into one."""
    return packed >> 2 * index & 3


@kernel
def nth(mask: int, index: int) -> int:
    """The member that has `index` lower ones."""
    for skipped in range(3):  # Without a branch, since most sets are a mover's few actions.
        mask &= mask - (index > skipped)  # `without_first`, or no change.
    start, index = 0, index - 3
    if index > 0:  # A search by halves, likewise.
        for width in (32, 16, 8, 4, 2, 1):
            passed = count(mask >> start & (1 << width) - 1)
            start, index = start + width * (index >= passed), index - passed * (index >= passed)
        return start
    return first(mask)


@kernel
def ranks_in(cards: int, suit: int) -> int:
    """The ranks held in one suit, as a set."""
    return cards >> 13 * suit & ONE_SUIT


@kernel
def ranks_of(cards: int) -> int:
    """The ranks held in any suit, as a set."""
    return (cards | cards >> 13 | cards >> 26 | cards >> 39) & ONE_SUIT
