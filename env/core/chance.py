"""Random numbers with no hidden state: each is a function of a key and a counter."""

import hashlib
import secrets

import numpy as np

from ..support.checks import whole_number
from ..support.jit import bare, inlined, int64, kernel
from .bits import count, first, nth, without_first


def key_from(seed: int | None, purpose: str) -> int:
    """A 63-bit key. It is a one-way hash, so one purpose's key does not reveal another's."""
    if seed is None:
        return secrets.randbits(63)
    text = f"{purpose}:{whole_number(seed, 'the seed'):x}"
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "little") >> 1


@kernel
def mix(key: int, counter: int) -> int:
    """63 random bits, fit to be a key in turn (the SplitMix64 generator)."""
    x = np.uint64(key) + np.uint64(counter + 1) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ x >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int64((x ^ x >> np.uint64(31)) >> np.uint64(1))


@kernel
def below(bits: int, limit: int) -> int:
    """A number from 0 to `limit` - 1, from the top of 63 random bits."""
    return (bits >> 23) * limit >> 40


@kernel
def uniform(bits: int) -> float:
    return (bits >> 10) / 2.0**53


@kernel
def pick(mask: int, bits: int) -> int:
    """One member of a set, at random."""
    return nth(mask, below(bits, count(mask)))


@inlined
def shuffle_into(deck: np.ndarray, start: int, cards: int, key: int) -> None:
    """Lay the set `cards` in random order in `deck`, from position `start` on."""
    places, size = bare(deck[start:]), count(cards)
    for placed in range(size):  # Alone in a loop, several are drawn at once.
        places[placed] = below(mix(key, placed), placed + 1)
    for placed in range(size):
        other = places[placed]
        places[placed] = places[other]
        places[other] = first(cards)
        cards = without_first(cards)
