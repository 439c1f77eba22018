"""What a view says about the rivals' hands, from the deals that the coach thinks likely."""

import numpy as np

from ...agents.search.deals import likely_deals
from ...agents.search.public_states import next_seat
from ...agents.search.ranges import scores
from ...agents.search.rivals import rivals
from ...env import RANK_VALUES, View, card_name, card_names
from ...env.core.cards import SUIT_NAMES
from ...env.support.cores import one_thread_each
from .histories import TypedView

DEALS = 450
COLLECTING = 0.7
"""The share of its likely hands in which one suit is a rival's best."""
A_GIFT = 0.3
"""The points, beyond what a draw would give, by which one throw must help more than another."""


class Reading:
    """A typed position is read over all its histories, so that their made-up cards cancel out."""

    def __init__(self, view: View, ascii: bool) -> None:
        self.view, self.ascii, self.seat = view, ascii, next_seat(view)
        rest = [
            n for n, lives in enumerate(view.lives) if lives and n not in (view.seat, self.seat)
        ]
        self.one_rival, self.ties_pay = not rest, view.rules.tied_knocker == "pays"
        self.name = "the next player" if rest else "your rival"
        if isinstance(view, TypedView):
            views, seen = view.guesses, view.report.named
            watched = {seat for seat, _ in view.report.took + view.report.threw}
        else:
            views, seen = [view], {*view.hand, *view.pile}.union(*view.known)
            watched = {move.seat for move in view.history if move.card is not None}
        self.unseen = [card for card in view.rules.cards if card not in seen]
        self.known = sorted(seen.intersection(*(each.known[self.seat] for each in views)))
        rng, batches = np.random.default_rng(0), max(len(views), len(rivals()))
        with one_thread_each():
            pairs = ((rivals()[n % len(rivals())], views[n % len(views)]) for n in range(batches))
            dealt = [likely_deals(one.reader, each, DEALS // batches, rng) for one, each in pairs]
        hands = np.concatenate([deals["hands"] for deals in dealt]).T[[self.seat, *rest]]
        held = np.nonzero(hands[0, :, None] >> np.arange(52) & 1)[1].reshape(-1, 3)
        self._pairs = [hands[0] ^ 1 << card for card in held.T]
        """The three ways in which the next player can keep two cards."""
        self._scores = np.array([scores(each, view.rules.triple) for each in hands]) / 2
        """[rival, deal], the next player first."""
        totals = (hands[0, :, None] >> np.arange(52) & 1).reshape(-1, 4, 13) @ np.array(RANK_VALUES)
        suits = np.bincount(totals.argmax(axis=1)) / len(totals)
        self._suit = suits.argmax() if suits.max() >= COLLECTING and self.seat in watched else None
        verb = "is" if self.known else "seems to be"
        self._collects = f"{verb} collecting {SUIT_NAMES[suits.argmax()]}"

    def to_beat(self) -> str:
        """Such as "Your rival took A♥, is collecting hearts and probably holds 17 to 24.".

        With more rivals, only the lowest of them matters. It is empty if none has moved.
        """
        if all(move.seat == self.view.seat for move in self.view.history):
            return ""
        worth, known = np.sort(self._scores.min(axis=0)), self.known
        low, high = worth[len(worth) // 6], worth[-len(worth) // 6]
        span = f"{low:g}" if low == high else f"{low:g} to {high:g}"
        if not self.one_rival:
            return f"The hand to beat is the lowest of the others, probably {span}."
        facts = [f"took {card_names(known, self.ascii)}"] if known else []
        if self._suit is not None and len(known) < 3:
            facts.append(self._collects)
        facts.append(f"holds {span}" if len(known) == 3 else f"probably holds {span}")
        return f"Your rival {' and '.join(filter(None, [', '.join(facts[:-1]), facts[-1]]))}."

    def beats(self, worth: float) -> float:
        """The chance that a score is above somebody else's, as the hands stand."""
        return float(np.mean(worth > self._scores.min(axis=0)))

    def _lifted(self, card: int) -> np.ndarray:
        """The next player's score in each deal, if they were given `card`."""
        swaps = [scores(each | 1 << card, self.view.rules.triple) / 2 for each in self._pairs]
        return np.max([self._scores[0], *swaps], axis=0)

    def to_31(self, card: int) -> float:
        return float(np.mean(self._lifted(card) == 31))

    def gift(self, card: int, instead: int | None = None) -> str:
        """What `card` does for the next player: if it is much, or clearly more than `instead`."""
        drawn = np.mean([self._lifted(each) for each in self.unseen], axis=0)
        gain = (self._lifted(card) - drawn).clip(0)
        usual = 1 if instead is None else (self._lifted(instead) - drawn).clip(0).mean()
        if self.seat == self.view.knocker or gain.mean() < usual + A_GIFT:
            return ""
        if (chance := self.to_31(card)) >= 0.15:
            return f"it would hand {self.name} 31{_how_often(chance)}"
        if self._suit == card // 13:
            return f"{self.name} {self._collects}"
        return f"{self.name} would want it{_how_often(np.mean(gain > 0))}"

    def threat(self, worth: float, risk: float) -> str:
        """The main cause of a knock's `risk` of failing."""
        loses_to, verb = (np.less_equal, "match") if self.ties_pay else (np.less, "pass")
        top, behind = self.view.pile[-1], loses_to(worth, self._scores.min(axis=0))
        after, overtake = self._lifted(top), f"{verb} your {worth}"
        passed = loses_to(worth, np.min([after, *self._scores[1:]], axis=0)) | (after == 31)
        if np.mean(passed & ~behind) >= risk / 3:
            result = "make 31" if self.to_31(top) >= 0.5 else overtake
            return f"{self.name} can take {card_name(top, self.ascii)} and {result}"
        if behind.mean() >= risk / 2:
            verb = "is probably" if behind.mean() > 0.5 else "may be"
            return f"your {worth} {verb} lowest already"
        return f"{self.name if self.one_rival else 'everyone'} gets a turn to {overtake}"


def _how_often(chance: float) -> str:
    return f" about {chance:.0%} of the time" if chance < 0.995 else ""
