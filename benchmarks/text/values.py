"""How fast `thirtyone dataset` makes positions on one core, and how noisy their values are."""

import argparse
import time

import numpy as np

from thirtyone.agents.search.coach import try_moves
from thirtyone.agents.text import dataset
from thirtyone.env import Game, Rules
from thirtyone.env.support.cores import one_thread_each

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--positions", type=int, default=200)
parser.add_argument("--players", type=int, default=2)
options = parser.parse_args()

dataset.positions_of(0, options.players, Rules(), 0)  # It may have to compile.
began = time.process_time()
made = sum(len(dataset.positions_of(n, options.players, Rules(), 1)) for n in range(20))
print(f"{made / (time.process_time() - began):.1f} positions a CPU second")

rng, rows = np.random.default_rng(2), []
with one_thread_each():
    for seed in range(options.positions):
        view = dataset.varied_positions(Game(options.players, seed=seed), rng)[0]
        first, second = (np.array(dataset.move_values(view, rng.integers(2**62))) for _ in "12")
        *_, closer = try_moves(view, view.legal_actions, 4 * dataset.DEALS, seed)
        judged, change = closer.outcomes.win_chance.mean(axis=1), first - second
        # Two estimates differ by twice the variance of one, as a gap has twice a centred value's.
        noise = np.mean(change**2) / 2, change.var(ddof=1)
        given_up = judged.max() - judged
        rows.append(
            [*noise, first.argmax() == second.argmax(), given_up[first.argmax()], given_up.mean()]
        )
value, gap, same, best, random = np.mean(rows, axis=0)
margins = 1.96 * np.std(rows, axis=0) / len(rows) ** 0.5
print(f"Standard error of a value {value**0.5:.4f}, and of the gap between two {gap**0.5:.4f}")
print(f"A second estimate has the same best move in {same:.0%} ± {margins[2]:.0%}")
print("Judged on four times the deals, against all of the coach's rivals:")
print(f"the best move gives up {best:.4f} ± {margins[3]:.4f}", end=", ")
print(f"and a random one {random:.4f} ± {margins[4]:.4f}")
