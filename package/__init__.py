"""Thirty-One (Scat): environments in `env`, players in `agents`, `evaluation` and `training`."""

from typing import Any

from . import hooks

__version__ = "0.1.0"


def _batch_actions(agent: Any, arena: Any) -> Any:
    from thirtyone.agents.batch_actions import BatchActions  # Late, since the agents load slowly.

    return BatchActions(agent, arena)


hooks.batch_actions = _batch_actions
