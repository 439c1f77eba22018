"""Which move a reply gives as its answer."""

import re

from ...env import View
from .prompts import legal_moves


def parse_move(reply: str, view: View) -> int:
    """The legal action that a reply ends with, or a `ValueError` that can go back to the model."""
    names = legal_moves(view)
    stated = re.findall(r"(?im)^move: *+(.*)", reply)
    for name, action in zip(names, view.legal_actions, strict=True):
        if stated and stated[-1].strip().lower() == name.lower():
            return action
    raise ValueError(f"The reply states no legal move. Legal moves: {', '.join(names)}.")
