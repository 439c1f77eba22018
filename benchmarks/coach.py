"""What following the top hint gains over following `net`, against rivals that it never models.

Wherever the hint leaves `net`'s move, both are played out on the true hands, with `net` and the
true rival playing on. The mean of a game's summed differences is the gain in win rate.
"""

import argparse
import time

import numpy as np
from joblib import Parallel, delayed

from thirtyone.agents import load_agent
from thirtyone.agents.base import BatchAgent
from thirtyone.agents.policy import shipped_policy
from thirtyone.agents.search.coach import nothing_to_gain
from thirtyone.agents.search.comparison import compare
from thirtyone.agents.search.deals import restocked
from thirtyone.env import Game
from thirtyone.evaluation.coach.analysis import examined

PLAYOUTS = 400
NET = shipped_policy().agent()


def advantage(
    game: Game, hint: int, usual: int, rival: BatchAgent, rng: np.random.Generator
) -> float:
    """In points of winning chance. Only the stock is shuffled, the same way for both moves."""
    deal_key, play_key = rng.integers(2**62, size=2).tolist()
    deals = restocked(game.states, PLAYOUTS, deal_key)
    found = compare(deals, [hint, usual], [NET, rival], play_key)
    return 100 * found.gain(hint, usual).mean


def one_game(name: str, seed: int, number: int) -> tuple[str, float, int, int]:
    """The rival, the summed advantages, the decisions, and how many of them the hint changed."""
    rng = np.random.default_rng([seed, number])
    game, seat = Game(seed=int(rng.integers(2**62))), number % 2
    rival, gains, decisions = load_agent(name, number), [], 0
    assert isinstance(rival, BatchAgent), "the rival must move in many games at once"
    while not game.over:
        view = game.view(game.to_move)
        if view.seat != seat:
            game.step(rival.act(view))
            continue
        hint, usual, decisions = (
            examined(view, enough=nothing_to_gain).best(NET.preferences(view)),
            NET.act(view),
            decisions + 1,
        )
        if hint != usual:
            gains.append(advantage(game, hint, usual, rival, rng))
        game.step(hint)
    return name, sum(gains), decisions, len(gains)


def row(name: str, games: list[tuple[str, float, int, int]]) -> str:
    gains, decisions, changed = np.array([game[1:] for game in games]).T
    margin = 1.96 * gains.std(ddof=1) / np.sqrt(len(gains))
    share = changed.sum() / decisions.sum()
    return f"| {name} | {len(gains)} | {gains.mean():+.1f} ± {margin:.1f} | {share:.1%} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rivals", nargs="+")
    parser.add_argument("--games", type=int, default=40, help="against each rival")
    parser.add_argument("--seed", type=int, default=2042)
    parser.add_argument("--workers", type=int, default=-1)
    arguments = parser.parse_args()
    rivals, began, played = arguments.rivals, time.time(), []
    seating = [name for _ in range(arguments.games) for name in rivals]
    jobs = (delayed(one_game)(name, arguments.seed, n) for n, name in enumerate(seating))
    for result in Parallel(arguments.workers, return_as="generator")(jobs):
        played.append(result)
        print(f"{time.time() - began:.0f} s: {result}", flush=True)
    print("| Rival | Games | Points gained | Hints that left `net`'s move |\n|---|---|---|---|")
    for name in rivals:
        print(row(name, [game for game in played if game[0] == name]))
    print(row("Pooled", played))
