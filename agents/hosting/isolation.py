"""A user's agent in processes of its own, which are sent views and have a time limit."""

import collections
import contextlib
import dataclasses
import io
import math
import sys
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, cast

import cloudpickle

from ...env import View
from ..base import AgentError, blaming, reset_seed, seatable
from ..copies import seed_globals
from ..loading import load_agent
from ..text.retry import Asked
from .child import Child
from .digests import digests_of
from .faults import Fault, as_fault
from .players import Player, Traits, Waiting

LOADING_SECONDS = 60
"""For starting, for setting a game up, and for importing and compiling within one move."""
FIRST_MOVE_SECONDS = 5
"""More for a process's first move, in which an agent may load its model."""


@dataclasses.dataclass(eq=False)
class _Process:
    """It keeps to one seat and sees no deal twice, so nothing that it remembers can help it."""

    child: Child
    seat: int
    deals: set[int | None] = dataclasses.field(default_factory=set)
    busy: bool = True
    has_moved: bool = False


class IsolatedAgent:
    def __init__(self, packed: bytes, name: str, seconds: float) -> None:
        self.name, self.seconds, self._packed = name, seconds, packed
        self._processes: list[_Process] = []
        self._lock = threading.Lock()
        self._loads_late: bool | None = None

    def call(self, method: str, *arguments: Any) -> Any:
        """A method of the `_Guest`, outside any game."""
        with self.process(0, None) as process:
            return process.child.call(method, *arguments, limit=LOADING_SECONDS)

    @contextlib.contextmanager
    def process(self, seat: int, deal: int | None) -> Iterator[_Process]:
        with self._lock:
            self._processes = [each for each in self._processes if each.child.alive]
            free = (e for e in self._processes if e.seat == seat and not e.busy)
            process = used = next((each for each in free if deal not in each.deals), None)
            if process is None:
                self._processes.append(process := _Process(Child(self.name), seat))
            process.busy = True
            process.deals |= {deal} - {None}
        if not used:
            try:
                process.child.call(_Guest, self._packed, self.name, limit=LOADING_SECONDS)
            except Fault as fault:  # It has cost a process, as a crash does.
                process.child.stop()
                kind = "stuck" if fault.kind == "stuck" else "crash"
                raise Fault(str(fault), kind, fault.trace) from None
        try:
            yield process
        finally:
            process.busy = False

    def timed(self, process: _Process, *call: Any) -> tuple[Any, Asked | None]:
        """Unless its very first move needed the extra time and then came, it gets none again."""
        extra = FIRST_MOVE_SECONDS * (not process.has_moved and self._loads_late is not False)
        process.has_moved, seconds = True, self.seconds + extra
        try:
            answer, asked = process.child.call(*call, limit=LOADING_SECONDS, seconds=seconds)
            left = process.child.left
        except Fault as fault:
            answer, asked, left = fault, None, -1 if fault.kind == "late" else math.inf
        if self._loads_late is None:
            self._loads_late = 0 <= left < extra
        if left < 0:
            answer = Fault(
                f"agent {self.name} took more than {self.seconds:g} s for a move", "late"
            )
        return answer, asked

    def rest(self, keep: int = 0) -> None:
        """End its processes, but for the newest `keep` of each seat."""
        with self._lock:
            for place, each in enumerate(self._processes):
                if sum(later.seat == each.seat for later in self._processes[place:]) > keep:
                    each.child.stop()


class RemotePlayer:
    """A `Player` in another process."""

    def __init__(self, agent: IsolatedAgent, process: _Process, waiting: Waiting) -> None:
        self._agent, self._process, self._waiting, self._hands_sent = agent, process, waiting, 0
        self.asked: Asked | None = None

    def move(self, view: View) -> int:
        return self._ask("move", view)

    def answer(self, view: View) -> float:
        return self._ask("answer", view)

    def _ask(self, method: str, view: View) -> Any:
        """Each finished hand is sent once, since copying them all would be most of the cost."""
        sent, self._hands_sent = self._hands_sent, len(view.results)
        news = view.states().tobytes(), view.seat, view.results[sent:], view.histories[sent:]
        with self._waiting():
            answer, self.asked = self._agent.timed(self._process, "ask", method, *news)
        if isinstance(answer, Fault):
            raise answer
        return answer


class _Guest:
    """The agent, in its process. No key can be pressed here, so any interrupt is its own."""

    def __init__(self, packed: bytes, name: str) -> None:
        seed_globals(0)
        try:
            modules, agent = cloudpickle.loads(packed)
            sys.modules.update({each.__name__: each for each in modules})
            self._agent, self._name = load_agent(agent), name
        except ValueError as error:
            raise as_fault(error) from None
        except (Exception, KeyboardInterrupt) as error:
            raise AgentError(f"agent {name} could not be loaded: {error!r}") from error

    def traits(self, players: int) -> Traits:
        return Traits.of(seatable(self._agent, players, self._name))

    def digests(self, views: Sequence[View]) -> dict[str, str]:
        return digests_of(self._agent, views)

    def sit(self, seed: int, rules: Any, replies: Path | None, in_a_game: bool) -> None:
        seed_globals(reset_seed(seed) if in_a_game else None)
        self._rules, self._results, self._histories = rules, (), ()
        with blaming(self._name, interrupts=True):
            self._player = Player(self._agent, self._name, seed, replies)

    def ask(self, method: str, data: bytes, seat: int, results: Any, histories: Any) -> Any:
        self._results, self._histories = self._results + results, self._histories + histories
        view = View(data, seat, self._rules, self._results, self._histories)
        try:
            with blaming(self._name, view, interrupts=True):
                return getattr(self._player, method)(view), self._player.asked
        except AgentError as error:
            return as_fault(error), self._player.asked


class _Packer(cloudpickle.Pickler):
    dispatch_table: ClassVar[Any] = collections.ChainMap(
        {type(new()): lambda _, new=new: (new, ()) for new in (threading.Lock, threading.RLock)},
        cast(Any, cloudpickle.Pickler.dispatch_table),
    )


def packed(agent: object, name: str, modules: Sequence[ModuleType]) -> bytes:
    """The agent and the user's `modules` that it imports, as they are in memory."""
    home = getattr(agent, "__module__", None)
    with contextlib.ExitStack() as by_value:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
            by_value.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            with contextlib.suppress(Exception):  # Whole modules serve an import within a move.
                whole = [each for each in modules if each.__name__ != home]
                _Packer(data := io.BytesIO()).dump((whole, agent))
                return data.getvalue()
            _Packer(data := io.BytesIO()).dump(([], agent))
            return data.getvalue()
        except Exception as error:
            raise ValueError(
                f"agent {name} cannot be copied to a process of its own ({error}); "
                "put it in a file, and give that file's path"
            ) from None
