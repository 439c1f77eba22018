"""A match's worst decisions. Playouts only suggest them, and the coach judges the view."""

import contextlib
import dataclasses
import textwrap
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...env import card_names
from ...env.record import Record
from ...env.render.text import lives_text
from ..coach.analysis import move_name
from ..review import Choice, Decision, judge_all
from .costs import kind_of_cost

_WIDTH = 76


class Suspect(NamedTuple):
    choice: Choice
    record: Record
    game: int
    path: Path | None


@dataclasses.dataclass(frozen=True, repr=False)
class Mistake:
    """A decision that the coach is sure cost something, with the game that it was made in."""

    decision: Decision
    record: Record
    game: int
    """Its number in the match, from 1."""
    path: Path | None = None
    """The game's file, if it has one."""

    @property
    def move(self) -> int:
        """Its number in the game, from 1."""
        return self.decision.number + 1

    @property
    def seat(self) -> int:
        return self.decision.view.seat

    @property
    def cost(self) -> float:
        """In the chance of winning that game."""
        return self.decision.cost

    @property
    def kind(self) -> str:
        """A key of `Graded.costs`."""
        made = self.decision
        return kind_of_cost(made.view, made.action, made.moves[0].action)

    def position(self, ascii: bool = False) -> str:
        view = self.decision.view
        turn = 1 + sum(move.seat == view.seat and move.kind == "throw" for move in view.history)
        own, cards = lives_text(view.lives[view.seat], view.rules), card_names(view.hand, ascii)
        if len(view.hand) == 3:
            cards += f", and the pile showed {card_names(view.pile[-1:], ascii)}"
        said = [f"On its turn {turn} of hand {self.decision.hand}, it ({own}) held {cards}."]
        for seat, lives in enumerate(view.lives):
            if lives and seat != view.seat:
                known = card_names(view.known[seat], ascii)
                deeds = [f"was known to hold {known}" if known else "had shown no card"]
                deeds += ["had knocked"] * (seat == view.knocker)
                said.append(f"Seat {seat} ({lives_text(lives, view.rules)}) {' and '.join(deeds)}.")
        return " ".join(said)

    def lines(self, ascii: bool = False) -> list[str]:
        made = self.decision
        played = move_name(made.view, made.action, ascii)
        better = move_name(made.view, made.moves[0].action, ascii)
        verdict = f"it chose to {played}, where it was better to {better}"
        return [
            f"Game {self.game:,}, move {self.move}: {verdict}. That cost {self.cost:.1%}.",
            *textwrap.wrap(self.position(ascii), _WIDTH),
        ]

    def __str__(self) -> str:
        return " ".join(self.lines())

    def __repr__(self) -> str:
        return f"<{self}>"

    def to_dict(self) -> dict[str, Any]:
        return {
            "game": self.game,
            "move": self.move,
            "seat": self.seat,
            "file": self.path and str(self.path),
            "position": self.position(),
            "played": self.decision.played.move,
            "better": self.decision.moves[0].move,
            "kind": self.kind,
            "cost": self.cost,
        }


def judged(suspects: Sequence[Suspect]) -> Generator[Mistake]:
    """In order. One that the coach clears has a cost of 0."""
    with contextlib.closing(judge_all([each.choice for each in suspects])) as decisions:
        for decision, (_, record, game, path) in zip(decisions, suspects, strict=True):
            yield Mistake(decision, record, game, path)
