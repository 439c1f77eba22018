"""PPO's loss, over all of a decision's moves, on an importance sample of a rollout.

`docs/trainer.md` gives the equations, with these names.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from ...env.support.resampling import systematic_sample
from ..config import Config
from .network import Outputs
from .rollout import Rollout

ILLEGAL = -1e9  # As a logit. Unlike -inf, it gives 0 when multiplied by a chance of 0.
_UNIFORM_SHARE = 0.3  # Of the sample, so that no importance weight can grow large.


class Minibatch(NamedTuple):
    masks: torch.Tensor
    log_probs: torch.Tensor
    pg_weights: torch.Tensor
    """The policy-gradient weights: each move's advantage, times its probability."""
    returns: torch.Tensor
    controls: torch.Tensor
    importance: torch.Tensor
    """The importance weights. They sum to about 1."""
    actions: torch.Tensor


def masked_log_probs(logits: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
    # Transposed, because a softmax along a short last axis is several times slower.
    return functional.log_softmax(logits.masked_fill(masks == 0, ILLEGAL).T.contiguous(), dim=0).T


def inclusion_probs(priorities: np.ndarray, share: float) -> np.ndarray:
    """Probabilities that average `share`, and grow with `priorities` until they reach 1."""
    if share == 1:
        return np.ones_like(priorities)
    wanted = (1 - _UNIFORM_SHARE) * priorities / (priorities.mean() + 1e-12) + _UNIFORM_SHARE
    scale = share
    for _ in range(4):
        scale *= share / np.minimum(scale * wanted, 1).mean()
    return np.minimum(scale * wanted, 1)


def minibatches(
    rollout: Rollout, config: Config, rng: np.random.Generator, device: torch.device
) -> Iterator[list[torch.Tensor]]:
    """Each holds a `Minibatch`'s fields, and then the network's inputs."""

    def flat(values: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(values[: rollout.steps]).flatten(0, 1).to(device)

    masks, advantages, returns = map(flat, (rollout.masks, rollout.advantages, rollout.returns))
    actions = flat(rollout.actions)[:, None]
    log_probs = masked_log_probs(flat(rollout.logits), masks)
    probs = log_probs.exp()
    # The critic values every move, and its residual on the one played corrects its bias.
    residuals = (returns - flat(rollout.values) - flat(rollout.control_terms))[:, :1]
    usable, residuals = ~residuals[:, 0].isnan(), residuals.nan_to_num()
    scale = (advantages.gather(1, actions) + residuals).square().mean().sqrt() + 1e-8
    pg_weights = (probs * advantages).scatter_add(1, actions, residuals) / scale
    # The size of a decision's gradient with respect to its logits.
    priorities = (pg_weights - probs * pg_weights.sum(dim=1, keepdim=True)).abs().sum(dim=1)
    included = inclusion_probs(priorities.nan_to_num().cpu().numpy(), config.update_share)
    size = math.ceil(config.update_share * len(included) / config.minibatches)
    everything = Minibatch(
        masks=masks,
        log_probs=log_probs.contiguous(),
        pg_weights=pg_weights.contiguous(),
        returns=returns,
        controls=flat(rollout.controls),
        importance=usable * torch.from_numpy(included.mean() / (size * included)).to(device),
        actions=actions,
    )
    columns = *everything, *map(flat, rollout.inputs)
    for _ in range(config.epochs):
        sample = rng.permutation(systematic_sample(included, size * config.minibatches, rng))
        for part in torch.from_numpy(sample).to(device).split(size):
            yield [each.index_select(0, part) for each in columns]


def losses(
    outputs: Outputs,
    log_probs: torch.Tensor,
    privileged: torch.Tensor,
    batch: Minibatch,
    config: Config,
    entropy_bonus: torch.Tensor,
) -> dict[str, torch.Tensor]:
    """The recipe's terms, of which `total` is the one to minimise; and `kl`, to log."""
    _, hands, values, coefficients, _ = outputs
    pg_weights, importance = batch.pg_weights, batch.importance
    log_ratio = (log_probs - batch.log_probs) * batch.masks
    ratio = log_ratio.exp()
    clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
    policy = -torch.minimum(ratio * pg_weights, clipped * pg_weights).sum(dim=1) @ importance
    entropy = -(log_probs.exp() * log_probs).sum(dim=1) @ importance
    predicted = values + (coefficients * batch.controls[:, None]).sum(dim=2)
    errors = ((predicted - batch.returns.nan_to_num()) * ~batch.returns.isnan()).square()
    value, others = errors[:, 0] @ importance, errors[:, 1:].sum(dim=1) @ importance
    auxiliary = torch.zeros_like(value)
    if hands is not None:
        auxiliary = (hands - privileged[:, : hands.shape[1]]).square().mean(dim=1) @ importance
    # Unlike entropy, this pushes back however rare a move is, so odd play is never forgotten.
    barrier = -(log_probs * batch.masks).sum(dim=1) @ importance
    total = policy - entropy_bonus * entropy + config.barrier * barrier
    total = total + config.value_weight * (value + others / (values.shape[1] - 1))
    total = total + config.hands_weight * auxiliary
    return {
        "total": total,
        "policy": policy,
        "entropy": entropy,
        "barrier": barrier,
        "value": value,
        "others": others,
        "auxiliary": auxiliary,
        "kl": -(batch.log_probs.exp() * log_ratio).sum(dim=1) @ importance,
    }
