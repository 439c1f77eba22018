"""Results as people read them: the same tables in a terminal, in `str()` and in a notebook."""

from __future__ import annotations

import html
import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rich.cells import cell_len

from thirtyone.text import counted, percent_range, printable

from .faults import KINDS

if TYPE_CHECKING:
    from .ratings import Tournament
    from .results import Conduct, MatchResult

WIDTH = 100
_NAME_WIDTH = 24
_BEHAVIOUR = {
    "hands": ("Hands", ","),
    "turns_per_hand": ("Turns in a hand, by everyone", ".1f"),
    "take_rate": ("Takes, of its takes and draws", ".1%"),
    "thirty_one_rate": ("Hands in which it had 31", ".1%"),
    "knock_rate": ("Hands in which it knocked", ".1%"),
    "knock_turn": ("  on its turn number", ".1f"),
    "knock_score": ("  with a score of", ".1f"),
    "failed_knock_rate": ("  and then paid", ".1%"),
}


class Table(NamedTuple):
    """The first `text_columns` line up on the left, and the numbers after them on the right."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1


Section = Table | str
"""A table, or lines of text."""


class Reported:
    def report(self) -> list[Section]:
        raise NotImplementedError

    def __str__(self) -> str:
        return "\n".join(map(as_text, self.report()))

    def _repr_html_(self) -> str:
        # The classes keep a notebook from reading dollar signs in a name as mathematics.
        sections = "".join(map(_as_html, self.report()))
        return f'<div class="tex2jax_ignore mathjax_ignore">{sections}</div>'


def as_text(section: Section) -> str:
    if isinstance(section, str):
        return "\n".join(map(printable, section.split("\n")))
    rows = [list(map(printable, row)) for row in (section.headings, *section.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(column: int, cell: str) -> str:
        gap = " " * (widths[column] - cell_len(cell))
        return cell + gap if column < section.text_columns else gap + cell

    head, *body = (f" {'   '.join(map(padded, range(len(row)), row))} " for row in rows)
    return "\n".join([head, "-" * cell_len(head), *body])


def _as_html(section: Section) -> str:
    if isinstance(section, str):
        return f"<pre>{html.escape(as_text(section).strip())}</pre>" if section else ""

    def row(tag: str, cells: Sequence[str]) -> Iterator[str]:
        for column, cell in enumerate(cells):
            side = "left" if column < section.text_columns else "right"
            yield f'<{tag} style="text-align: {side}">{html.escape(printable(cell))}</{tag}>'

    body = "".join(f"<tr>{''.join(row('td', cells))}</tr>" for cells in section.rows)
    head = "".join(row("th", section.headings))
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def match_report(results: Sequence[MatchResult]) -> list[Section]:
    faulty = any(any(each.faults.values()) for each in results)
    headings = ["Agent", "Opponent", "Games", "Wins", "95% interval", "Faults", "Opponent's faults"]
    rows = [
        [
            *(each.agent, each.opponent, f"{each.games:,}"),
            *(f"{each.win_rate:.1%}", percent_range(each.ci95)),
            *(f"{count:,}" for count in each.faults.values() if faulty),
        ]
        for each in results
    ]
    sections: list[Section] = [Table(headings[: len(rows[0])], rows, text_columns=2)]
    for each in results:
        if each.behaviour:
            sections += ["", _behaviour(each.agent, each.opponent, each.behaviour)]
    sides = [
        side
        for each in results
        for side in zip((each.agent, each.opponent), each.conduct, strict=True)
    ]
    return [*sections, *_conduct(sides)]


def tournament_report(event: Tournament) -> list[Section]:
    places = len(str(len(event.ratings)))
    rows = [
        [
            f"{place:>{places}} {_clipped(each.agent)}",
            *(f"{round(each.rating):+}", " to ".join(f"{round(end):+}" for end in each.ci95)),
            *(f"{each.win_rate:.1%}", percent_range(each.win_ci95), f"{each.faults:,}"),
        ]
        for place, each in enumerate(event.ratings, 1)
    ]
    ranking = Table(["Agent", "Elo", "95% interval", "Wins", "95% interval", "Faults"], rows)
    total, each_match = event.ratings[0].games, event.results[0].games
    sections = [ranking, f"Wins are of {total:,} games, {each_match:,} against each rival."]
    cross = _cross_table(event, [row[0] for row in rows])
    if len(rows) > 2 and cell_len(as_text(cross).partition("\n")[0]) <= WIDTH:
        sections += ["", cross, "Wins in percent, with 95% margins."]
    conduct = [(each.agent, event.conduct(each.agent)) for each in event.ratings]
    return [*sections, *_conduct(conduct)]


def _cross_table(event: Tournament, titles: list[str]) -> Table:
    names = [each.agent for each in event.ratings]
    cells = {
        (each.agent, each.opponent): f"{100 * each.win_rate:.1f}±{50 * (high - low):.1f}"
        for each in event.results
        for low, high in [each.ci95]
    }
    rows = [
        [title, *(cells.get((agent, opponent), "") for opponent in names)]
        for title, agent in zip(titles, names, strict=True)
    ]
    return Table(["Agent", *(f"v {place}" for place in range(1, len(names) + 1))], rows)


def _clipped(name: str) -> str:
    """Both ends of a long name, since either may be what tells it from the others."""
    name = short = printable(name)
    keep = _NAME_WIDTH
    while cell_len(short) > _NAME_WIDTH:
        keep -= 1
        short = f"{name[: keep // 2]}..{name[-(keep - keep // 2) :]}"
    return short


def _behaviour(agent: str, opponent: str, sides: dict[str, dict[str, float | None]]) -> Table:
    rows = [
        [title, *("-" if e[key] is None else format(e[key], style) for e in sides.values())]
        for key, (title, style) in _BEHAVIOUR.items()
    ]
    return Table(("How they play", agent, opponent), rows)


def _conduct(sides: list[tuple[str, Conduct]]) -> Iterator[Section]:
    rows = [
        [name, *(f"{count:,}" for count in each.text.values())] for name, each in sides if each.text
    ]
    if rows:
        yield from ("", Table(("Text agent", "Moves asked", "Calls", "Retries", "Fallbacks"), rows))
    for name, each in sides:
        for kind, count in each.faults.items():
            told = f"{name} {KINDS.get(kind, kind)}, and forfeited {counted(count.games, 'game')}."
            if kind != "import":
                where = f"game {count.game + 1:,} against {count.opponent}"
                where += "" if kind == "withdrawn" else f", at move {count.first.move + 1}"
                told += f" The first was {where}{f' ({count.path})' if count.path else ''}."
            details = [*_wrapped(count.first.message, WIDTH - 2), count.first.traceback]
            details = "" if kind == "withdrawn" else textwrap.indent("\n".join(details), "  ")
            yield "\n".join(["", *_wrapped(told, WIDTH), details]).rstrip()


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
