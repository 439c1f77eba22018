"""What each player's decisions cost in a saved game, and how much of the result was luck."""

import dataclasses
import math
from collections.abc import Generator, Mapping, Sequence
from typing import Any, NamedTuple

from ..agents.search.coach import Findings
from ..agents.search.rivals import network
from ..env import View, card_names, win_chances
from ..env.record import Record
from ..env.support.checks import items, whole_number
from ..env.support.cores import in_threads, one_thread_each, usable_cores
from .coach.analysis import MoveValue, examined, ranked
from .coach.luck import Share, others_play
from .coach.mistakes import kind_of
from .coach.ready import maybe_ready

COACH_VERSION = 3
"""Raise it when the network, `analyse` or `judge` changes: kept reviews are then made again."""
OBVIOUS = 0.97
"""The network's probability for a move that needs no explaining."""
NEVER_MISSED = 0.02
"""A move is looked into as closely as a hint would, if the hint could charge it this much."""
WORST_FEW = 5


class Choice(NamedTuple):
    """A player's move, before it is judged."""

    number: int
    view: View
    action: int


@dataclasses.dataclass(frozen=True)
class Decision:
    """A player's move. `number` is its place in the record's moves, and `moves` are best first."""

    number: int
    view: View
    action: int
    moves: tuple[MoveValue, ...]
    obvious: bool = False
    """If so, it is the best move, and the network had hardly any doubt of that."""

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
        return self.played.charge

    @property
    def mistake(self) -> str | None:
        """Its kind, or `None` for a move that cost nothing."""
        return kind_of(self.view, self.action, self.moves[0].action) if self.cost else None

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
            "obvious": self.obvious,
        }


@dataclasses.dataclass(frozen=True)
class Performance:
    """One player's game in chances of winning: `start + skill + luck == end`."""

    seat: int
    decisions: tuple[Decision, ...]
    start: float
    end: float
    others: Share | None = None
    """The part of `luck` that the other players' moves gave, once it has been worked out."""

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

    @property
    def cards(self) -> Share | None:
        """The rest of `luck`."""
        return self.others and Share(self.luck - self.others.chance, self.others.margin)


@dataclasses.dataclass(frozen=True)
class Review:
    """The finished hands of a game. `winner` is `None` if the game is unfinished."""

    record: Record
    hands: int
    winner: int | None
    decisions: tuple[Decision, ...]
    people: tuple[Performance, ...]
    """One for each seat that was reviewed."""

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
                "others": person.others and dataclasses.asdict(person.others),
                "cards": person.cards and dataclasses.asdict(person.cards),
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


def review_game(record: Record) -> Review:
    """Judge each decision in the finished hands, from what its seat knew then.

    Those are the people's decisions, or everybody's if only agents played.
    """
    seats = seats_to_review(record)
    decisions = list(judge_all(choices_in(record, seats)))
    return summarise(record, decisions, seats, others_play(record, seats))


def seats_to_review(record: Record, seats: Sequence[int] | None = None) -> tuple[int, ...]:
    """By default the people's seats, or every seat if only agents played."""
    everyone = range(len(record.seats))
    if seats is None:
        return tuple([seat for seat in everyone if record.seats[seat].agent is None] or everyone)
    checked = {whole_number(seat, "the seat", 0, everyone[-1]) for seat in items(seats, "seats")}
    return tuple(sorted(checked))


def summarise(
    record: Record, decisions: Sequence[Decision], seats: Sequence[int], others: Mapping[int, Share]
) -> Review:
    game = record.replay()
    start = win_chances([record.rules.lives] * game.num_players, record.dealer)
    end = win_chances(game.lives, game.dealer)
    people = []
    for seat in seats:
        own = tuple(made for made in decisions if made.view.seat == seat)
        people.append(Performance(seat, own, start[seat], end[seat], others.get(seat)))
    return Review(record, game.hands_played, game.winner, tuple(decisions), tuple(people))


def choices_in(record: Record, seats: Sequence[int]) -> list[Choice]:
    """The moves of `seats` in the finished hands."""
    finished_hands = record.replay().hands_played
    return [
        Choice(number, game.view(game.to_move), action)
        for number, (game, action) in enumerate(record.positions())
        if game.hands_played < finished_hands and game.to_move in seats
    ]


def judge_all(choices: Sequence[Choice]) -> Generator[Decision]:
    """In order, each as soon as it is ready, with one decision on each core."""
    if not choices:
        return
    with one_thread_each():
        # This one may have to compile, and Python cannot exit while a pool's thread is at work.
        yield judge(choices[0])
        yield from in_threads(judge, choices[1:], usable_cores())


def judge(choice: Choice) -> Decision:
    return Decision(*choice, *figures_for(choice.view, choice.action))


@maybe_ready
def figures_for(
    view: View, action: int, looks: Sequence[Findings] = ()
) -> tuple[tuple[MoveValue, ...], bool]:
    """The hint's own analysis, which stops early if what it has found clears the move.

    `looks` are all its stages, where they are known. It also says whether the move is obvious.
    """

    def cleared(found: Findings) -> bool:
        if found.most_to_gain(action) >= NEVER_MISSED:
            return False
        so_far = Decision(0, view, action, ranked(view, found))
        # Only the whole analysis may advise leaving the network's move.
        return not so_far.cost and so_far.moves[0].action == found.usual

    found = next(filter(cleared, looks), looks[-1]) if looks else examined(view, enough=cleared)
    moves = ranked(view, found)
    return moves, moves[0].action == action and network().preferences(view)[action] >= OBVIOUS
