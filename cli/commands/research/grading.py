"""What `evaluate --grade` adds: a bar of its own, and a command that opens each worst decision."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from thirtyone.text import printable

from ....table.history.folder import data_folder, drop_oldest
from ...output import ascii_only, notice, progress_bar
from ...terminal import command_line

if TYPE_CHECKING:
    from ....env.record import Record
    from ....evaluation import MatchResult, Mistake

MOST_KEPT = 200
"""Games in the data folder's `graded/`. The oldest make room."""


def grading_bar(bars: contextlib.ExitStack, title: str) -> Callable[[float, float], None]:
    """It takes the place of the other `bars` when it is first called."""

    @functools.cache
    def opened() -> Callable[..., None]:
        bars.close()
        return bars.enter_context(progress_bar(title))

    return lambda done, total: opened()(done, total)


def with_files(result: MatchResult) -> MatchResult:
    """Keep the games of its worst decisions, if the match was not saved."""
    if not result.graded:
        return result
    try:
        worst = tuple(
            dataclasses.replace(each, path=each.path or _kept(each.record))
            for each in result.graded.worst
        )
    except OSError as error:
        notice(f"The games of the worst decisions could not be kept: {error}")
        return result
    return dataclasses.replace(result, graded=dataclasses.replace(result.graded, worst=worst))


def _kept(record: Record) -> Path:
    from ....env.record import save_record

    folder = data_folder() / "graded"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{hashlib.sha256(repr(record).encode()).hexdigest()[:12]}.json"
    save_record(path, record)
    drop_oldest(folder.glob("[0-9a-f]" * 12 + ".json"), MOST_KEPT)
    return path


def with_command(mistake: dict[str, Any]) -> dict[str, Any]:
    """A mistake's `to_dict`, and the command that opens it."""
    file, seat, move = mistake["file"], mistake["seat"], mistake["move"]
    command = command_line("replay", file, "--seat", seat, "--move", move, "--review")
    return mistake | {"command": file and command}


def described(mistake: Mistake) -> list[str]:
    command = with_command(mistake.to_dict())["command"]
    return mistake.lines(ascii_only()) + ([printable(command)] if command else [])
