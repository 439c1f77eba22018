"""What a view says about the rivals' hands, from the deals that the coach thinks likely."""

import numpy as np

from ...agents.search.deals import likely_deals
from ...agents.search.public_states import next_seat
from ...agents.search.ranges import scores
from ...agents.search.rivals import rivals
from ...env import RANK_VALUES, View, card_names
from ...env.core.cards import SUIT_NAMES
from ...env.core.sampling import which_show_31
from ...env.support.cores import one_thread_each
from .histories import TypedView

DEALS = 450
COLLECTING = 0.7
"""The share of its likely hands in which one suit is a rival's best."""


class Reading:
    """Of the knocker if there is one, and otherwise of the next player.

    A typed position is read over all its histories, so that their made-up cards cancel out.
    """

    def __init__(self, view: View) -> None:
        self.view, self.next_seat = view, next_seat(view)
        self.seat = self.next_seat if view.knocker is None else view.knocker
        role = "The next player" if view.knocker is None else "The knocker"
        self.name = "Your rival" if sum(map(bool, view.lives)) == 2 else role
        if isinstance(view, TypedView):
            views, seen, told = (
                view.guesses,
                view.report.named,
                view.report.took + view.report.threw,
            )
            self.watched = {seat for seat, _ in told}
            """The seats that were seen to take or throw a card."""
        else:
            views, seen = [view], {*view.hand, *view.pile}.union(*view.known)
            self.watched = {move.seat for move in view.history if move.card is not None}
        self.unseen = [card for card in view.rules.cards if card not in seen]
        self.known = sorted(seen.intersection(*(each.known[self.seat] for each in views)))
        rng, batches = np.random.default_rng(0), max(len(views), len(rivals()))
        with one_thread_each():
            pairs = ((rivals()[n % len(rivals())], views[n % len(views)]) for n in range(batches))
            dealt = [likely_deals(one.reader, each, DEALS // batches, rng) for one, each in pairs]
        self._hands = np.concatenate([deals["hands"] for deals in dealt])

    def _scores(self, seat: int) -> np.ndarray:
        return scores(self._hands[:, seat], self.view.rules.triple) / 2

    def holding(self, ascii: bool) -> str:
        """Such as "Your rival took A♥, is collecting hearts, and probably holds 17 to 24.".

        It is empty if that player has not moved.
        """
        if all(move.seat != self.seat for move in self.view.history):
            return ""
        hands, known = self._hands[:, self.seat], self.known
        totals = (hands[:, None] >> np.arange(52) & 1).reshape(-1, 4, 13) @ np.array(RANK_VALUES)
        suits = np.bincount(totals.argmax(axis=1), minlength=4) / len(hands)
        worth = np.sort(self._scores(self.seat))
        low, high = worth[len(worth) // 6], worth[-len(worth) // 6]
        facts = [f"took {card_names(known, ascii)}"] if known else []
        if suits.max() >= COLLECTING and len(known) < 3 and self.seat in self.watched:
            facts.append(
                f"{'is' if known else 'seems to be'} collecting {SUIT_NAMES[suits.argmax()]}"
            )
        span = f"{low:g}" if low == high else f"{low:g} to {high:g}"
        facts.append(f"holds {span}" if len(known) == 3 else f"probably holds {span}")
        return f"{self.name} {' and '.join(filter(None, [', '.join(facts[:-1]), facts[-1]]))}."

    def beats(self, worth: float) -> float:
        """The chance that a score is above somebody else's, as the hands stand."""
        view = self.view
        others = [seat for seat, lives in enumerate(view.lives) if lives and seat != view.seat]
        return float(np.mean(worth > np.min([self._scores(seat) for seat in others], axis=0)))

    def fed_by(self, card: int) -> tuple[float, float]:
        """If `card` tops the pile: the next player's chance of making 31 with it, and of rising."""
        if self.next_seat == self.view.knocker or self.next_seat not in self.watched:
            return 0.0, 0.0
        hands, triple = self._hands[:, self.next_seat], self.view.rules.triple
        held = np.nonzero(hands[:, None] >> np.arange(52) & 1)[1].reshape(-1, 3)
        swaps = [hands ^ 1 << held[:, place] | 1 << card for place in range(3)]
        makes_31 = np.any([which_show_31(each) for each in swaps], axis=0)
        rises = np.max([scores(each, triple) for each in swaps], axis=0) > scores(hands, triple)
        return float(makes_31.mean()), float(rises.mean())
