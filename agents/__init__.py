"""Players: the four levels, trained networks, the coach, and the user's own."""

from .base import Agent, AgentError, checked_action
from .custom import from_policy
from .levels import LEVELS
from .loading import DESCRIPTIONS, load_agent
from .policy import Policy, PolicyAgent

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
