"""Pictures of results. They need the `plot` extra."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from ..env.support.checks import one_of
from ..env.support.extras import need_extra
from ..env.support.files import PathLike, check_destination, write_atomic
from .matches.ratings import Tournament


def new_figure(path: PathLike, width: float, height: float) -> Any:
    """A blank figure for `path`. Call it before long work, to hear of a problem early."""
    one_of(Path(path).suffix.lower(), "a picture's file ending", (".png", ".svg", ".pdf"))
    check_destination(path)
    need_extra("plot", "drawing", "matplotlib")
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), dpi=110, layout="constrained")


def save_figure(figure: Any, path: PathLike) -> None:
    content = io.BytesIO()
    figure.savefig(content, format=Path(path).suffix[1:].lower())
    write_atomic(path, content.getvalue())


def draw_tournament(event: Tournament, path: PathLike) -> None:
    """The cross table beside the ratings."""
    names = [rating.agent for rating in event.ratings]
    count, players = len(names), event.results[0].players
    figure = new_figure(path, 5 + 0.75 * count, 1.8 + 0.5 * count)
    cross, ladder = figure.subplots(1, 2, width_ratios=(3, 2), sharey=True)
    rates = np.full((count, count), np.nan)
    for result in event.results:
        row, column = names.index(result.agent), names.index(result.opponent)
        rates[row, column] = result.win_rate
        cross.text(column, row, f"{result.win_rate:.1%}", ha="center", va="center")
    even = 1 / players
    cross.imshow(rates, cmap="RdBu", vmin=even - 0.85, vmax=even + 0.85, aspect="auto")
    labels = [name if len(name) <= 28 else "…" + name[-27:] for name in names]
    cross.set_xticks(range(count), labels, rotation=30, ha="right", parse_math=False)
    cross.set_yticks(range(count), labels, parse_math=False)
    cross.set_title(f"Row's wins against column ({event.results[0].games:,} games)", fontsize=11)
    margins = [rating.ci95[1] - rating.rating for rating in event.ratings]
    ladder.errorbar(
        [r.rating for r in event.ratings], range(count), xerr=margins, fmt="o", capsize=4
    )
    ladder.set_title("Elo rating, with 95% interval", fontsize=11)
    ladder.grid(alpha=0.3)
    save_figure(figure, path)
