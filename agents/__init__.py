"""Players: the four levels, trained networks, the coach, and the user's own."""

from .adapters.models import from_logits, from_policy
from .adapters.open_spiel import from_open_spiel
from .base import Agent, AgentError, checked_action
from .loading import DESCRIPTIONS, load_agent
from .policy import Policy, PolicyAgent
from .scripted.levels import LEVELS
from .vector import sb3_vec_env

__all__ = [
    "DESCRIPTIONS",
    "LEVELS",
    "Agent",
    "AgentError",
    "Policy",
    "PolicyAgent",
    "checked_action",
    "from_logits",
    "from_open_spiel",
    "from_policy",
    "load_agent",
    "sb3_vec_env",
]
