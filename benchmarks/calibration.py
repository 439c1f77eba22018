"""Do the analysis's winning chances come true? One position from each of many games of `net`."""

import argparse
import random

import numpy as np
from joblib import Parallel, delayed

from thirtyone.agents import load_agent
from thirtyone.env import Game
from thirtyone.evaluation import analyse


def forecast(number: int, samples: int, sizes: list[int]) -> tuple[float, bool]:
    """The chance given to the move that was played, and whether its player went on to win."""
    rng, net, decisions = random.Random(number), load_agent("net", number), []
    game = Game(rng.choice(sizes), rng.choice(["county", "three-lives"]), seed=number)
    # The place is drawn beforehand: picking within a finished game would favour short games.
    place = rng.randrange((45 if game.num_players <= 4 else 90) * game.num_players)
    while not game.over:
        view = game.view(game.to_move)
        decisions.append((view, net.act(view)))
        game.step(decisions[-1][1])
    if place >= len(decisions):
        return forecast(number + 10**9, samples, sizes)
    view, played = decisions[place]
    chances = {move.action: move.win_chance for move in analyse(view, number, samples)}
    return chances[played], game.winner == view.seat


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--samples", type=int, default=100)
    parser.add_argument("--players", type=int, nargs="+", default=[2, 2, 3, 4])
    arguments = parser.parse_args()
    jobs = (
        delayed(forecast)(n, arguments.samples, arguments.players) for n in range(arguments.games)
    )
    said, won = np.array(list(Parallel(n_jobs=-1)(jobs))).T
    print(
        "| Predicted | Positions | Mean | Really won | Allowed gap | Within |\n" + "|---" * 6 + "|"
    )
    for tenth in range(10):
        inside = np.minimum(10 * said, 9).astype(int) == tenth
        mean, real, count = said[inside].mean(), won[inside].mean(), inside.sum()
        allowed = 0.03 + 2 * np.sqrt(mean * (1 - mean) / count)
        print(
            f"| {10 * tenth}–{10 * tenth + 10}% | {count:,} | {mean:.1%} | {real:.1%} | "
            f"{100 * allowed:.1f} | {'yes' if abs(mean - real) <= allowed else 'NO'} |"
        )
