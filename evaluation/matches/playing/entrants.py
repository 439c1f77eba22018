"""Who plays: where each agent runs, and whether it still plays at all."""

import contextlib
import hashlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from ....agents import Agent, AgentError, PolicyAgent, TextAgent, load_agent
from ....agents.adapters.files import PYTHON_FILE, split_file
from ....agents.adapters.onnx import ONNX_FILE
from ....agents.adapters.trust import may_see_states
from ....agents.loading import AgentLike, is_code
from ....agents.scripted.levels import Level
from ....agents.search.coach import Coach
from ....env import Rules
from ....env.support.checks import flag, real_number
from ....env.support.files import exists
from ..faults import Fault, as_fault
from ..names import label
from .fingerprint import fingerprint
from .isolation import IsolatedAgent
from .sides import LocalSide, Side, Traits, Waiting, WithdrawnSide, traits_of

MOST_STRIKES = 20
"""Games in a row that an agent may lose by being late or crashing, before it is withdrawn."""
_STRIKES = {"late": 1, "crash": 1, "stuck": MOST_STRIKES // 2}
_TRIES_IN_A_NEW_MATCH = 2


class Entrant:
    """An agent, loaded once for all of its matches. `rest` ends its processes."""

    def __init__(
        self, given: AgentLike, name: str, forfeit: bool, move_seconds: float | None
    ) -> None:
        self.given, self.name = given, name
        self.agent: Agent | None = None
        """`None` if it runs in a process of its own, or could not be loaded."""
        self.failure: Fault | None = None
        self.traits, self._strikes = Traits(), 0
        self._isolated: IsolatedAgent | None = None
        text = os.fsdecode(given) if isinstance(given, str | os.PathLike) else ""
        self._code = text if text and is_code(text) else ""
        if PYTHON_FILE.fullmatch(self._code):
            split_file(text)  # A wrong name is the organiser's mistake, and no forfeit.
        forfeit = flag(forfeit, "forfeit")
        if move_seconds is not None:
            move_seconds = real_number(move_seconds, "move_seconds", 0.001, 86_400)
        try:
            if move_seconds is None or (text and not self._code) or _is_built_in(given):
                self.agent = load_agent(given)
                self.traits = traits_of(self.agent)
            if move_seconds is not None and not _is_built_in(self.agent):
                self.agent, self._isolated = None, IsolatedAgent(given, name, move_seconds)
                self.traits = self._isolated.load()
        except ValueError as error:
            self.rest()
            own_code = self._code or isinstance(error, AgentError)
            if own_code and not forfeit:
                error.args = (f"{error}. With --forfeit (forfeit=True), it would lose its games",)
            if not (forfeit and (own_code or exists(text))):
                raise
            self.failure = Fault(str(as_fault(error)), "import", as_fault(error).trace)
        except BaseException:
            self.rest()
            raise
        self.as_loaded = self._fingerprint()
        """Taken before it has played. Empty if another process could not be given the same."""

    @property
    def built_in(self) -> bool:
        return _is_built_in(self.agent)

    @property
    def by_name(self) -> bool:
        """Whether another process can load it for itself."""
        if not isinstance(self.given, str | os.PathLike):
            return False
        module = sys.modules.get(name := self._code.partition(":")[0])
        return module is None or (name != "__main__" and module.__spec__ is not None)

    def _fingerprint(self) -> str:
        if self.agent is None or not self.by_name:
            return ""
        try:
            return fingerprint(self.agent) if self._code else "built in"
        except Exception:  # It reads the user's objects, which may do anything.
            return ""

    def version(self) -> dict[str, str]:
        """Digests that tell this agent from a later one of the same name, where there are any."""
        if isinstance(self.agent, PolicyAgent) and self.built_in:
            policy = self.agent.policy
            return {"weights": fingerprint([sorted(policy.tensors.items()), policy.temperature])}
        if PYTHON_FILE.fullmatch(self._code):
            return {"code": hashlib.sha256(split_file(self._code)[0].read_bytes()).hexdigest()}
        if isinstance(self.given, str | os.PathLike) and not (self._code or self.built_in):
            path = Path(self.given).expanduser()
            path = path / ONNX_FILE if path.is_dir() else path
            return {"weights": hashlib.sha256(path.read_bytes()).hexdigest()}
        return {}

    def shares_agent(self, other: "Entrant") -> bool:
        return other is self or (self.agent is not None and self.agent is other.agent)

    def shares_model(self, other: "Entrant") -> bool:
        """Whether both are text agents that call one function."""
        if isinstance(self.agent, TextAgent) and isinstance(other.agent, TextAgent):
            same = self.agent.ask == other.agent.ask
            return same and self.agent.concurrency == other.agent.concurrency
        return bool(self.traits.concurrency) and self.given == other.given

    def side(self, rules: Rules, waiting: Waiting) -> contextlib.AbstractContextManager[Side]:
        """Its seats in one game."""
        if self.withdrawn:
            return contextlib.nullcontext(WithdrawnSide(self.name))
        if self._isolated:
            return self._isolated.side(rules, waiting)
        assert self.agent is not None
        return contextlib.nullcontext(LocalSide(self.agent, self.name, waiting))

    @property
    def withdrawn(self) -> bool:
        return self._strikes >= MOST_STRIKES

    def begin_match(self) -> None:
        self._strikes = min(self._strikes, MOST_STRIKES - _TRIES_IN_A_NEW_MATCH)

    def count_game(self, own_fault: str | None) -> None:
        """After a game that the other side did not forfeit."""
        if own_fault == "withdrawn" or self.withdrawn:
            self._strikes = MOST_STRIKES
        else:
            self._strikes = self._strikes + _STRIKES[own_fault] if own_fault in _STRIKES else 0

    def rest(self, keep: int = 0) -> None:
        if self._isolated:
            self._isolated.rest(keep)


@contextlib.contextmanager
def entered(
    agent: AgentLike | Entrant, forfeit: bool, move_seconds: float | None, name: str | None = None
) -> Iterator[Entrant]:
    """An `Entrant` passes through, and whoever made it ends its processes."""
    if isinstance(agent, Entrant):
        yield agent
        return
    entrant = Entrant(agent, name or label(agent), forfeit, move_seconds)
    try:
        yield entrant
    finally:
        entrant.rest()


def _is_built_in(agent: object) -> bool:
    """Whether it runs none of the user's code, and so can make no fault."""
    return type(agent) in (Level, PolicyAgent, Coach) and may_see_states(agent)
