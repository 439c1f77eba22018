"""What following the top hint gains over following `net`, against rivals that it never models.

Wherever the hint leaves `net`'s move, both are played out on the true hands, with `net` and the
true rival playing on. The mean of a game's summed differences is the gain in win rate.
"""

import argparse
import time

import numpy as np
from joblib import Parallel, delayed

from thirtyone.agents import Agent, load_agent
from thirtyone.agents.driver import Driver
from thirtyone.env import Game
from thirtyone.env.core.state import from_bytes
from thirtyone.env.stepping.arena import Arena
from thirtyone.evaluation.coach.analysis import top_hint

PLAYOUTS = 400


def advantage(game: Game, hint: int, usual: int, rival: Agent, rng: np.random.Generator) -> float:
    """In points of winning chance. Only the stock is shuffled, the same way for both moves."""
    seat, stock = game.to_move, game.view(0).stock_size
    worlds = from_bytes(game.states.tobytes() * PLAYOUTS)
    worlds["deck"][:, 52 - stock :] = rng.permuted(worlds["deck"][:, 52 - stock :], axis=1)
    means, seed = [], rng.integers(2**62)
    for move in (hint, usual):
        arena = Arena(PLAYOUTS, [(2, game.rules)], "compact", "win_chance", "raise", "hand")
        arena.states[:], driver = worlds, Driver(arena)
        driver.seating[:] = driver.add(rival)
        driver.seating[:, seat] = driver.add(load_agent("net"))
        arena.play(arena.rows, np.full(PLAYOUTS, move))
        driver.play_on((np.random.default_rng(seed).integers(2**62) + arena.rows).take)
        means.append(arena.rewards[:, seat].mean())
    return 100 * float(means[0] - means[1])


def one_game(name: str, seed: int, number: int) -> tuple[str, float, int, int]:
    """The rival, the summed advantages, the decisions, and how many of them the hint changed."""
    rng = np.random.default_rng([seed, number])
    game, seat = Game(seed=int(rng.integers(2**62))), number % 2
    net, rival, gains, decisions = load_agent("net"), load_agent(name, number), [], 0
    while not game.over:
        view = game.view(game.to_move)
        if view.seat != seat:
            game.step(rival.act(view))
            continue
        hint, usual, decisions = top_hint(view), net.act(view), decisions + 1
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
