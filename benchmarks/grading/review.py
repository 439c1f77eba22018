"""Does a review, which may end an analysis early, charge every mistake that a hint would?

The decisions are those of the four levels, in turn, in games against `net`.
"""

import argparse

from thirtyone.agents import LEVELS, load_agent
from thirtyone.env import Game
from thirtyone.evaluation import analyse
from thirtyone.evaluation.review import NEVER_MISSED, Choice, judge


def charges(seed: int) -> list[tuple[float, float]]:
    """For each decision, the hint's and the review's."""
    game, found = Game(seed=seed), []
    agents = load_agent(LEVELS[seed % len(LEVELS)], seed), load_agent("net")
    while not game.over:
        action = agents[game.to_move].act(view := game.view(game.to_move))
        if view.seat == 0:
            hinted = next(move for move in analyse(view) if move.action == action)
            found.append((hinted.charge, judge(Choice(0, view, action)).cost))
        game.step(action)
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=7)
    pairs = [pair for seed in range(parser.parse_args().games) for pair in charges(seed)]
    faults = [(hint, review) for hint, review in pairs if hint]
    large = [review for hint, review in faults if hint >= NEVER_MISSED]
    passed = [hint for hint, review in faults if not review]
    share = 1 - sum(passed) / sum(hint for hint, _ in faults)
    print(f"Of {len(pairs)} decisions, the hints found fault with {len(faults)}.")
    print(f"The review charged {len(faults) - len(passed)} of those, or {share:.0%} of the cost.")
    print(f"It charged {sum(map(bool, large))} of the {len(large)} that cost 2 points or more.")
    print(f"The largest that it passed cost {100 * max(passed, default=0):.1f} points.")
