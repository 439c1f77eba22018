"""An entry may be a function called `act`."""

import utils

from thirtyone.env import KNOCK, View, score


def act(view: View) -> int:
    if KNOCK in view.legal_actions and score(view.hand) >= 23:
        return KNOCK
    return utils.greedy_move(view)
