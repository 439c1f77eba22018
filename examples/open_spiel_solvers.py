"""OpenSpiel's own algorithms: CFR+ on the tiny pack, and IS-MCTS on the full one."""

import argparse

import numpy as np
import pyspiel
from open_spiel.python.algorithms import cfr, ismcts, mcts

import thirtyone.env.open_spiel  # noqa: F401 (registers the game)
from thirtyone.agents import from_open_spiel
from thirtyone.evaluation import evaluate, exploitability


def solve_tiny(iterations: int) -> None:
    solver = cfr.CFRPlusSolver(pyspiel.load_game("python_thirtyone", {"rules": "tiny"}))
    for done in range(1, iterations + 1):
        solver.evaluate_and_update_policy()
        if done.bit_count() == 1 or done == iterations:
            found = exploitability(from_open_spiel(solver.average_policy()), rules="tiny")
            print(f"CFR+, iteration {done}: exploitability {found:.4f}", flush=True)


def search_the_full_game(simulations: int, games: int) -> None:
    game, rng = pyspiel.load_game("python_thirtyone"), np.random.RandomState(0)
    rollouts = mcts.RandomRolloutEvaluator(random_state=rng)
    bot = ismcts.ISMCTSBot(game, rollouts, 2.0, simulations, random_state=rng)
    print(evaluate(from_open_spiel(bot, "IS-MCTS"), "random", games=games).summary)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=8)
    parser.add_argument("--simulations", type=int, default=100)
    parser.add_argument("--games", type=int, default=100)
    arguments = parser.parse_args()
    solve_tiny(arguments.iterations)
    search_the_full_game(arguments.simulations, arguments.games)
