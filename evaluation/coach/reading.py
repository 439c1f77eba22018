"""What a view says about one rival's hand, from the deals that the coach thinks likely."""

import numpy as np

from ...agents.search.deals import likely_deals
from ...agents.search.ranges import scores
from ...agents.search.rivals import small_networks
from ...env import RANK_VALUES, View, card_names
from ...env.core.cards import SUIT_NAMES
from ...env.support.cores import one_thread_each

DEALS = 150
"""For each of the small networks."""


class Reading:
    """Of the knocker on a last turn, and otherwise of the next player."""

    def __init__(self, view: View) -> None:
        seats = [seat for seat, lives in enumerate(view.lives) if lives]
        self.next_seat = seats[(seats.index(view.seat) + 1) % len(seats)]
        self.seat = self.next_seat if view.knocker is None else view.knocker
        role = "The next player" if view.knocker is None else "The knocker"
        self.view, self.name = view, "Your rival" if len(seats) == 2 else role
        rng = np.random.default_rng(0)
        with one_thread_each():
            dealt = [likely_deals(each, view, DEALS, rng)["hands"] for each in small_networks()]
        self._hands = np.concatenate(dealt)

    def holding(self, ascii: bool) -> str:
        """Such as "Your rival took A♥, is collecting hearts, and probably holds 17 to 24."."""
        hands, known = self._hands[:, self.seat], self.view.known[self.seat]
        totals = (hands[:, None] >> np.arange(52) & 1).reshape(-1, 4, 13) @ np.array(RANK_VALUES)
        suits = np.bincount(totals.argmax(axis=1), minlength=4) / len(hands)
        worth = np.sort(scores(hands, self.view.rules.triple)) / 2
        low, high = worth[len(worth) // 6], worth[-len(worth) // 6]
        facts = [f"took {card_names(known, ascii)}"] if known else []
        if suits.max() >= 0.7 and len(known) < 3:
            facts.append(f"is collecting {SUIT_NAMES[suits.argmax()]}")
        span = f"{low:g}" if low == high else f"{low:g} to {high:g}"
        facts.append(f"holds {span}" if len(known) == 3 else f"probably holds {span}")
        return f"{self.name} {' and '.join(filter(None, [', '.join(facts[:-1]), facts[-1]]))}."

    def fed_by(self, card: int) -> tuple[float, float]:
        """If `card` tops the pile: the next player's chance of making 31 with it, and of rising."""
        if self.next_seat == self.view.knocker:
            return 0.0, 0.0
        hands, triple = self._hands[:, self.next_seat], self.view.rules.triple
        held = np.nonzero(hands[:, None] >> np.arange(52) & 1)[1].reshape(-1, 3)
        after = np.max(
            [scores(hands ^ 1 << held[:, n] | 1 << card, triple) for n in range(3)], axis=0
        )
        return float(np.mean(after == 62)), float(np.mean(after > scores(hands, triple)))
