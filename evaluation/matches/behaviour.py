"""How each side of a match plays, counted from the finished hands."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from thirtyone.tables import Table

from ...env import HandResult, Move
from ..games import SIDES

Tally = defaultdict[tuple[str, str], Counter[float]]
"""By side and event, how often each value came."""
_ROWS = {
    "hands": ("Hands", ","),
    "turns_per_hand": ("Turns in a hand, by everyone", ".1f"),
    "take_rate": ("Takes, of its takes and draws", ".1%"),
    "thirty_one_rate": ("Hands in which it had 31", ".1%"),
    "knock_rate": ("Hands in which it knocked", ".1%"),
    "knock_turn": ("  on its turn number", ".1f"),
    "knock_score": ("  with a score of", ".1f"),
    "failed_knock_rate": ("  and then paid", ".1%"),
}


def tally_game(
    tally: Tally, results: Sequence[HandResult], histories: Sequence[Sequence[Move]], agent: int
) -> None:
    for result, moves in zip(results, histories, strict=True):
        turns = [move for move in moves if move.kind != "throw"]
        for seat in (seat for seat, hand in enumerate(result.hands) if hand):
            side, own = SIDES[seat != agent], [move.kind for move in turns if move.seat == seat]
            tally[side, "hand_turns"][len(turns)] += 1
            tally[side, "took"][1] += own.count("take")
            tally[side, "took"][0] += own.count("draw")
            tally[side, "made_31"][result.scores[seat] == 31] += 1
            if seat == result.knocker:  # A knocker's cards cannot change before they are shown.
                tally[side, "knock_turn"][len(own)] += 1
                tally[side, "knock_score"][result.scores[seat]] += 1
                tally[side, "knock_failed"][result.lost[seat] > 0] += 1


def behaviour_table(agent: str, opponent: str, sides: dict[str, dict[str, float | None]]) -> Table:
    rows = [
        [title, *("-" if e[key] is None else format(e[key], style) for e in sides.values())]
        for key, (title, style) in _ROWS.items()
    ]
    return Table(("How they play", agent, opponent), rows)


def summary(tally: Tally, side: str) -> dict[str, Any]:
    """A mean over no events is `None`."""

    def counts(event: str) -> dict[str, int]:
        return {f"{value:g}": n for value, n in sorted(tally[side, event].items())}

    def mean(event: str) -> float | None:
        total = tally[side, event].total()
        return sum(value * n for value, n in tally[side, event].items()) / total if total else None

    hands, knocks = tally[side, "hand_turns"].total(), tally[side, "knock_turn"].total()
    return {
        "hands": hands,
        "turns_per_hand": mean("hand_turns"),
        "take_rate": mean("took"),
        "thirty_one_rate": mean("made_31"),
        "knocks": knocks,
        "knock_rate": knocks / hands if hands else None,
        "knock_turn": mean("knock_turn"),
        "knock_score": mean("knock_score"),
        "failed_knock_rate": mean("knock_failed"),
        "knocks_by_turn": counts("knock_turn"),
        "knocks_by_score": counts("knock_score"),
    }
