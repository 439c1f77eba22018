"""Bob's helpers."""

from thirtyone.env import THROW, View, score


def lowest_throw(view: View) -> int:
    return min(view.legal_actions, key=lambda throw: score([throw - THROW]))
