"""Players: the four levels, trained networks, the coach, language models, and the user's own."""

from .adapters.models import from_logits, from_policy
from .adapters.open_spiel_players import from_open_spiel
from .base import Agent, AgentError, checked_action
from .loading import DESCRIPTIONS, load_agent
from .policy import Policy, PolicyAgent
from .scripted.levels import LEVELS
from .text.chat import text_env
from .text.parser import CutOff, parse_move
from .text.prompts import position_prompt, prompt, rules_prompt
from .text.retry import TextAgent, from_text
from .text.reward import move_reward
from .vector import sb3_vec_env

__all__ = [
    "DESCRIPTIONS",
    "LEVELS",
    "Agent",
    "AgentError",
    "CutOff",
    "Policy",
    "PolicyAgent",
    "TextAgent",
    "checked_action",
    "from_logits",
    "from_open_spiel",
    "from_policy",
    "from_text",
    "load_agent",
    "move_reward",
    "parse_move",
    "position_prompt",
    "prompt",
    "rules_prompt",
    "sb3_vec_env",
    "text_env",
]
