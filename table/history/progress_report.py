"""A player's progress in words and a small chart, for the command and the screen."""

import math
import statistics
from collections.abc import Sequence

from thirtyone.tables import Table, lay_out
from thirtyone.text import counted, printable

from .progress import Progress

_CHART_ROWS, _CHART_COLUMNS = 4, 60
_EIGHTHS = " ▁▂▃▄▅▆▇█"


def progress_sections(progress: Progress) -> dict[str, list[str]]:
    """Headings, and the lines under each."""
    whose = "" if progress.name is None else f" for {printable(progress.name)}"
    if not progress.games:
        return {f"There is no finished game{whose} yet.": []}
    sections = {f"Wins{whose} in {counted(progress.games, 'finished game')}": _wins(progress)}
    if not progress.reviewed:
        return sections | {"Review a finished game, and what its mistakes cost shows here.": []}
    games = counted(len(progress.reviewed), "reviewed game")
    costs = [100 * game.cost for game in progress.reviewed]
    sections[f"Points of winning chance lost to mistakes in {games}"] = _chart(costs)
    if progress.mistakes:
        rows = [
            (each.description, f"{each.count:,}", f"{100 * each.cost / len(costs):.1f}")
            for each in progress.mistakes
        ]
        heading = f"What costs most: {progress.mistakes[0].description.lower()}"
        sections[heading] = lay_out(Table(("Mistake", "Times", "Points a game"), rows))
    return sections


def _wins(progress: Progress) -> list[str]:
    headings, rows = ("Opponent", "Games", " Wins", "Rate", "95% interval", "Equal player"), []
    for opponent, players, games, wins, rate, (low, high) in progress.opponents:
        chances = f"{rate:.0%}", f"{low:.0%} to {high:>4.0%}", f"{1 / players:.0%}"
        rows.append((opponent, f"{games:,}", f"{wins:,}", *chances))
    return lay_out(Table(headings, rows))


def _chart(costs: Sequence[float]) -> list[str]:
    """Bars from the oldest to the newest. When games are many, each is the mean of several."""
    size = math.ceil(len(costs) / _CHART_COLUMNS)
    ends = range(len(costs), 0, -size)  # Only the oldest bar can be short of games.
    bars = [statistics.fmean(costs[max(end - size, 0) : end]) for end in reversed(ends)]
    top, width = math.ceil(max(*bars, 1)), min(_CHART_COLUMNS // len(bars), 3)
    lines = []
    for row in reversed(range(_CHART_ROWS)):
        heights = (max(round(8 * _CHART_ROWS * bar / top), 1) - 8 * row for bar in bars)
        blocks = (_EIGHTHS[min(max(height, 0), 8)] for height in heights)
        drawn = "".join((block * max(width - 1, 1)).ljust(width) for block in blocks)
        scale = {_CHART_ROWS - 1: top, 0: 0}.get(row, "")
        lines.append(f"{scale:>4} │{drawn}".rstrip())
    bar = "one game" if size == 1 else f"the mean of {size} games"
    return [*lines, f"{'':>6}Oldest first; a bar is {bar}. The latest cost {costs[-1]:.1f}."]
