"""A user's agent in a process of its own, which is sent views and has a time limit."""

import contextlib
import math
import os
import sys
import threading
import weakref
from collections.abc import Iterator
from typing import Any

import cloudpickle

from ....agents import AgentError, load_agent
from ....agents.adapters.custom import IMPORTABLE, import_named
from ....agents.adapters.files import is_library
from ....agents.loading import AgentLike
from ....env import Rules, View
from ..faults import Fault, as_fault, late
from ..games import Asked
from .child import LOADING_SECONDS, Child
from .sides import LocalSide, Traits, Waiting, traits_of

FIRST_MOVE_SECONDS = 5
"""More for a process's first move, in which an agent may load its model."""


class IsolatedAgent:
    """Its processes. There is one for each game that it is playing at once."""

    def __init__(self, agent: AgentLike, name: str, seconds: float) -> None:
        self.name, self.seconds, self._packed = name, seconds, _packed(agent, name)
        self._idle: list[Child] = []
        self._all: set[Child] = set()
        self._lock = threading.Lock()
        self._warm: weakref.WeakSet[Child] = weakref.WeakSet()
        self._loads_late: bool | None = None

    def load(self) -> Traits:
        """Start it for the first time. A failure is a `Fault`."""
        child = self._started()
        self._idle.append(child)
        return child.call("traits")

    @contextlib.contextmanager
    def side(self, rules: Rules, waiting: Waiting) -> Iterator["_RemoteSide"]:
        side = _RemoteSide(self, rules, waiting)
        try:
            yield side
        except BaseException:  # The match has stopped, and may not know of this process yet.
            if side.child:
                side.child.stop()
            raise
        if side.child and side.child.alive:
            self._idle.append(side.child)

    def take(self) -> Child:
        with contextlib.suppress(IndexError):
            while not (child := self._idle.pop()).alive:
                pass
            return child
        try:
            return self._started()
        except Fault as fault:  # It has cost a process, as a crash does.
            raise Fault(str(fault), "stuck" if fault.kind == "stuck" else "crash") from None

    def move(self, child: Child, news: tuple[Any, ...]) -> tuple[int | Fault, Asked | None]:
        """Unless its very first move needed the extra time and then came, it gets none again."""
        extra = FIRST_MOVE_SECONDS * (child not in self._warm and self._loads_late is not False)
        self._warm.add(child)
        try:
            answer, left = child.timed_call("move", news, LOADING_SECONDS, self.seconds + extra)
        except Fault as fault:
            answer, left = (fault, None), -1 if fault.kind == "late" else math.inf
        if self._loads_late is None:
            self._loads_late = 0 <= left < extra
        return (late(self.name, self.seconds) if left < 0 else answer[0]), answer[1]

    def rest(self, keep: int = 0) -> None:
        """End its processes, but for `keep` that are idle."""
        with self._lock:
            self._idle = self._idle[:keep]
            ending, self._all = self._all.difference(self._idle), set(self._idle)
        for child in ending:
            child.stop()

    def _started(self) -> Child:
        with self._lock:
            self._all = {child := Child(self.name), *(each for each in self._all if each.alive)}
        try:
            child.build(_Guest, self._packed, self.name, limit=LOADING_SECONDS)
        except Fault:
            child.stop()
            raise
        return child


class _RemoteSide:
    def __init__(self, agent: IsolatedAgent, rules: Rules, waiting: Waiting) -> None:
        self._agent, self._rules, self._waiting = agent, rules, waiting
        self._hands_sent = 0
        self.child: Child | None = None
        self.asked: Asked | None = None

    def sit(self, seat: int, seed: int, alone: bool) -> None:
        with self._waiting():
            rules = None if self.child else self._rules
            self.child = self.child or self._agent.take()
            self.child.call("sit", seat, seed, alone, rules, limit=LOADING_SECONDS)

    def move(self, view: View) -> int:
        """Each finished hand is sent once, since copying them all would be most of the cost."""
        assert self.child
        sent, self._hands_sent, self.asked = self._hands_sent, len(view.results), None
        news = view.states().tobytes(), view.seat, view.results[sent:], view.histories[sent:]
        with self._waiting():
            action, self.asked = self._agent.move(self.child, news)
        if isinstance(action, Fault):
            raise action
        return action


class _Guest:
    """The agent, in its process."""

    def __init__(self, packed: bytes, name: str) -> None:
        try:
            agent = cloudpickle.loads(packed)
        except Exception as error:
            raise AgentError(f"agent {name} could not be copied to its process: {error}") from error
        try:
            self._side = LocalSide(load_agent(agent), name)
        except ValueError as error:
            raise as_fault(error) from None

    def traits(self) -> Traits:
        return traits_of(self._side.agent)

    def sit(self, seat: int, seed: int, alone: bool, new_game: Rules | None) -> None:
        if new_game:
            self._rules, self._results, self._histories = new_game, (), ()
        self._side.sit(seat, seed, alone)

    def move(
        self, data: bytes, seat: int, results: Any, histories: Any
    ) -> tuple[int | Fault, Asked | None]:
        self._results, self._histories = self._results + results, self._histories + histories
        try:
            action = self._side.move(View(data, seat, self._rules, self._results, self._histories))
        except AgentError as error:
            action = as_fault(error)
        return action, self._side.asked


def _packed(agent: AgentLike, name: str) -> bytes:
    """The agent as it is in memory, if it is loaded and can be copied; or else how to load it."""
    loaded: Any = agent
    if isinstance(agent, str | os.PathLike):
        text = os.fsdecode(agent)
        imported = IMPORTABLE.fullmatch(text) and text.partition(":")[0] in sys.modules
        loaded = None
        with contextlib.suppress(ValueError):
            loaded = import_named(text, "agent") if imported else None
    module = sys.modules.get(getattr(getattr(loaded, "func", loaded), "__module__", ""))
    if module and not is_library(module):
        with contextlib.suppress(Exception), _by_value(module):
            return cloudpickle.dumps(loaded)
    try:
        return cloudpickle.dumps(agent)
    except Exception as error:
        raise ValueError(
            f"agent {name} cannot be copied to a process of its own ({error}); "
            "put it in a file, and give that file's path"
        ) from None


@contextlib.contextmanager
def _by_value(module: Any) -> Iterator[None]:
    cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        cloudpickle.unregister_pickle_by_value(module)
