"""An entry with a bug: it knocks on a good hand even when someone else has knocked."""

from thirtyone.env import KNOCK, THROW, View, score


def act(view: View) -> int:
    if len(view.hand) == 4:
        return max(view.legal_actions, key=lambda throw: score(set(view.hand) - {throw - THROW}))
    return KNOCK if score(view.hand) >= 25 else view.legal_actions[0]
