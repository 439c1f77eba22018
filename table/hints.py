"""The coach's advice, in words."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..env import View
from ..evaluation import MoveValue, analyse, explain
from ..evaluation.coach.ready import maybe_ready
from ..evaluation.coach.reasons import DOUBTS


class Hint(NamedTuple):
    moves: Sequence[MoveValue]  # The advised move first.
    reason: str


class Row(NamedTuple):
    """A move in the coach's table. A group's first row has its figures, and the others none."""

    move: str
    wins: str
    risk: str
    note: str


@maybe_ready
def hint_for(view: View, moves: Sequence[MoveValue] = ()) -> Hint:
    moves = moves or analyse(view)
    return Hint(moves, explain(view, moves))


def top_group(moves: Sequence[MoveValue]) -> list[MoveValue]:
    """The advised move and those as good. It ends above the first that is clearly worse."""
    return list(itertools.takewhile(lambda value: not value.charge, moves))


def move_rows(moves: Sequence[MoveValue]) -> list[Row]:
    """One for each of `moves`, in their order."""

    def row(shared: Sequence[MoveValue], note: str) -> Row:
        wins, risks = (each.win_chance for each in shared), (each.life_risk for each in shared)
        return Row(shared[0].move, _span(wins, 1), _span(risks, 0), note)

    def note(value: MoveValue) -> str:
        if value.charge:
            return f"costs {cost_text(value.charge)}"
        close = "as good" if value in group else "may be as good"
        return "less reliable" if value.doubt in DOUBTS else close

    group = top_group(moves)
    return [
        row(group, "coach's pick" if group[1:] else "best"),
        *(Row(f"or {value.move}", "", "", note(value)) for value in group[1:]),
        *(row([value], note(value)) for value in moves[len(group) :]),
    ]


def cost_text(cost: float) -> str:
    return f"{cost:.1%}" if cost >= 0.0005 else "<0.1%"


def move_lines(moves: Sequence[MoveValue], played: int | None = None) -> list[str]:
    """A small table, with a heading, whose lines are all equally long."""
    rows = [
        row._replace(note=row.note + ", played" * (value.action == played))
        for value, row in zip(moves, move_rows(moves), strict=True)
    ]
    heading = Row("Move", "Wins game", "Loses life", "")
    return ["{:<12} {:>11} {:>11}  {:<22}".format(*row) for row in (heading, *rows)]


def _span(chances: Iterable[float], places: int) -> str:
    """Such as "59.0–60.0%", or one figure if both ends round to it."""
    figures = [f"{100 * chance:.{places}f}" for chance in sorted(chances)]
    return "–".join(dict.fromkeys([figures[0], figures[-1]])) + "%"
