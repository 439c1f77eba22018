"""PPO's update, over all of a decision's moves, on an importance-weighted sample of a rollout."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from ..config import Config
from .network import Network
from .privileged import HAND_FACTS
from .rollout import Rollout

_EVEN_PART = 0.3  # Of the sample, so that no decision's weight can grow large.


class Decisions(NamedTuple):
    observations: torch.Tensor
    masks: torch.Tensor
    log_chances: torch.Tensor
    pulls: torch.Tensor
    """Each move's advantage, times its chance."""
    results: torch.Tensor
    secrets: torch.Tensor
    surprises: torch.Tensor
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


def sample(chances: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Exactly `size` indices, shuffled, each as often on average as its share of `chances`."""
    edges = np.cumsum(chances, dtype=np.float64)
    return rng.permutation(edges.searchsorted((np.arange(size) + rng.random()) * edges[-1] / size))


def minibatches(
    rollout: Rollout, config: Config, rng: np.random.Generator, device: torch.device
) -> Iterator[Decisions]:
    def flat(values: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(values[: rollout.steps]).flatten(0, 1).to(device)

    masks, gains, results = map(flat, (rollout.masks, rollout.gains, rollout.results))
    actions = flat(rollout.actions)[:, None]
    log_chances = _log_chances(flat(rollout.logits), masks)
    odds = log_chances.exp()
    # The critic prices every move, and its error on the one played keeps the whole unbiased.
    errors = (results - flat(rollout.values) - flat(rollout.luck))[:, :1]
    usable, errors = ~errors[:, 0].isnan(), errors.nan_to_num()
    scale = (gains.gather(1, actions) + errors).square().mean().sqrt() + 1e-8
    pulls = (odds * gains).scatter_add(1, actions, errors) / scale
    # The size of a decision's gradient.
    interest = (pulls - odds * pulls.sum(dim=1, keepdim=True)).abs().sum(dim=1)
    chances = keep_chances(interest.nan_to_num().cpu().numpy(), config.update_share)
    size = math.ceil(config.update_share * len(chances) / config.minibatches)
    weights = usable * torch.from_numpy(chances.mean() / (size * chances)).to(device)
    everything = Decisions(
        observations=flat(rollout.observations),
        masks=masks,
        log_chances=log_chances.contiguous(),
        pulls=pulls.contiguous(),
        results=results,
        secrets=flat(rollout.secrets),
        surprises=flat(rollout.surprises),
        weights=weights,
    )
    for _ in range(config.epochs):
        kept = torch.from_numpy(sample(chances, size * config.minibatches, rng)).to(device)
        for part in kept.split(size):
            yield Decisions(*(each.index_select(0, part) for each in everything))


def losses(
    network: Network, batch: Decisions, config: Config, entropy_bonus: torch.Tensor
) -> dict[str, torch.Tensor]:
    """The figures to log. `loss/total` is the one to minimise."""
    logits, hands, values, worths = network(batch.observations, batch.secrets)
    log_chances = _log_chances(logits, batch.masks)
    change = (log_chances - batch.log_chances) * batch.masks
    ratio = change.exp()
    clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
    policy = -torch.minimum(ratio * batch.pulls, clipped * batch.pulls).sum(dim=1) @ batch.weights
    entropy = -(log_chances.exp() * log_chances).sum(dim=1) @ batch.weights
    expected = values + (worths * batch.surprises[:, None]).sum(dim=2)
    misses = ((expected - batch.results.nan_to_num()) * ~batch.results.isnan()).square()
    value, others = misses[:, 0] @ batch.weights, misses[:, 1:].sum(dim=1) @ batch.weights
    guess = (hands - batch.secrets[:, :HAND_FACTS]).square().mean(dim=1) @ batch.weights
    # Unlike entropy, this pushes back however rare a move is, so odd play is never forgotten.
    barrier = -(log_chances * batch.masks).sum(dim=1) @ batch.weights
    total = policy - entropy_bonus * entropy + config.barrier * barrier
    total = total + config.value_weight * (value + others / 3) + config.hands_weight * guess
    return {
        "loss/total": total,
        "loss/policy": policy,
        "loss/value": value,
        "loss/others": others,
        "loss/hands": guess,
        "policy/entropy": entropy,
        "policy/kl": -(batch.log_chances.exp() * change.detach()).sum(dim=1) @ batch.weights,
    }
