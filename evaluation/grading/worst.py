"""One of a match's worst decisions. Playouts only suggest it, and the coach judges the view."""

import dataclasses
import textwrap
from pathlib import Path
from typing import Any

from ...env import View, card_names
from ...env.record import Record
from ...env.render.description import lives_text
from ..coach.analysis import move_name
from ..coach.reasons import explain
from ..review import Decision
from .costs import kind_of_cost

_WIDTH = 76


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
        view, hand = self.decision.view, self.decision.hand
        turn = 1 + sum(move.seat == view.seat and move.kind == "throw" for move in view.history)
        own, cards = _standing(view, view.seat), card_names(view.hand, ascii)
        said = [f"On its turn {turn} of hand {hand}, it {own} and held {cards}."]
        if len(view.hand) == 3:
            said.append(f"The pile showed {card_names(view.pile[-1:], ascii)}.")
        for seat, known in enumerate(view.known):
            if view.lives[seat] and seat != view.seat:
                holding = f", and was known to hold {card_names(known, ascii)}" if known else ""
                knocked = f" Seat {seat} had knocked." if seat == view.knocker else ""
                said.append(f"Seat {seat} {_standing(view, seat)}{holding}.{knocked}")
        return " ".join(said)

    def reason(self, ascii: bool = False) -> str:
        return explain(self.decision.view, self.decision.moves, ascii, self.decision.action)

    def lines(self, ascii: bool = False) -> list[str]:
        made = self.decision
        played = move_name(made.view, made.action, ascii)
        better = move_name(made.view, made.moves[0].action, ascii)
        verdict = f"{played} cost {self.cost:.1%}. It was better to {better}."
        return [
            f"Game {self.game:,}, move {self.move}: {verdict}",
            *textwrap.wrap(self.position(ascii), _WIDTH),
            *textwrap.wrap(f'The coach: "{self.reason(ascii)}"', _WIDTH),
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
            "reason": self.reason(),
            "kind": self.kind,
            "cost": self.cost,
        }


def _standing(view: View, seat: int) -> str:
    lives = lives_text(view.lives[seat], view.rules)
    return f"had {lives}" if lives[0].isdigit() else f"was {lives}"
