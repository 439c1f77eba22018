"""From a name to an agent."""

import os
import re
from collections.abc import Callable
from typing import Any

from ..env import View
from ..env.support.checks import shown
from ..env.support.files import PathLike
from .adapters.custom import as_agent, import_agent
from .base import Agent
from .policy import Policy, PolicyAgent, shipped_policy
from .scripted.levels import SCRIPTED, Level

AgentLike = Agent | PathLike | Callable[[View], int] | type

DESCRIPTIONS = {
    "easy": "Keeps its best suit, waits for 27, and often slips",
    "medium": "Counts the odds of a draw, and knocks at 25",
    "hard": "Remembers your takes, and plays hands out before it knocks",
    "expert": "Reads your throws, will not feed your suit, and never slips",
    "net": "A neural network that taught itself; stronger than Expert",
    "coach": "The network, thinking twice about close calls",
    "random": "Plays any legal move",
}

_IMPORTABLE = re.compile(r"\w+(\.\w+)*:\w+(\.\w+)*")


def load_agent(name: AgentLike, seed: int | None = 0) -> Agent:
    """The agent with this name, path or `module:name`. Agents, classes and functions work too."""
    if not isinstance(name, str | os.PathLike):
        return as_agent(name)
    text: Any = os.fspath(name)
    if name in SCRIPTED:
        return Level(text, seed)
    if name == "net":
        return PolicyAgent(shipped_policy(), seed, "net")
    if name == "coach":
        from .search.coach import Coach

        return Coach(seed)
    if os.path.exists(text):
        return PolicyAgent(Policy.load(text), seed, text)
    if _IMPORTABLE.fullmatch(text):
        return import_agent(text)
    raise ValueError(
        f"unknown agent {shown(text)}: choose {', '.join(DESCRIPTIONS)}, "
        "a policy file, a training run's folder, or module:name"
    )
