"""A player: an agent in one seat of one game, in this process."""

import contextlib
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ...env import View
from ..adapters.models import ChoosingAgent, ModelAgent
from ..adapters.trust import ONE_AT_A_TIME, is_ours
from ..base import (
    Agent,
    AgentError,
    BatchAgent,
    SeededAgent,
    blaming,
    checked_action,
    for_game,
    takes_reset,
)
from ..copies import is_copyable
from ..policy import LogitAgent
from ..text.retry import Ask, Asked, TextAgent
from .faults import as_fault
from .replies import Replies

Waiting = Callable[[], contextlib.AbstractContextManager[Any]]
"""Entered while a player waits for a server or a process."""


class Traits(NamedTuple):
    """What a match needs to know about an agent, wherever that agent runs."""

    batched: bool = False
    model: bool = False
    """It gains from a batch, even if the other side must be asked about each view."""
    concurrency: int = 0
    """A text agent's, and 0 for any other."""
    one_game_at_a_time: bool = False

    @classmethod
    def of(cls, agent: Agent) -> "Traits":
        concurrency = agent.concurrency if isinstance(agent, TextAgent) else 0
        model = isinstance(agent, ModelAgent | ChoosingAgent)
        copied = takes_reset(agent) and not isinstance(agent, SeededAgent)
        shares_parts = copied and not is_copyable(agent)
        return cls(isinstance(agent, BatchAgent), model, concurrency, shares_parts)


class Player:
    """Whatever its agent does wrong is an `AgentError`. `replies` is a text agent's file."""

    def __init__(
        self,
        agent: Agent,
        name: str,
        seed: int,
        replies: Path | None = None,
        waiting: Waiting = contextlib.nullcontext,
    ) -> None:
        self.name, self._waiting, self._outage = name, waiting, False
        with ONE_AT_A_TIME, blaming(name):
            self.agent = seated = for_game(agent, seed)
        if isinstance(seated, TextAgent):
            ask = Replies(replies, seated.ask) if replies else seated.ask
            seated.ask = functools.partial(self._call, ask)

    @property
    def asked(self) -> Asked | None:
        return self.agent.asked if isinstance(self.agent, TextAgent) else None

    def move(self, view: View) -> int:
        try:
            with ONE_AT_A_TIME:
                return checked_action(self.agent, view, self.name)
        except AgentError as error:
            if self._outage:
                raise as_fault(error, "outage") from error.__cause__
            raise

    def answer(self, view: View) -> float:
        """Its move. A model gives the mean by its probabilities, which show a change sooner."""
        if not (isinstance(self.agent, LogitAgent) and is_ours(self.agent)):
            return self.move(view)
        with blaming(self.name, view):
            return sum(move * chance for move, chance in self.agent.preferences(view).items())

    def _call(self, ask: Ask, prompt: str) -> str | None:
        """Other games go on meanwhile."""
        ONE_AT_A_TIME.release()
        try:
            with self._waiting():
                return ask(prompt)
        except Exception:
            self._outage = True
            raise
        finally:
            ONE_AT_A_TIME.acquire()
