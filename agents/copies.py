"""A copy of a user's object for one game, so that no game can change another."""

import contextlib
import copy
import random
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

_GENERATORS = random.Random, np.random.RandomState, np.random.Generator


def fresh_copy(thing: Any, seed: int) -> Any:
    """Its generators start from `seed`, or each copy would draw the same numbers."""
    copied: dict[int, Any] = {}
    twin = _copy(thing, copied)
    generators = (each for each in copied.values() if type(each) in _GENERATORS)
    for number, each in enumerate(generators, seed):
        if isinstance(each, np.random.Generator):
            each.bit_generator.state = type(each.bit_generator)(number).state
        else:
            each.seed(number % 2**32)
    return twin


def _copy(thing: Any, copied: dict[int, Any]) -> Any:
    """What cannot be copied, such as a lock or a connection, is shared."""
    try:
        twin = copy.deepcopy(thing, attempt := dict(copied))
        copied.update(attempt)
        return twin
    except Exception:
        pass
    try:
        twin = copied[id(thing)] = copy.copy(thing)
        vars(twin).update({name: _copy(each, copied) for name, each in vars(thing).items()})
        return twin
    except Exception:
        return thing


def is_copyable(thing: Any) -> bool:
    try:
        copy.deepcopy(thing)
    except Exception:
        return False
    return True


def seed_globals(seed: int | None) -> None:
    """Python's, NumPy's and torch's own generators. `None` takes a seed from the system."""
    random.seed(seed)
    np.random.seed(seed := random.getrandbits(32))
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


@contextlib.contextmanager
def unseeded_globals() -> Iterator[None]:
    """Whatever is drawn from those generators inside is left to chance, and then undone."""
    with contextlib.ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())
        if torch := sys.modules.get("torch"):
            undo.callback(torch.set_rng_state, torch.get_rng_state())
        seed_globals(None)
        yield
