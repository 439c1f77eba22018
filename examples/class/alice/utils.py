"""Alice's helpers. Bob has a `utils.py` too, and neither gets the other's."""

from thirtyone.env import KNOCK, TAKE, THROW, View, score


def greedy_move(view: View) -> int:
    if len(view.hand) == 4:
        return max(view.legal_actions, key=lambda throw: score(set(view.hand) - {throw - THROW}))
    if score([*view.hand, view.pile[-1]]) > score(view.hand) + 2:
        return TAKE
    return next(move for move in view.legal_actions if move not in (TAKE, KNOCK))
