"""What an agent is."""

import contextlib
import copy
import functools
import inspect
from collections.abc import Iterator
from typing import Protocol, Self, runtime_checkable

import numpy as np

from ..env import Encoding, View
from ..env.core.chance import key_from
from ..env.core.state import FIRST_ROW
from ..env.support.checks import shown, whole_number
from .copies import fresh_copy


@runtime_checkable
class Agent(Protocol):
    def act(self, view: View) -> int:
        """One of `view.legal_actions`."""
        ...


class AgentError(ValueError):
    """An agent raised an exception, or chose something that is not a legal action."""


class SeededAgent:
    """An agent whose random choices follow from its seed and from how often it has acted."""

    name = "agent"

    def __init__(self, seed: int | None = 0) -> None:
        self._key = agent_key(seed)

    def for_game(self, seed: int | None) -> Self:
        """The same player with its own random choices."""
        twin = copy.copy(self)
        twin._key = agent_key(seed)
        return twin

    def _next_key(self, view: View) -> int:
        if not isinstance(view, View):
            raise ValueError(f"an agent acts on a View from game.view(seat), not {shown(view)}")
        if not view.legal_actions:
            raise ValueError(f"it is not seat {view.seat}'s turn")
        self._key += 1
        return self._key

    def __repr__(self) -> str:
        return f"<{self.name}>"


class BatchAgent(SeededAgent):
    """An agent that can move in many games at once."""

    quick = True
    """False if a move takes so long that big batches gain nothing."""

    def act_rows(self, states: np.ndarray, rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """The movers' actions in `rows` of this package's states, given a random key for each.

        A subclass outside this package is shown only `table`, and the mover's entry in `hands`.
        """
        raise NotImplementedError

    def act(self, view: View) -> int:
        return self.act_with_key(view, self._next_key(view))

    def act_with_key(self, view: View, key: int) -> int:
        return int(self.act_rows(view.states(), FIRST_ROW, np.array([key], dtype=np.int64))[0])


def agent_key(seed: int | None) -> int:
    return key_from(seed, "agent") >> 1  # Room to count up from it.


def for_game(agent: Agent, seed: int) -> Agent:
    """`agent`, ready for a new game: a built-in one reseeded, a user's class built afresh.

    An object with `reset(seed)` has something to forget, so it is copied.
    """
    if isinstance(agent, SeededAgent):
        return agent.for_game(seed)
    if takes_reset(agent):
        with blaming(name_of(agent)):
            twin = fresh_copy(agent, agent_key(seed) // 2)
            twin.reset(reset_seed(seed))
        return twin
    return agent


def takes_reset(agent: object) -> bool:
    """A `reset` that takes no seed is some other method of the same name."""
    try:
        inspect.signature(agent.reset).bind(0)  # pyright: ignore[reportAttributeAccessIssue]
    except (AttributeError, TypeError, ValueError):
        return False
    return True


def reset_seed(seed: int | None) -> int:
    """Small enough for any library's generator."""
    return agent_key(seed) % 2**32


def remembers(agent: object) -> bool:
    """Whether earlier hands can change its play. Unless it says otherwise, they can."""
    return getattr(agent, "remembers", True) is not False


def seatable(agent: Agent, players: int, name: str | None = None) -> Agent:
    """`agent`, unless what it observes has no room for so many players."""
    reader = getattr(agent, "policy", agent)
    encoding = getattr(getattr(reader, "wide", None) or reader, "encoding", None)
    if isinstance(encoding, Encoding):
        try:
            encoding.check_table(players)
        except ValueError as error:
            raise ValueError(f"{name or name_of(agent)} cannot play here: {error}") from None
    return agent


def name_of(agent: object) -> str:
    name = getattr(agent, "name", None) or getattr(agent, "__name__", None)
    if not isinstance(name, str) and isinstance(agent, functools.partial):
        given = [*map(shown, agent.args), *(f"{k}={shown(v)}" for k, v in agent.keywords.items())]
        return f"{name_of(agent.func)}({', '.join(given)})"
    return name if isinstance(name, str) else type(agent).__name__


@contextlib.contextmanager
def blaming(name: str, view: View | None = None, interrupts: bool = False) -> Iterator[None]:
    """Turn whatever an agent's code raises into an error that names it."""
    try:
        yield
    except AgentError:
        raise
    except BaseException as error:  # Such as the one that cancels an asyncio task.
        if isinstance(error, KeyboardInterrupt) and not interrupts:
            raise
        where = f", in {view}" if view else ""
        raise AgentError(f"agent {name} raised {type(error).__name__}: {error}{where}") from error


def illegal(name: str, chosen: object, view: View) -> AgentError:
    return AgentError(
        f"agent {name} played {shown(chosen)}, but the legal actions are "
        f"{view.legal_actions}, in {view}"
    )


def checked_action(agent: Agent, view: View, name: str | None = None) -> int:
    """The agent's move. If it raises or plays illegally, the error names it and the position."""
    name = name or name_of(agent)
    with blaming(name, view):
        chosen = agent.act(view)
    with contextlib.suppress(ValueError):
        if (action := whole_number(chosen, "an action")) in view.legal_actions:
            return action
    raise illegal(name, chosen, view)
