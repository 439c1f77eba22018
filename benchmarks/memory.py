"""Can a network use earlier hands? One is trained with them and one without, against a habit.

Run it in this folder. Each of the two runs takes about ten minutes on one core.
"""

import argparse
import runpy
from pathlib import Path

import numpy as np
import torch

from thirtyone.env import KNOCK, TAKE, THROW, View, score
from thirtyone.env.encodings.history import EVENT
from thirtyone.evaluation import evaluate
from thirtyone.training import Config, train

Reader = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "sequence_model.py"))["Reader"]
HABITS = 12, 29


class Habit:
    """It plays its cards sensibly, and knocks from a score that is drawn afresh for each game."""

    def reset(self, seed: int) -> None:
        self.knocks_at = HABITS[seed % 2]

    def act(self, view: View) -> int:
        hand, legal = view.hand, view.legal_actions
        if len(hand) == 4:
            return max(legal, key=lambda throw: score(set(hand) - {throw - THROW}))
        now = score(hand)
        if KNOCK in legal and now >= self.knocks_at:
            return KNOCK
        return (
            TAKE
            if score([*hand, view.pile[-1]]) > now + 2
            else next(a for a in legal if a not in (TAKE, KNOCK))
        )


class Forgetful(Reader):
    """The same network, with every event of an earlier hand blanked."""

    def remembered(self, events: torch.Tensor) -> torch.Tensor:
        return super().remembered(events * EVENT.split(events)["this_hand"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int, default=3_000_000)
    parser.add_argument("--games", type=int, default=20_000)
    arguments = parser.parse_args()
    outcomes = []
    for name in ("Reader", "Forgetful"):
        config = Config(
            steps=arguments.steps,
            network=f"memory:{name}",
            encoding="history",
            opponents="memory:Habit",
            players=2,
            rules="county",
            minibatches=32,
            learning_rate=0.0015,
            eval_games=0,
        )
        run = arguments.out / name
        train(config, run, resume=run.exists())
        result = evaluate(run, "memory:Habit", games=arguments.games, seed=2041, workers=1)
        print(result, flush=True)
        outcomes.append(result.outcomes.mean(axis=1))
    gains = 100 * (outcomes[0] - outcomes[1])
    margin = 1.96 * gains.std() / np.sqrt(len(gains))
    print(f"Earlier hands are worth {gains.mean():+.1f} ± {margin:.1f} points, on the same deals")
