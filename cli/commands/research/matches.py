"""What the commands that play matches share: the progress bar and Ctrl-C."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from thirtyone.text import counted

from ...output import progress_bar

if TYPE_CHECKING:
    from ....evaluation import MatchResult, PlayedGame


def agents_at_play() -> contextlib.AbstractContextManager[object]:
    """An agent's prints are not results."""
    return contextlib.redirect_stdout(sys.stderr)


@contextlib.contextmanager
def working(title: str) -> Iterator[Callable[..., None]]:
    with agents_at_play(), progress_bar(title) as report:
        yield report


@contextlib.contextmanager
def games_bar(title: str, forfeit: bool, unit: int = 1) -> Iterator[dict[str, Any]]:
    """Yields the options that make a match report to it. Progress counts in `unit` games."""
    faults = 0

    def on_game(game: PlayedGame) -> None:
        nonlocal faults
        faults += game.notes.forfeit is not None

    with working(title) as report:

        def progress(done: float, total: float) -> None:
            games = f"{round(done * unit):,} of {round(total * unit):,} games"
            report(done, total, f"{games}, {counted(faults, 'fault')}")

        yield {"progress": progress, "on_game": on_game if forfeit else None}


def add_unfinished(results: list[MatchResult], stop: BaseException, save: Path | None) -> str:
    """Add what an interrupted match had finished, and return the words for that."""
    result, ended, told = getattr(stop, "result", None), getattr(stop, "ended", 0), []
    if result:
        results.append(result)
        games = counted(result.games, "game")
        told.append(f"{result.agent} v {result.opponent} stopped after {games}.")
    if (uncounted := ended - (result.games if result else 0)) > 0:
        games = counted(uncounted, "finished game")
        told.append(f"The count ends at the first unfinished deal, which leaves out {games}.")
    return " ".join(told + ["The same command plays the rest."] * bool(told and save))
