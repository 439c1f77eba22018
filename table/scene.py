"""What lies on the table, as one seat may see it. Front ends draw a `Scene` and nothing else."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..env import THROW, Move, Rules, card_value, score
from ..env.core.cards import SUIT_NAMES
from ..env.record import Record
from .wording import MOST_AROUND, Narrator, deeds

NEW, KEEP = "New", "Keep"


class Card(NamedTuple):
    """`number` is `None` for a card that lies face down. `mark` is `NEW`, `KEEP` or empty."""

    number: int | None = None
    counts: bool = True
    mark: str = ""


class Player(NamedTuple):
    lives: int
    cards: tuple[Card, ...]
    total: str  # Such as "21 in hearts"; empty while the cards are hidden.
    paid: int = 0
    known: tuple[int, ...] = ()  # Of its hidden cards, those that everyone saw it take.
    last: str = ""  # At a crowded table, its latest turn, such as "drew, threw 4♣".


class Scene(NamedTuple):
    hand: int  # Counted from 1.
    players: tuple[Player, ...]
    stock_size: int
    pile: tuple[int, ...]  # Top card last.
    dealer: int
    knocker: int | None
    mover: int | None = None


class Tabletop:
    """A game, with what the engine forgets: where each card lies."""

    def __init__(self, record: Record) -> None:
        """The table before the record's first move."""
        self.game = record.start()
        self._places: list[list[list[int]]] = []  # By hand, then seat.
        self._final_piles: dict[int, tuple[int, ...]] = {}
        self._lay_out_new_hands()

    def step(self, action: int) -> None:
        game, seat, hand = self.game, self.game.to_move, self.game.hands_played
        pile = game.view(seat).pile
        game.step(action)
        held = self._places[hand][seat]
        if action >= THROW:
            pile += (action - THROW,)
            # The new card fills the gap, so that the others stay where they are.
            held[held.index(action - THROW)] = held[-1]
            held.pop()
        if game.hands_played == hand:
            held.extend(set(game.hands[seat]).difference(held))
        else:
            self._final_piles[hand] = pile
        self._lay_out_new_hands()

    def moves(self, hand: int) -> tuple[Move, ...]:
        """Of a finished hand, or of the one in play."""
        view = self.game.view(0)
        return view.histories[hand] if hand < len(view.histories) else view.history

    def scene(self, *viewers: int | None) -> Scene:
        """The hand in play, with only the `viewers`' cards face up."""
        view = self.game.view(self.game.to_move)
        players, last = [], _last_turns(view.history, len(view.lives))
        for seat, held in enumerate(self._places[-1]):
            cards, total = (Card(),) * len(held), ""
            if seat in viewers and held:
                mark = "" if len(held) < 4 else KEEP if view.history[-1].kind == "take" else NEW
                cards, total = _face_up(tuple(held), view.rules, mark)
            known = () if seat in viewers or not held else view.known[seat]
            players.append(Player(view.lives[seat], cards, total, known=known, last=last[seat]))
        roles = view.dealer, view.knocker, view.to_move
        return Scene(len(view.results) + 1, tuple(players), view.stock_size, view.pile, *roles)

    def showdown(self, hand: int) -> Scene:
        """A finished hand, with every card face up and the lives that it left."""
        (result, *later), rules, players = self.game.results[hand:], self.game.rules, []
        for seat, held in enumerate(self._places[hand]):
            cards, total = _face_up(tuple(held), rules) if held else ((), "")
            lives = self.game.lives[seat] + sum(each.lost[seat] for each in later)
            players.append(Player(lives, cards, total, paid=result.lost[seat]))
        pile = self._final_piles.get(hand, ())  # A dealt 31 ends a hand before there is one.
        stock_size = len(rules.cards) - len(pile) - sum(map(len, result.hands))
        return Scene(hand + 1, tuple(players), stock_size, pile, result.dealer, result.knocker)

    def outcome(self, hand: int, narrator: Narrator) -> tuple[str, str]:
        """A finished hand's headline and verdict."""
        result, lives = self.game.results[hand], [p.lives for p in self.showdown(hand).players]
        return narrator.headline(result), narrator.verdict(result, lives)

    def _lay_out_new_hands(self) -> None:
        dealt = [result.hands for result in self.game.results]
        if not self.game.over:
            dealt.append(self.game.hands)
        for hands in dealt[len(self._places) :]:
            self._places.append([_arranged(hand, self.game.rules) for hand in hands])


def _last_turns(moves: Sequence[Move], seats: int) -> list[str]:
    turns = itertools.groupby(moves if seats > MOST_AROUND else (), key=lambda move: move.seat)
    latest = {seat: list(turn) for seat, turn in turns}
    return [", ".join(deeds(latest.get(seat, ()))) for seat in range(seats)]


def _arranged(hand: Sequence[int], rules: Rules) -> list[int]:
    """As a player would sort a fresh hand: the best suit first, and high cards first."""

    def place(card: int) -> tuple[float, ...]:
        suit = [other for other in hand if other // 13 == card // 13]
        return -score(suit, rules), card // 13, -card_value(card), -card

    return sorted(hand, key=place)


@functools.lru_cache(maxsize=256)
def _face_up(held: tuple[int, ...], rules: Rules, mark: str = "") -> tuple[tuple[Card, ...], str]:
    """The cards and their total. Of four, the last is marked and the best legal three count."""
    hands: Iterable[tuple[int, ...]] = itertools.combinations(held, 3)
    if mark == KEEP:
        hands = [hand for hand in hands if held[-1] in hand]
    best = max(hands, key=lambda hand: score(hand, rules))
    total = score(best, rules)
    parts = (part for size in (1, 2, 3) for part in itertools.combinations(best, size))
    counting = next(part for part in parts if score(part, rules) == total)
    suits = {SUIT_NAMES[card // 13] for card in counting}
    cards = tuple(Card(card, card in counting, mark if card == held[-1] else "") for card in held)
    return cards, f"{total} in {suits.pop()}" if len(suits) == 1 else f"{total}, three of a kind"
