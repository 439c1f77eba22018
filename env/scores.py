"""A hand's score, as people count it."""

from collections.abc import Iterable

from .core.bits import count
from .core.cards import mask_of
from .core.scoring import best_of_four, half_points
from .rules import Rules, RulesLike, load_rules
from .support.checks import items
from .support.jit import compiled


@compiled
def _best_half_points(cards: int, triple: int) -> int:
    return best_of_four(cards, triple) if count(cards) == 4 else half_points(cards, triple)


def score(cards: Iterable[int], rules: RulesLike = Rules()) -> float:  # noqa: B008
    """A hand's score. Of four cards, the best three count."""
    hand = mask_of(items(cards, "cards"))
    if hand.bit_count() > 4:
        raise ValueError(f"a hand has at most four cards, not {hand.bit_count()}")
    return points(_best_half_points(hand, load_rules(rules).triple))


def points(halves: int) -> float:
    """Half points as people count: 21, or 30.5."""
    return halves / 2 if halves % 2 else halves // 2
