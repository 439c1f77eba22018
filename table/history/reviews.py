"""Reviews that are kept, so that no decision is judged twice by the same coach.

A review's file is named after the hands that it covers, and so follows a game that is moved.
"""

import contextlib
import math
from collections.abc import Generator, Sequence
from typing import Any, NamedTuple

from ...env.record import Record
from ...evaluation import MoveValue
from ...evaluation import review as coach
from ...evaluation.coach.luck import Share, others_play
from ...evaluation.coach.mistakes import KINDS
from ...evaluation.review import (
    Choice,
    Decision,
    Review,
    choices_in,
    judge_all,
    seats_to_review,
    summarise,
)
from .catalogue import Progress, digest_of
from .folder import UNREADABLE, Format, typed

_FORMAT = Format("thirtyone-review", 1)


class Grade(NamedTuple):
    """What statistics need of a decision."""

    seat: int
    cost: float
    mistake: str | None


class KeptReview:
    """A game's review, as far as it has got. `seats` are as for `seats_to_review`."""

    def __init__(self, record: Record, seats: Sequence[int] | None = None) -> None:
        self.record, self.seats = record, seats_to_review(record, seats)
        self._choices = choices_in(record, self.seats)
        self._digest, *shorter = _digests(record, self.seats)
        self.decisions = _kept_decisions(self._digest, self._choices)
        self._kept, self._others = len(self.decisions), _kept_others(self._digest, self.seats)
        for digest in shorter:  # The game may have gone on since it was last reviewed.
            self.decisions = self.decisions or _kept_decisions(digest, self._choices)
        self.total = len(self._choices)

    @property
    def complete(self) -> bool:
        return len(self.decisions) == self.total

    def review(self) -> Review:
        """Of the decisions judged so far."""
        return summarise(self.record, tuple(self.decisions), self.seats, self._others)

    def finish(self, progress: Progress | None = None) -> Review:
        """The whole review, once every decision that is missing has been judged."""
        with contextlib.closing(self.each_decision()) as decisions:
            for _ in decisions:
                if progress:
                    progress(len(self.decisions), self.total)
        return self.review()

    def each_decision(self) -> Generator[Decision]:
        """All of them in order, judging and keeping any that are missing. Then it splits luck."""
        yield from self.decisions
        try:
            with contextlib.closing(judge_all(self._choices[len(self.decisions) :])) as judged:
                for made in judged:
                    if self.decisions and self.decisions[-1].hand != made.hand:
                        self._keep()  # A kill then loses one hand at most.
                    self.decisions.append(made)
                    yield made
        finally:
            if len(self.decisions) > self._kept:
                self._keep()
        if self._others is None:
            self._others = others_play(self.record, self.seats)
            self._keep()

    def _keep(self) -> None:
        decisions = [
            {
                "number": made.number,
                "seat": made.view.seat,
                "cost": made.cost,
                "mistake": made.mistake,
                "obvious": made.obvious,
                "moves": [move.to_dict() for move in made.moves],
            }
            for made in self.decisions
        ]
        content = {"coach": coach.COACH_VERSION, "complete": self.complete, "decisions": decisions}
        if self._others:
            content["others"] = [self._others[seat]._asdict() for seat in self.seats]
        _FORMAT.write(_place(self._digest), content)
        self._kept = len(decisions)


def kept_grades(digest: str) -> list[Grade] | None:
    """Every decision of a game that today's coach has been through; `None` for any other."""
    kept = _read(digest)
    try:
        return list(map(_grade, kept["decisions"])) if kept["complete"] is True else None
    except UNREADABLE:
        return None


def _digests(record: Record, seats: Sequence[int]) -> list[str]:
    """One for the game as it stood after each finished hand, the latest first."""
    game = record.start()
    moves_by_hands = {game.hands_played: 0}
    for made, action in enumerate(record.moves, 1):
        game.step(action)
        moves_by_hands.setdefault(game.hands_played, made)
    return [digest_of(record, *stage, seats) for stage in reversed(moves_by_hands.items())]


def _place(digest: str) -> str:
    return f"reviews/{digest}.json"


def _read(digest: str) -> dict[str, Any]:
    kept = _FORMAT.read(_place(digest))
    return kept if kept.get("coach") == coach.COACH_VERSION else {}


def _kept_decisions(digest: str, choices: Sequence[Choice]) -> list[Decision]:
    try:
        return list(map(_decision, choices, _read(digest)["decisions"]))
    except UNREADABLE:
        return []


def _kept_others(digest: str, seats: Sequence[int]) -> dict[int, Share] | None:
    try:
        shares = [Share(**each) for each in _read(digest)["others"]]
        sound = all(math.isfinite(typed(figure, float)) for each in shares for figure in each)
        return dict(zip(seats, shares, strict=True)) if sound else None
    except UNREADABLE:
        return None


def _decision(choice: Choice, kept: Any) -> Decision:
    moves = tuple(map(_move_value, kept["moves"]))
    actions = tuple(sorted(move.action for move in moves))
    if (kept["number"], actions) != (choice.number, choice.view.legal_actions):
        raise ValueError("it is the review of another position")
    made = Decision(*choice, moves, typed(kept["obvious"], bool))
    if _grade(kept) != (choice.view.seat, made.cost, made.mistake):
        raise ValueError("its grade does not follow from its moves")
    return made


def _move_value(kept: Any) -> MoveValue:
    if not typed(kept["move"], str).isprintable():
        raise ValueError("a terminal would obey that name")
    return MoveValue(
        action=typed(kept["action"], int),
        move=kept["move"],
        win_chance=_chance(kept["win_chance"]),
        ci95=_interval(*kept["ci95"]),
        life_risk=_chance(kept["life_risk"]),
        life_risk_ci95=_interval(*kept["life_risk_ci95"]),
        cost=_chance(kept["cost"]),
        equal_to_best=typed(kept["equal_to_best"], bool),
        makes_31=_chance(kept.get("makes_31", 0.0)),
        catches_knock=_chance(kept.get("catches_knock", 0.0)),
        gain_unproven=typed(kept.get("gain_unproven", False), bool),
        doubt=typed(kept.get("doubt", ""), str),
    )


def _grade(kept: Any) -> Grade:
    if kept["mistake"] not in (KINDS if kept["cost"] else [None]):
        raise ValueError("a cost needs a kind of mistake")
    return Grade(typed(kept["seat"], int), _chance(kept["cost"]), kept["mistake"])


def _interval(low: Any, high: Any) -> tuple[float, float]:
    return _chance(low), _chance(high)


def _chance(value: Any) -> float:
    if not -1e-6 <= value <= 1 + 1e-6:  # A mean can stray by a rounding error.
        raise ValueError("a chance lies from 0 to 1")
    return float(value)
