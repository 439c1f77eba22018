"""The kinds of mistake that a player can work on."""

from ...agents.search.public_states import next_seat
from ...env import KNOCK, TAKE, THROW, View

KINDS = {
    "early_knock": "Knocking too soon",
    "missed_knock": "Playing on when a knock was better",
    "missed_take": "Leaving a pile card that was worth taking",
    "poor_take": "Taking a pile card that was not worth it",
    "feeding": "Throwing what the next player collects",
    "poor_throw": "Throwing the wrong card",
}


def kind_of(view: View, played: int, best: int) -> str:
    """Which of the `KINDS` it is to play one action where another was best."""
    if played >= THROW:
        # A knocker has no further turn in which to take the card.
        known = () if (following := next_seat(view)) == view.knocker else view.known[following]
        wanted = {card // 13 for card in known}
        feeds = (played - THROW) // 13 in wanted and (best - THROW) // 13 not in wanted
        return "feeding" if feeds else "poor_throw"
    if KNOCK in (played, best):
        return "early_knock" if played == KNOCK else "missed_knock"
    return "poor_take" if played == TAKE else "missed_take"
