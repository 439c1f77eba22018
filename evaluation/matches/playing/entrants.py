"""An entrant: an agent with a name, which makes a player for one seat of one game."""

import contextlib
import functools
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from ....agents import Agent, AgentError, PolicyAgent, load_agent
from ....agents.adapters.custom import FunctionAgent, import_named
from ....agents.adapters.files import PYTHON_FILE, is_installed, is_library, split_file
from ....agents.adapters.onnx import ONNX_FILE
from ....agents.adapters.trust import may_see_states
from ....agents.base import seatable
from ....agents.hosting.digests import digests_of, file_digest, files_behind, module_files
from ....agents.hosting.faults import Fault, as_fault
from ....agents.hosting.isolation import LOADING_SECONDS, IsolatedAgent, RemotePlayer, packed
from ....agents.hosting.players import Player, Traits, Waiting
from ....agents.loading import AgentLike, is_code
from ....agents.scripted.levels import Level
from ....agents.search.coach import Coach
from ....env import Rules, View
from ....env.support.checks import flag, real_number
from ....env.support.files import exists
from ..names import label

MOST_STRIKES = 20
"""Games in a row that an agent may lose by being late or crashing, before it is withdrawn."""
_STRIKES = {"late": 1, "crash": 1, "stuck": MOST_STRIKES // 2, "withdrawn": MOST_STRIKES}
_TRIES_IN_A_NEW_MATCH = 2


class Entrant:
    """Loaded once for all of its matches. `rest` ends its processes."""

    def __init__(self, given: AgentLike, name: str, loaded: dict[str, ModuleType]) -> None:
        """`loaded` has the modules that the caller's process held before any entrant came."""
        self.given, self.name, self._loaded = given, name, loaded
        self.agent: Agent | None = None
        """`None` if it runs in processes of its own, or could not be loaded."""
        self.failure: Fault | None = None
        self.traits, self._strikes = Traits(), 0
        self._isolated: IsolatedAgent | None = None
        self._text = os.fsdecode(given) if isinstance(given, str | os.PathLike) else ""
        self._code = self._text if self._text and is_code(self._text) else ""
        self._module = "" if PYTHON_FILE.fullmatch(self._code) else self._code.partition(":")[0]
        self.portable = bool(self._text) and not (self._module in loaded or self._in_memory)
        """Whether another process, which loaded it by name, would have the same agent."""

    def load(
        self, players: int, forfeit: bool = False, move_seconds: float | None = None
    ) -> "Entrant":
        try:
            if move_seconds is None or (self._text and not self._code) or _is_built_in(self.given):
                self.agent = seatable(load_agent(self.given), players, self.name)
                self.traits = Traits.of(self.agent)
            if move_seconds is not None and not self.built_in:
                in_memory = self._module in self._loaded
                given = import_named(self._code, "agent") if in_memory else self.given
                copy = packed(given, self.name, self._in_memory)
                self.agent, self._isolated = None, IsolatedAgent(copy, self.name, move_seconds)
                self.traits = self._isolated.call("traits", players)
        except ValueError as error:
            own_code = self._code or isinstance(error, AgentError)
            if own_code and not forfeit:
                error.args = (f"{error}. With --forfeit (forfeit=True), it would lose its games",)
            if not (forfeit and (own_code or exists(self._text))):
                raise
            self.failure = as_fault(error, "import")
        if self._text:  # Now, since its files may be edited while other matches are played.
            self._file_digests  # noqa: B018
        return self

    def _files(self) -> list[Path]:
        """Its own file first."""
        if self._module:
            folders = [Path(each).absolute() for each in ("", *sys.path) if not is_installed(each)]
            own = module_files(self._module, folders)[-1:]
        elif self._code:
            own = [split_file(self._code)[0]]  # A wrong name is the organiser's, and no forfeit.
        elif self._text:
            path = Path(self._text).expanduser()
            own = [each for each in (path, path / ONNX_FILE) if each.suffix.lower() == ".onnx"]
        else:  # A script's own file also holds the call that plays the match, and is left out.
            home = sys.modules.get(
                getattr(getattr(self.given, "func", self.given), "__module__", "")
            )
            file = getattr(home, "__file__", None) if not is_library(home) else None
            own = [Path(file)] if file and home is not sys.modules["__main__"] else []
        return [each for start in filter(os.path.isfile, own) for each in files_behind(start)]

    @functools.cached_property
    def _in_memory(self) -> list[ModuleType]:
        """The modules of its files that the caller has loaded, and so may have changed."""
        own = self._files()
        wanted, paths = {each.name for each in own}, set(map(os.path.realpath, own))
        files = ((each, vars(each).get("__file__") or "") for each in self._loaded.values())
        alike = (each for each in files if wanted and os.path.basename(each[1]) in wanted)
        return [module for module, file in alike if os.path.realpath(file) in paths]

    @functools.cached_property
    def _file_digests(self) -> dict[str, str]:
        found = {}
        for place, path in enumerate(files := self._files()):
            own = "weights" if path.suffix.lower() == ".onnx" else "code"
            beside = Path(os.path.relpath(path, files[0].parent)).as_posix()
            found[f"file {beside}" if place else own] = file_digest(path)
        return found

    def digests(self, views: Sequence[View]) -> dict[str, str]:
        """They tell this agent from another of the same name."""
        found = {}
        with contextlib.suppress(AgentError):  # It will be a fault in a game too.
            if self._isolated:
                found = self._isolated.call("digests", views)
            elif self.agent:
                found = digests_of(self.agent, views)
        return found | (self._file_digests if self._text or not self.traits.concurrency else {})

    @contextlib.contextmanager
    def player(
        self,
        seat: int,
        seed: int,
        rules: Rules,
        deal: int | None = None,
        replies: Path | None = None,
        waiting: Waiting = contextlib.nullcontext,
    ) -> Iterator[Any]:
        """`deal` names the deal, unless the player will only be asked about some positions."""
        if self.withdrawn:
            yield Player(FunctionAgent(self._forfeit, self.name), self.name, seed)
        elif self._isolated:
            with self._isolated.process(seat, deal) as process:
                game = seed, rules, replies, deal is not None
                with waiting():
                    process.child.call("sit", *game, limit=LOADING_SECONDS)
                yield RemotePlayer(self._isolated, process, waiting)
        else:
            assert self.agent is not None
            yield Player(self.agent, self.name, seed, replies, waiting)

    def _forfeit(self, view: View) -> int:
        """At its first turn, as it would have if it had been asked."""
        raise Fault(f"agent {self.name} was late or crashed game after game", "withdrawn")

    @property
    def built_in(self) -> bool:
        return _is_built_in(self.agent)

    @property
    def withdrawn(self) -> bool:
        return self._strikes >= MOST_STRIKES

    def count_game(self, own_fault: str | None) -> None:
        """After a game that the other side did not forfeit."""
        if own_fault in _STRIKES or not self.withdrawn:
            self._strikes = self._strikes + _STRIKES[own_fault] if own_fault in _STRIKES else 0

    def rest(self, keep: int = 0) -> None:
        """Between matches. It keeps so many processes for each seat."""
        self._strikes = min(self._strikes, MOST_STRIKES - _TRIES_IN_A_NEW_MATCH)
        self.end_processes(keep)

    def end_processes(self, keep: int = 0) -> None:
        if self._isolated:
            self._isolated.rest(keep)


@contextlib.contextmanager
def entered(
    agents: Sequence[Any],
    players: int,
    forfeit: bool,
    move_seconds: float | None,
    names: Sequence[str] = (),
    awake: int = sys.maxsize,
) -> Iterator[list[Entrant]]:
    """Only the first `awake` keep their processes. An `Entrant` is left to whoever made it."""
    forfeit = flag(forfeit, "forfeit")
    loaded = {name: each for name, each in sys.modules.copy().items() if type(each) is ModuleType}
    if move_seconds is not None:
        move_seconds = real_number(move_seconds, "move_seconds", 0.001, 86_400)
    with contextlib.ExitStack() as stack:
        entrants: list[Entrant] = []
        for place, each in enumerate(agents):
            if not isinstance(each, Entrant):
                each = Entrant(each, names[place] if names else label(each), loaded)
                stack.callback(each.rest)
                each.load(players, forfeit, move_seconds).rest(keep=place < awake)
            entrants.append(each)
        yield entrants


def _is_built_in(agent: object) -> bool:
    """Whether it runs none of the user's code, and so can make no fault."""
    return type(agent) in (Level, PolicyAgent, Coach) and may_see_states(agent)
