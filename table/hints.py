"""The coach's advice, in words."""

from collections.abc import Sequence
from typing import NamedTuple

from ..env import View
from ..evaluation import MoveValue, analyse, explain


class Hint(NamedTuple):
    moves: Sequence[MoveValue]  # Best first.
    reason: str


def hint_for(view: View) -> Hint:
    moves = analyse(view)
    return Hint(moves, explain(view, moves))


def move_lines(
    moves: Sequence[MoveValue], played: int | None = None, rough: bool = False
) -> list[str]:
    """A small table, with a heading, whose lines are all equally long.

    `rough` figures cannot tell how much worse the other moves are.
    """
    lines = [f"{'Move':<10} {'Wins game':>9} {'Loses life':>11}  {'':<20}"]
    for rank, value in enumerate(moves):
        grade = "as good" if value.equal_to_best else f"costs {value.cost:.1%}"
        note = ("best" if rank == 0 else "" if rough else grade) + (
            ", played" if value.action == played else ""
        )
        lines.append(
            f"{value.move:<10} {value.win_chance:>9.1%} {value.life_risk:>11.0%}  {note:<20}"
        )
    return lines
