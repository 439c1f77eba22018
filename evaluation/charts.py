"""Pictures of results. They need the `plot` extra."""

import contextlib
import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..env.support.checks import one_of
from ..env.support.extras import need_extra
from ..env.support.files import PathLike, check_destination, write_atomic
from .matches.round_robin import Tournament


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


@contextlib.contextmanager
def chart(
    path: PathLike, width: float, height: float, names: Iterable[str]
) -> Iterator[tuple[Any, dict[str, str]]]:
    """A figure that is saved at the end, and for each of a user's `names` a label to draw in it."""
    figure, names = new_figure(path, width, height), list(names)
    import matplotlib

    families, undrawable = _fonts_for("".join(names), matplotlib.rcParams["font.family"])
    escapes = {ord(each): ascii(each)[1:-1] for each in undrawable}
    labels = {name: name.translate(escapes) for name in names}
    plain = {"font.family": families, "text.parse_math": False, "text.usetex": False}
    with matplotlib.rc_context(plain):  # pyright: ignore[reportArgumentType]
        yield figure, labels
        save_figure(figure, path)


def _fonts_for(text: str, usual: list[str]) -> tuple[list[str], set[str]]:
    """The usual families and any others that `text` needs, and the characters that none has."""
    from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

    upright = (each for each in fontManager.ttflist if (each.style, each.weight) == ("normal", 400))
    # Last Resort has a placeholder box for every character.
    others = {each.name for each in upright if "resort" not in each.name.lower()}
    families, missing = list(usual), set(filter(str.isprintable, text))
    for family in (*usual, *sorted(others, key=lambda name: ("Sans" not in name, name))):
        if not missing:
            break
        font = get_font(findfont(FontProperties(family=[family])))
        if found := {each for each in missing if font.get_char_index(ord(each))}:
            families += [family] * (family not in families)
            missing -= found
    return families, missing | {each for each in text if not each.isprintable()}


def draw_tournament(event: Tournament, path: PathLike) -> None:
    """The cross table beside the ratings."""
    names = [rating.agent for rating in event.ratings]
    size = 5 + 0.75 * len(names), 1.8 + 0.5 * len(names)
    with chart(path, *size, names) as (figure, labels):
        short = [each if len(each) <= 28 else "…" + each[-27:] for each in labels.values()]
        cross, ladder = figure.subplots(1, 2, width_ratios=(3, 2), sharey=True)
        _draw_cross_table(cross, event, short)
        _draw_ratings(ladder, event)
        ladder.set_title("Elo rating, with 95% interval", fontsize=11)
        ladder.grid(alpha=0.3)


def _draw_ratings(panel: Any, event: Tournament) -> None:
    """An end that the games do not bound runs to the edge, as an arrow."""
    figures = np.array([(each.ci95[0], each.rating, each.ci95[1]) for each in event.ratings])
    known = figures[np.isfinite(figures)]
    edges = known.min() - 0.15 * np.ptp(known) - 1, known.max() + 0.15 * np.ptp(known) + 1
    for row, ends in enumerate(figures):
        panel.plot(ends.clip(*edges), [row] * 3, color="C0")
        for end, arrow in zip(ends, "<o>", strict=True):
            marker = arrow if arrow == "o" or np.isinf(end) else "|"
            panel.plot(end.clip(*edges), row, color="C0", marker=marker)


def _draw_cross_table(panel: Any, event: Tournament, labels: list[str]) -> None:
    names, count = [rating.agent for rating in event.ratings], len(labels)
    rates = np.full((count, count), np.nan)
    for result in event.results:
        row, column = names.index(result.agent), names.index(result.opponent)
        rates[row, column] = result.win_rate
        panel.text(column, row, f"{result.win_rate:.1%}", ha="center", va="center")
    even = 1 / event.results[0].players
    panel.imshow(rates, cmap="RdBu", vmin=even - 0.85, vmax=even + 0.85, aspect="auto")
    panel.set_xticks(range(count), labels, rotation=30, ha="right")
    panel.set_yticks(range(count), labels)
    panel.set_title(f"Row's wins against column ({event.results[0].games:,} games)", fontsize=11)
