"""PPO's update, on an importance-weighted sample of a rollout."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from ..env import DRAW
from .config import Config
from .network import Network
from .referee import HAND_FACTS
from .rollout import Rollout

_EVEN_PART = 0.3  # Of the sample, so that no decision's weight can grow large.


class Decisions(NamedTuple):
    observations: torch.Tensor
    masks: torch.Tensor
    actions: torch.Tensor
    log_chances: torch.Tensor
    advantages: torch.Tensor
    returns: torch.Tensor
    secrets: torch.Tensor
    surprises: torch.Tensor
    jumps: torch.Tensor
    """The change in value that a drawn card brought."""
    weights: torch.Tensor
    """They sum to about 1 in each minibatch."""


def _log_chances(logits: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
    # Transposed, because a softmax along a short last axis is several times slower.
    return functional.log_softmax(logits.masked_fill(masks == 0, -1e9).T.contiguous(), dim=0).T


def keep_chances(interest: np.ndarray, share: float) -> np.ndarray:
    """Chances that average `share`, and grow with `interest` until they reach 1."""
    if share == 1:
        return np.ones_like(interest)
    wanted = (1 - _EVEN_PART) * interest / (interest.mean() + 1e-12) + _EVEN_PART
    scale = share
    for _ in range(4):
        scale *= share / np.minimum(scale * wanted, 1).mean()
    return np.minimum(scale * wanted, 1)


def minibatches(
    rollout: Rollout, config: Config, rng: np.random.Generator, device: torch.device
) -> Iterator[Decisions]:
    def flat(values: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(values[: rollout.steps]).flatten(0, 1)

    masks, actions, advantages = map(flat, (rollout.masks, rollout.actions, rollout.advantages))
    usable = ~advantages.isnan()
    advantages = advantages.nan_to_num()
    returns = advantages + flat(rollout.values)
    advantages = advantages / (advantages.square().mean().sqrt() + 1e-8)
    log_chances = _log_chances(flat(rollout.logits), masks).gather(1, actions[:, None])[:, 0]
    # A decision's gradient is large when its result surprised and its action was in doubt.
    interest = advantages.abs() * (1 - log_chances.exp())
    chances = keep_chances(interest.numpy(), config.update_share)
    weights = usable * config.minibatches / (torch.from_numpy(chances) * len(chances))
    values = rollout.values[: rollout.steps]
    everything = Decisions(
        observations=flat(rollout.observations),
        masks=masks,
        actions=actions,
        log_chances=log_chances,
        advantages=advantages,
        returns=returns,
        secrets=flat(rollout.secrets),
        surprises=flat(rollout.surprises),
        jumps=flat(np.diff(values, axis=0, append=values[-1:])) * (actions == DRAW),
        weights=weights,
    )
    for _ in range(config.epochs):
        kept = rng.permutation(np.flatnonzero(rng.random(len(chances)) < chances))
        for part in torch.from_numpy(kept).tensor_split(config.minibatches):
            yield Decisions(*(each.index_select(0, part).to(device) for each in everything))


def losses(
    network: Network, batch: Decisions, config: Config, entropy_bonus: float
) -> dict[str, torch.Tensor]:
    """The figures to log. `loss/total` is the one to minimise."""
    logits, hands, values, worths = network(batch.observations, batch.secrets)
    log_chances = _log_chances(logits, batch.masks)
    change = log_chances.gather(1, batch.actions[:, None])[:, 0] - batch.log_chances
    ratio = change.exp()
    clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
    policy = -torch.minimum(ratio * batch.advantages, clipped * batch.advantages) @ batch.weights
    entropy = -(log_chances.exp() * log_chances).sum(dim=1) @ batch.weights
    value = (values - batch.returns).square() @ batch.weights
    guess = (hands - batch.secrets[:, :HAND_FACTS]).square().mean(dim=1) @ batch.weights
    luck = ((worths * batch.surprises).sum(dim=1) - batch.jumps).square() @ batch.weights
    # Unlike entropy, this pushes back however rare a move is, so odd play is never forgotten.
    barrier = -(log_chances * batch.masks).sum(dim=1) @ batch.weights
    total = policy - entropy_bonus * entropy + config.barrier * barrier
    return {
        "loss/total": total + config.value_weight * (value + luck) + config.hands_weight * guess,
        "loss/policy": policy,
        "loss/value": value,
        "loss/luck": luck,
        "loss/hands": guess,
        "policy/entropy": entropy,
        "policy/kl": (ratio - 1 - change).detach() @ batch.weights,
    }
