"""One side's seats in one game, played by an agent in this process."""

import contextlib
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from ....agents import Agent, AgentError, TextAgent, checked_action
from ....agents.adapters.models import ChoosingAgent, ModelAgent
from ....agents.base import BatchAgent, blaming, for_game
from ....agents.text.retry import Exchange
from ....env import View
from ..faults import Fault
from ..games import Asked

Waiting = Callable[[], contextlib.AbstractContextManager[Any]]
"""Entered while a side waits for a server or a process, so that other games can go on."""


class Traits(NamedTuple):
    """What a match needs to know about an agent, wherever that agent runs."""

    batched: bool = False
    model: bool = False
    """It gains from a batch, even if the other side must be asked about each view."""
    concurrency: int = 0
    """A text agent's, and 0 for any other."""


def traits_of(agent: Agent) -> Traits:
    concurrency = agent.concurrency if isinstance(agent, TextAgent) else 0
    model = isinstance(agent, ModelAgent | ChoosingAgent)
    return Traits(isinstance(agent, BatchAgent), model, concurrency)


class Side(Protocol):
    """Whatever goes wrong in either method is an `AgentError`."""

    @property
    def asked(self) -> Asked | None:
        """The calls behind the latest move or fault, if this is a text agent."""

    def sit(self, seat: int, seed: int, alone: bool) -> None: ...
    def move(self, view: View) -> int: ...


class WithdrawnSide(NamedTuple):
    """It forfeits at its first turn, as it would have if it had been asked."""

    name: str
    asked: None = None

    def sit(self, seat: int, seed: int, alone: bool) -> None:
        pass

    def move(self, view: View) -> int:
        raise Fault(f"agent {self.name} was late or crashed game after game", "withdrawn")


class LocalSide:
    def __init__(self, agent: Agent, name: str, waiting: Waiting = contextlib.nullcontext) -> None:
        self.agent, self.name, self._waiting = agent, name, waiting
        self.seated: dict[int, Agent] = {}
        self.asked: Asked | None = None

    def sit(self, seat: int, seed: int, alone: bool) -> None:
        self.seated[seat] = seated = self._blamed(for_game, self.agent, seed, alone)
        if isinstance(seated, TextAgent):
            seated.ask = self._overlapping(seated.ask)

    def move(self, view: View) -> int:
        agent = self.seated[view.seat]
        if isinstance(agent, TextAgent):
            return self._blamed(self._ask, agent, view)
        return self._blamed(checked_action, agent, view, self.name)

    def _ask(self, agent: TextAgent, view: View) -> int:
        exchanges: list[Exchange] = []
        fell_back = False
        try:
            with blaming(self.name, view):
                answer = agent.answer(view, exchanges)
            fell_back = answer.fell_back
        finally:
            self.asked = Asked(view.seat, tuple(exchanges), fell_back) if exchanges else None
        if answer.action is None:
            raise agent.fault(answer)
        return answer.action

    def _overlapping(self, ask: Callable[[str], Any]) -> Callable[[str], Any]:
        def overlapping(prompt: str) -> Any:
            with self._waiting():
                return ask(prompt)

        return overlapping

    def _blamed(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Some errors are no `Exception`, such as the one that cancels an asyncio task."""
        try:
            return function(*arguments)
        except (AgentError, KeyboardInterrupt):
            raise
        except BaseException as error:
            raise AgentError(f"agent {self.name} raised {type(error).__name__}") from error
