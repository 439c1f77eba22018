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


def move_note(moves: Sequence[MoveValue], value: MoveValue) -> str:
    """What stands beside one of `moves`, which are best first."""
    if value.action == moves[0].action:
        return "best"
    if value.gain_unproven:
        return "gain unproven"
    return "as good" if value.equal_to_best else f"costs {value.cost:.1%}"


def move_lines(moves: Sequence[MoveValue], played: int | None = None) -> list[str]:
    """A small table, with a heading, whose lines are all equally long."""
    lines = [f"{'Move':<10} {'Wins game':>9} {'Loses life':>11}  {'':<21}"]
    for value in moves:
        notes = move_note(moves, value), "played" * (value.action == played)
        note = ", ".join(filter(None, notes))
        lines.append(
            f"{value.move:<10} {value.win_chance:>9.1%} {value.life_risk:>11.0%}  {note:<21}"
        )
    return lines
