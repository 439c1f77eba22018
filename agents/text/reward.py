"""What a reply is worth, for a trainer that holds lines of `thirtyone dataset`."""

from collections.abc import Sequence
from typing import Any

from ...env import NUM_ACTIONS, action_name, parse_cards
from ...env.support.checks import items, shown
from .parser import answer_in

NO_MOVE = -1.0
_ACTIONS = {action_name(action, ascii=True): action for action in range(NUM_ACTIONS)}


def move_reward(completions: Sequence[Any], **columns: Any) -> list[float]:
    """For each reply, minus the winning chance that its move gives up, or -1 for no legal move.

    A reply is text, or a list of messages. `columns` are the dataset's keys, each with a list.
    """
    replies = [_text(each) for each in items(completions, "completions")]
    columns.setdefault("top", [""] * len(replies))
    lines = [items(columns.get(key), f"the column {key}") for key in ("moves", "values", "top")]
    if any(len(column) != len(replies) for column in lines):
        raise ValueError(f"each column must have one entry for each of {len(replies)} completions")
    return list(map(_reward, replies, *lines))


def _reward(reply: str, moves: Sequence[str], values: Sequence[float], top: str) -> float:
    worth = {_ACTIONS[move]: value for move, value in zip(moves, values, strict=True)}
    try:
        action = answer_in(reply, list(worth), parse_cards(top)[0] if top else None)
    except ValueError:
        return NO_MOVE
    return float(worth[action] - max(values)) if action in worth else NO_MOVE


def _text(completion: Any) -> str:
    match completion:
        case str():
            return completion
        case [*_, {"content": list(parts)}]:
            return "".join(part["text"] for part in parts if part["type"] == "text")
        case [*_, {"role": _} | {"content": _} as message]:
            return message.get("content") or ""
    raise ValueError(f"a completion must be text or a list of messages, not {shown(completion)}")
