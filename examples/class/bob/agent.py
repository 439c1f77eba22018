"""An entry may be a class, which is built afresh for each game. `agent` names it."""

import random

from utils import lowest_throw

from thirtyone.env import View


class Gambler:
    def reset(self, seed: int) -> None:
        self.chance = random.Random(seed)

    def act(self, view: View) -> int:
        return lowest_throw(view) if len(view.hand) == 4 else self.chance.choice(view.legal_actions)


agent = Gambler
