"""The file beside a kept game that holds its forfeit, and a text agent's prompts and replies."""

import json
import os
import re
from pathlib import Path
from typing import Any

import msgspec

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
        lost = msgspec.convert(head.get("forfeit"), Forfeit | None)
        if lost and lost.kind == "late" and not lost.move_seconds:  # As 0.1.0 wrote it.
            limit = re.search(r"([\d.]+) s for a move$", lost.message)
            lost = msgspec.structs.replace(lost, move_seconds=limit and float(limit[1]))
        numbers = (whole_number(line.get("move"), "move", 0) for line in moves)
        return Notes(lost, dict(zip(numbers, msgspec.convert(moves, list[Asked]), strict=True)))


def notes_text(notes: Notes) -> str:
    forfeit, asked = msgspec.to_builtins(notes)
    head = {"format": NOTES_FORMAT, "version": VERSION, "forfeit": forfeit, "asked": len(asked)}
    moves = ({"move": move, **each} for move, each in asked.items())
    return "".join(json.dumps(line) + "\n" for line in (head, *moves))


def notes_path(game: Path) -> Path:
    return game.with_name(f"{game.stem}.notes.jsonl")
