"""A search bot: imagine the hidden cards with `view.sample`, and try each move on them."""

import argparse

from thirtyone.agents import load_agent
from thirtyone.env import KNOCK, Game, View, score
from thirtyone.evaluation import evaluate

SAMPLES = 12


class SearchBot:
    """Handles its cards as Medium does, and searches when a knock is in question."""

    def __init__(self) -> None:
        self.medium = load_agent("medium")

    def act(self, view: View) -> int:
        usual = self.medium.act(view)
        # A sample deals the unseen cards evenly, which underrates a player who has had many turns.
        early = len(view.history) <= 8
        if not early or usual == KNOCK or KNOCK not in view.legal_actions or score(view.hand) < 18:
            return usual
        games = [view.sample(seed) for seed in range(SAMPLES)]
        return max((usual, KNOCK), key=lambda move: sum(self.gain(g.copy(), move) for g in games))

    def gain(self, game: Game, move: int) -> int:
        """Play the hand out after `move`: the lives that the others lose, less the mover's."""
        seat, hand = game.to_move, game.hands_played
        game.step(move)
        while game.hands_played == hand:
            game.step(self.medium.act(game.view(game.to_move)))
        lost = game.results[hand].lost
        return sum(lost) - 2 * lost[seat]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    print(evaluate(SearchBot, "medium", games=parser.parse_args().games))
