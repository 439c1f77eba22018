"""The file beside a kept game that holds its forfeit, and a text agent's prompts and replies."""

import json
import os
import re
from pathlib import Path
from typing import Any

import msgspec

from ....agents.text.retry import Exchange
from ....env.support.checks import check_format, whole_number
from ....env.support.files import PathLike, naming, read_bytes
from ...games import Asked, Forfeit, Notes

NOTES_FORMAT, VERSION = "thirtyone-match-notes", 1
MAX_NOTES_BYTES = 2**30


def notes_of(path: PathLike) -> Notes:
    """What a match kept beside this saved game. They are empty for any other game."""
    if not (beside := notes_path(Path(os.path.expanduser(path)))).is_file():
        return Notes()
    with naming(beside):
        lines = [json.loads(line) for line in read_bytes(beside, MAX_NOTES_BYTES).splitlines()]
        head, *moves = msgspec.convert(lines or [{}], list[dict[str, Any]])
        check_format(head, NOTES_FORMAT, VERSION)
        if head.get("asked") != len(moves):
            raise ValueError("it is cut short")
        lost = _read(Forfeit, head["forfeit"]) if head.get("forfeit") else None
        if lost and lost.kind == "late" and not lost.move_seconds:  # As 0.1.0 wrote it.
            limit = re.search(r"([\d.]+) s for a move$", lost.message)
            lost = lost._replace(move_seconds=limit and float(limit[1]))
        return Notes(lost, dict(map(_read_asked, moves)))


def _read(kind: Any, values: Any) -> Any:
    """A named tuple, from its fields by name."""
    values = kind._field_defaults | msgspec.convert(values, dict[str, Any])
    return msgspec.convert([values.get(field) for field in kind._fields], kind)


def _read_asked(line: dict[str, Any]) -> tuple[int, Asked]:
    exchanges = [_read(Exchange, each) for each in msgspec.convert(line.get("exchanges"), list)]
    return whole_number(line.get("move"), "move", 0), _read(Asked, line | {"exchanges": exchanges})


def notes_text(notes: Notes) -> str:
    forfeit = notes.forfeit and notes.forfeit._asdict()
    head = {"format": NOTES_FORMAT, "version": VERSION, "forfeit": forfeit}
    lines = [head | {"asked": len(notes.asked)}]
    for move, asked in notes.asked.items():
        exchanges = [each._asdict() for each in asked.exchanges]
        lines.append({"move": move, **asked._asdict(), "exchanges": exchanges})
    return "".join(json.dumps(line) + "\n" for line in lines)


def notes_path(game: Path) -> Path:
    return game.with_name(f"{game.stem}.notes.jsonl")
