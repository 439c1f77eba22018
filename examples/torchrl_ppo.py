"""Self-play PPO in TorchRL, at a table of three. Needs torchrl.

One network plays every seat. A player who goes out is skipped until the game ends.
"""

import argparse

import numpy as np
import torch
from tensordict import TensorDictBase
from tensordict.nn import TensorDictModule
from torchrl.envs import ExplorationType, PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value.functional import generalized_advantage_estimate

from thirtyone.agents import from_policy
from thirtyone.env import KNOCK, aec_env
from thirtyone.evaluation import evaluate

SEEN = "observation", "observation"
torch.manual_seed(0)
table = aec_env(num_players=3, encoding="compact", reward="lives")
groups = {"players": table.possible_agents}
env = PettingZooWrapper(table, use_mask=True, categorical_actions=True, group_map=groups, seed=0)
policy, value = (
    MLP(table.encoding.layout.size, n, num_cells=[128], activation_class=torch.nn.ReLU)
    for n in (8, 1)
)
policy[-1].bias.data[KNOCK] = -2  # Otherwise the first hands all end at once.
actor = ProbabilisticActor(
    TensorDictModule(policy, [SEEN], ["logits"]),
    in_keys={"logits": "logits", "mask": "action_mask"},
    distribution_class=MaskedCategorical,
    default_interaction_type=ExplorationType.RANDOM,
    return_log_prob=True,
)
critic = ValueOperator(value, in_keys=[SEEN])


def act(step: TensorDictBase) -> TensorDictBase:
    actor(step["players"])
    return step


@torch.no_grad()
def play_game() -> TensorDictBase:
    """Every decision of one game, with advantages taken along each seat's own decisions."""
    game, seats = env.rollout(10_000, act), []
    lost = game["next", "players", "reward"]
    rewards = lost - lost.mean(dim=1, keepdim=True)  # The others' losses are our gain.
    for seat in range(3):
        moved = game["players", "mask"][:, seat]
        if moved.any():
            own = critic(game["players"][:, seat][moved])
            values = own["state_value"]
            # A reward belongs to the seat's latest decision, even if it came on another's move.
            latest = (moved.cumsum(0) - 1).clamp(min=0)
            alive = lost[:, seat].cumsum(0) - lost[:, seat] > -table.game.rules.lives
            paid = torch.zeros_like(values).index_add(0, latest, rewards[:, seat] * alive)
            # Each hand is an episode of its own, which spares us the luck of the later ones.
            own["advantage"], own["value_target"] = generalized_advantage_estimate(
                1.0, 0.7, values, values.roll(-1, 0), paid, paid != 0
            )
            seats.append(own)
    return torch.cat(seats)


def choose(observation: np.ndarray, mask: np.ndarray) -> int:
    logits = policy(torch.from_numpy(observation)).detach().numpy()
    return int(np.where(mask, logits, -np.inf).argmax())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=40_000)
    parser.add_argument("--games", type=int, default=1500)
    arguments = parser.parse_args()
    loss = ClipPPOLoss(actor, critic, entropy_coeff=0.01, normalize_advantage=True)
    optimiser, steps = torch.optim.Adam(loss.parameters(), 2e-3), 0
    while steps < arguments.steps:
        batch = torch.cat([play_game() for _ in range(12)])
        steps += len(batch)
        for _ in range(4):
            for part in torch.randperm(len(batch)).tensor_split(4):
                losses = loss(batch[part])
                optimiser.zero_grad()
                (
                    losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]
                ).backward()
                optimiser.step()
    print(evaluate(from_policy(choose), "easy", players=3, games=arguments.games).summary)
