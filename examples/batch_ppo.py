"""Self-play PPO on `BatchEnv`, from top to bottom: a start for an algorithm of your own.

One network plays both seats. An episode is one hand, and pays the change in winning chance.
"""

import argparse

import numpy as np
import torch
from torch import nn

from thirtyone.agents import from_logits
from thirtyone.env import KNOCK, BatchEnv
from thirtyone.evaluation import evaluate

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=5_000_000, help="decisions to learn from")
parser.add_argument("--games", type=int, default=10_000, help="games to measure on")
parser.add_argument("--seed", type=int, default=0)
arguments = parser.parse_args()

GAMES, STEPS, MINIBATCHES = 256, 64, 8
LEARNING_RATE, GAE_LAMBDA, CLIP, ENTROPY, VALUE_WEIGHT = 2e-3, 0.7, 0.2, 0.03, 0.5

torch.manual_seed(arguments.seed)
batch = BatchEnv(
    GAMES,
    encoding="compact",
    reward="win_chance",
    episode="hand",
    random_lives=True,
    seed=arguments.seed,
)
FEATURES, ACTIONS = batch.encoding.layout.size, batch.encoding.num_actions
model = nn.Sequential(
    nn.Linear(FEATURES, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, ACTIONS + 1)
)
model[-1].bias.data[KNOCK] = -2  # Otherwise the first hands all end at once.
optimiser = torch.optim.Adam(model.parameters())


def policy_and_value(
    observations: torch.Tensor, masks: torch.Tensor
) -> tuple[torch.distributions.Categorical, torch.Tensor]:
    outputs = model(observations)
    logits = outputs[:, :ACTIONS].masked_fill(masks == 0, -1e9)
    return torch.distributions.Categorical(logits=logits, validate_args=False), outputs[:, ACTIONS]


observations = torch.zeros(STEPS, GAMES, FEATURES)
masks = torch.zeros(STEPS, GAMES, ACTIONS)
actions, seats = torch.zeros(2, STEPS, GAMES, dtype=torch.int64)
log_probs, values, advantages = torch.zeros(3, STEPS, GAMES)
rewards, done = torch.zeros(STEPS, GAMES, 2), torch.zeros(STEPS, GAMES, dtype=torch.bool)
games, now = torch.arange(GAMES), batch.reset()

iterations = max(arguments.steps // (GAMES * STEPS), 1)
for iteration in range(iterations):
    left = 1 - iteration / iterations
    optimiser.param_groups[0]["lr"] = LEARNING_RATE * left

    # Play. The batch reuses its arrays, so each is copied.
    with torch.no_grad():
        for step in range(STEPS):
            observations[step] = torch.from_numpy(now.observation)
            masks[step] = torch.from_numpy(now.action_mask)
            seats[step] = torch.from_numpy(now.seat)
            policy, values[step] = policy_and_value(observations[step], masks[step])
            actions[step] = policy.sample()
            log_probs[step] = policy.log_prob(actions[step])
            now = batch.step(actions[step].numpy())
            rewards[step], done[step] = 4 * torch.from_numpy(now.reward), torch.from_numpy(now.done)
        last = policy_and_value(
            torch.from_numpy(now.observation), torch.from_numpy(now.action_mask)
        )[1]

    # GAE along each seat's own decisions. `ahead` is each seat's λ-return from its next one on.
    ahead = torch.empty(GAMES, 2)
    ahead[games, now.seat], ahead[games, 1 - now.seat] = last, -last  # The game is zero-sum.
    for step in reversed(range(STEPS)):
        ahead = torch.where(done[step, :, None], rewards[step], ahead)
        advantages[step] = ahead[games, seats[step]] - values[step]
        ahead[games, seats[step]] = values[step] + GAE_LAMBDA * advantages[step]
    returns = advantages + values

    # Update.
    columns = observations, masks, actions, log_probs, advantages / advantages.std(), returns
    for part in torch.randperm(STEPS * GAMES).chunk(MINIBATCHES):
        seen, mask, action, old, advantage, target = (each.flatten(0, 1)[part] for each in columns)
        policy, value = policy_and_value(seen, mask)
        ratio = (policy.log_prob(action) - old).exp()
        surrogate = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
        loss = VALUE_WEIGHT * (value - target) ** 2 - surrogate - ENTROPY * left * policy.entropy()
        optimiser.zero_grad()
        loss.mean().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 0.5)
        optimiser.step()
    if iteration % 20 == 0:
        decisions = (iteration + 1) * GAMES * STEPS
        print(f"{decisions:,} decisions, entropy {policy.entropy().mean():.2f}", flush=True)


def logits(seen: np.ndarray) -> torch.Tensor:
    return model(torch.from_numpy(seen))[:, :ACTIONS]


agent = from_logits(logits, "compact", name="ppo")
print(evaluate(agent, "medium", games=arguments.games, seed=1).summary)
