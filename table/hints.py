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


def move_note(moves: Sequence[MoveValue], value: MoveValue, rough: bool = False) -> str:
    """What stands beside one of `moves`. `rough` figures cannot tell how much worse it is."""
    if value.action == moves[0].action:
        return "best"
    if value.win_chance > moves[0].win_chance + 1e-9:
        return "gain unproven"
    return "" if rough else "as good" if value.equal_to_best else f"costs {value.cost:.1%}"


def move_lines(
    moves: Sequence[MoveValue], played: int | None = None, rough: bool = False
) -> list[str]:
    """A small table, with a heading, whose lines are all equally long."""
    lines = [f"{'Move':<10} {'Wins game':>9} {'Loses life':>11}  {'':<21}"]
    for value in moves:
        notes = move_note(moves, value, rough), "played" * (value.action == played)
        note = ", ".join(filter(None, notes))
        lines.append(
            f"{value.move:<10} {value.win_chance:>9.1%} {value.life_risk:>11.0%}  {note:<21}"
        )
    return lines
