"""The coach's results that were worked out ahead, while a person was thinking."""

import functools
import hashlib
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from ...env import View

F = TypeVar("F", bound=Callable[..., Any])

READY: dict[Hashable, Any] = {}
WORKING_AHEAD = threading.Event()
"""Set only in the process that works ahead. No other adds results of its own."""


def maybe_ready(work: F) -> F:
    """`work` follows from a view and its other positional arguments. A keyword only saves time."""

    @functools.wraps(work)
    def looked_up(view: View, *rest: Hashable, **shortcuts: Any) -> Any:
        seen = hashlib.sha256(view.states().tobytes()).digest()
        found = READY.get(key := (work.__name__, seen, view.seat, view.rules, *rest))
        if found is None:
            found = work(view, *rest, **shortcuts)
        return READY.setdefault(key, found) if WORKING_AHEAD.is_set() else found

    return cast(F, looked_up)
