"""Answers that are given in JSON, such as {"action": "throw", "card": "QH"}."""

import json
import re
from typing import Any

from .words import LABEL, pattern

_OPENING = re.compile(r'\{\s*+"')
_STRING_OR_BRACE = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}]', re.DOTALL)
_ANSWER_KEY = pattern(rf"(?:next[ _]?)?{LABEL}")
_WRAPPER_KEYS = ("response", "result", "output", "content", "arguments", "parameters", "input")
_PART_KEYS = ("type", "kind", "move", "action", "card", "rank", "suit")


def with_json_read(text: str) -> str:
    """`text`, with each object replaced by a line "Move: ...", or by nothing if it has no move."""
    parts, at = [], 0
    while opening := _OPENING.search(text, at):
        start = opening.start()
        before, at = text[at:start], _end_of_object(text, start)
        try:
            answer = _answer(json.loads(text[start:at], strict=False))
        except (ValueError, RecursionError):
            parts += before, text[start:at]
        else:  # An object in a list is one of several options, as an item with a bullet is.
            bullet = "- " if answer and before.rstrip().endswith(("[", ",")) else ""
            parts += before, f"\n{bullet}{answer}\n"
    return "".join(parts) + text[at:]


def _end_of_object(text: str, start: int) -> int:
    depth = 0
    for part in _STRING_OR_BRACE.finditer(text, start):
        depth += (part[0] == "{") - (part[0] == "}")
        if depth == 0:
            return part.end()
    return len(text)


def _answer(value: Any) -> str:
    """What an object gives under a key such as "move". Its other keys hold reasoning."""
    if not isinstance(value, dict):
        return value if isinstance(value, str) else ""
    fields = _fields(value)
    keys = [key for key in fields if _ANSWER_KEY.fullmatch(key)]
    keys = [key for key in keys if key.startswith("final")] or keys
    moves = [f"{_words(fields[key])} {_words(fields.get('card') or '')}" for key in keys]
    moves = moves or [f"throw {_words(fields[k])}" for k in ("throw", "discard") if k in fields]
    if moves:
        return f"Move: {' or '.join(dict.fromkeys(moves))}"
    return "\n".join(_answer(fields[key]) for key in _WRAPPER_KEYS if key in fields)


def _words(value: Any) -> str:
    """A move or a card, which may be given in parts."""
    if isinstance(value, dict):
        fields = _fields(value)
        return " ".join(_words(fields[key]) for key in _PART_KEYS if fields.get(key))
    return ", ".join(map(_words, value)) if isinstance(value, list) else str(value)


def _fields(value: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): each for key, each in value.items()}
