"""Reviews that are kept, so that no decision is judged twice by the same coach.

A review's file is named after the hands that it covers, and so follows a game that is moved.
"""

import contextlib
from collections.abc import Callable, Generator, Sequence
from typing import Annotated, Literal

import msgspec

from ...env.record import Record
from ...evaluation import MoveValue
from ...evaluation import review as coach
from ...evaluation.coach.luck import Share, others_play
from ...evaluation.coach.mistakes import KINDS
from ...evaluation.review import Choice, Decision, Review, choices_in, judge_all, summarise
from .catalogue import digest_of
from .folder import data_folder, read_stored, write_stored

Progress = Callable[[int, int], None]

_SLACK = 1e-6  # A mean can stray by a rounding error.


class Grade(msgspec.Struct):
    """A decision, without the position that the game itself gives."""

    number: int
    seat: int
    cost: Annotated[float, msgspec.Meta(ge=0, le=1 + _SLACK)]
    mistake: str | None
    obvious: bool
    moves: tuple[MoveValue, ...]

    def __post_init__(self) -> None:
        if self.mistake not in (KINDS if self.cost else [None]):
            raise ValueError("a cost needs a kind of mistake")

    @classmethod
    def of(cls, made: Decision) -> "Grade":
        return cls(made.number, made.view.seat, made.cost, made.mistake, made.obvious, made.moves)


class _Kept(msgspec.Struct, tag_field="format", tag="thirtyone-review"):
    version: Literal[1] = 1
    coach: int = 0
    complete: bool = False
    decisions: list[Grade] = []
    others: list[Share] = []


class KeptReview:
    """A game's review, as far as it has got. `seats` are as for `seats_to_review`."""

    def __init__(self, record: Record, seats: Sequence[int] | None = None) -> None:
        self.record, self.seats = record, coach.seats_to_review(record, seats)
        self._choices = choices_in(record, self.seats)
        self._digest, *self._shorter = _digests(record, self.seats)
        kept = _read(self._digest)
        self.decisions = _decisions(kept, self._choices)
        self._kept = len(self.decisions)
        sound = [each for each in kept.others if abs(each.chance) + abs(each.margin) < 1e6]
        whole = len(sound) == len(self.seats)
        self._others = dict(zip(self.seats, sound, strict=True)) if whole else {}
        for digest in self._shorter:  # The game may have gone on since it was last reviewed.
            self.decisions = self.decisions or _decisions(_read(digest), self._choices)

    def review(self) -> Review:
        """Of the decisions judged so far."""
        return summarise(self.record, tuple(self.decisions), self.seats, self._others)

    def finish(self, progress: Progress | None = None) -> Review:
        """The whole review, once every decision that is missing has been judged."""
        with contextlib.closing(self.each_decision()) as decisions:
            for _ in decisions:
                if progress:
                    progress(len(self.decisions), len(self._choices))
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
        if not self._others:
            self._others = others_play(self.record, self.seats)
            self._keep()

    def _keep(self) -> None:
        grades, self._kept = list(map(Grade.of, self.decisions)), len(self.decisions)
        complete, others = len(grades) == len(self._choices), list(self._others.values())
        write_stored(_place(self._digest), _Kept(1, coach.COACH_VERSION, complete, grades, others))
        for digest in self._shorter:  # This one has taken over all their decisions.
            with contextlib.suppress(OSError):
                (data_folder() / _place(digest)).unlink()


def kept_grades(digest: str) -> list[Grade] | None:
    """Every decision of a game that today's coach has been through; `None` for any other."""
    kept = _read(digest)
    return kept.decisions if kept.complete else None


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


def _read(digest: str) -> _Kept:
    kept = read_stored(_place(digest), _Kept)
    return kept if kept.coach == coach.COACH_VERSION else _Kept()


def _decisions(kept: _Kept, choices: Sequence[Choice]) -> list[Decision]:
    """None at all, if any is of another position or has a grade that its moves do not give."""
    decisions = []
    for choice, grade in zip(choices, kept.decisions, strict=False):
        actions = tuple(sorted(move.action for move in grade.moves if _is_sound(move)))
        made = Decision(*choice, grade.moves, grade.obvious)
        if actions != choice.view.legal_actions or Grade.of(made) != grade:
            return []
        decisions.append(made)
    return decisions


def _is_sound(move: MoveValue) -> bool:
    chances = move.win_chance, move.life_risk, move.cost, move.makes_31, move.catches_knock
    ends = *move.ci95, *move.life_risk_ci95
    return move.move.isprintable() and all(-_SLACK <= each <= 1 + _SLACK for each in chances + ends)
