"""Players: the four levels, trained networks, the coach, and the user's own."""

from .adapters.custom import from_policy
from .base import Agent, AgentError, checked_action
from .loading import DESCRIPTIONS, load_agent
from .policy import Policy, PolicyAgent
from .scripted.levels import LEVELS

__all__ = [
    "DESCRIPTIONS",
    "LEVELS",
    "Agent",
    "AgentError",
    "Policy",
    "PolicyAgent",
    "checked_action",
    "from_policy",
    "load_agent",
]
