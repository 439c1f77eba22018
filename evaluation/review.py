"""What each person's decisions cost in a saved game, and how much of the result was luck."""

import dataclasses
import math
from collections.abc import Callable, Iterator
from typing import Any

from ..env import Game, View, card_names, win_chances
from ..env.record import Record
from .coach.analysis import MoveValue, analyse

FIRST_LOOK_SAMPLES = 300
SECOND_LOOK_SAMPLES = 1_500
WORST_FEW = 5


@dataclasses.dataclass(frozen=True)
class Decision:
    """A person's move. `number` is its place in the record's moves, and `moves` are best first."""

    number: int
    view: View
    action: int
    moves: tuple[MoveValue, ...]

    @property
    def hand(self) -> int:
        """Counted from 1."""
        return len(self.view.results) + 1

    @property
    def played(self) -> MoveValue:
        return next(value for value in self.moves if value.action == self.action)

    @property
    def cost(self) -> float:
        """The chance of winning that it gave up; 0 if no other move was clearly better."""
        return 0.0 if self.played.equal_to_best else self.played.cost

    def to_dict(self) -> dict[str, Any]:
        return {
            "number": self.number,
            "hand": self.hand,
            "seat": self.view.seat,
            "cards": card_names(self.view.hand),
            "action": self.action,
            "move": self.played.move,
            "win_chance": self.played.win_chance,
            "ci95": list(self.played.ci95),
            "best_move": self.moves[0].move,
            "best_win_chance": self.moves[0].win_chance,
            "cost": self.cost,
        }


@dataclasses.dataclass(frozen=True)
class Performance:
    """One person's game in chances of winning: `start + skill + luck == end`."""

    seat: int
    decisions: tuple[Decision, ...]
    start: float
    end: float

    @property
    def mistakes(self) -> list[Decision]:
        """The costliest first."""
        return sorted((made for made in self.decisions if made.cost), key=lambda made: -made.cost)

    @property
    def skill(self) -> float:
        """What the mistakes gave up, so never above 0."""
        return math.fsum(-made.cost for made in self.mistakes)

    @property
    def luck(self) -> float:
        """The rest: the cards, and how well the others played."""
        return self.end - self.start - self.skill


@dataclasses.dataclass(frozen=True)
class Review:
    """The finished hands of a game. `winner` is `None` if the game is unfinished."""

    record: Record
    hands: int
    winner: int | None
    decisions: tuple[Decision, ...]
    people: tuple[Performance, ...]

    def to_dict(self) -> dict[str, Any]:
        """Without the record, whose decks and seed would give away the hand in play."""
        people = [
            {
                "seat": person.seat,
                "name": self.record.seats[person.seat].name,
                "start": person.start,
                "skill": person.skill,
                "luck": person.luck,
                "end": person.end,
                "worst": [made.to_dict() for made in person.mistakes[:WORST_FEW]],
            }
            for person in self.people
        ]
        return {
            "rules": self.record.rules.to_dict(),
            "hands": self.hands,
            "winner": self.winner,
            "people": people,
            "decisions": [made.to_dict() for made in self.decisions],
        }


def review_game(record: Record, progress: Callable[[int, int], None] | None = None) -> Review:
    """Judge every person's decision in the finished hands, from what that seat knew then."""
    game = record.replay()
    choices = list(_choices(record, game.hands_played))
    decisions: list[Decision] = []
    for number, view, action in choices:
        decisions.append(_judge(number, view, action))
        if progress:
            progress(len(decisions), len(choices))
    start = win_chances([record.rules.lives] * game.num_players, record.dealer)
    end = _standing(game)
    people = tuple(
        Performance(
            seat,
            tuple(made for made in decisions if made.view.seat == seat),
            start[seat],
            end[seat],
        )
        for seat, who in enumerate(record.seats)
        if who.agent is None
    )
    return Review(record, game.hands_played, game.winner, tuple(decisions), people)


def _choices(record: Record, finished_hands: int) -> Iterator[tuple[int, View, int]]:
    for number, (game, action) in enumerate(record.positions()):
        if game.hands_played < finished_hands and record.seats[game.to_move].agent is None:
            yield number, game.view(game.to_move), action


def _judge(number: int, view: View, action: int) -> Decision:
    """A quick look settles the moves that come out best; the rest get a longer one."""
    moves = analyse(view, seed=1, samples=FIRST_LOOK_SAMPLES)
    if moves[0].action != action:
        # Fresh samples, or the noise that raised the doubt would be counted as cost.
        moves = analyse(view, samples=SECOND_LOOK_SAMPLES)
    return Decision(number, view, action, moves)


def _standing(game: Game) -> tuple[float, ...]:
    """Each seat's chance after the finished hands, from the lives and the dealer alone."""
    if game.over:
        return tuple(float(seat == game.winner) for seat in range(game.num_players))
    return tuple(win_chances(game.lives, game.dealer))
