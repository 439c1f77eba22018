"""Magnetic mirror descent (Sokota et al., arXiv 2206.05825), as a loss for the trainer.

    thirtyone train --loss examples.mmd:MMD --set entropy=0 --set final_entropy=0 --set barrier=0

Each update follows the policy gradient, stays near the policy that played the games, and is pulled
towards a magnet. The magnet is a copy of the first network, which plays almost at random. With
`follow` above 0 it trails the policy, so that the pull ends at an equilibrium and not beside one.
"""

import copy
from typing import Any

import torch


def divergence(step: Any, other_log_probs: torch.Tensor) -> torch.Tensor:
    """KL(policy ‖ other), summed over the minibatch."""
    gaps = (step.log_probs - other_log_probs) * step.masks
    return (step.log_probs.exp() * gaps).sum(1) @ step.weights


class MMD(torch.nn.Module):
    def __init__(self, pull: float = 0.1, stay: float = 0.1, follow: float = 0.001) -> None:
        super().__init__()
        self.pull, self.stay, self.follow = pull, stay, follow
        self.magnet = None

    def forward(self, step: Any) -> dict[str, torch.Tensor]:
        if self.magnet is None:  # As a submodule, it is saved in the checkpoint.
            self.magnet = copy.deepcopy(step.network).requires_grad_(False).eval()
        with torch.no_grad():
            weights = step.network.state_dict()
            for name, slow in self.magnet.state_dict().items():
                if slow.is_floating_point():
                    slow.lerp_(weights[name], self.follow)
            logits = self.magnet(step.observations)[0]
            magnet_log_probs = logits.masked_fill(~step.masks, -1e9).log_softmax(1)
        to_magnet = divergence(step, magnet_log_probs)
        to_old = divergence(step, step.old_log_probs)
        total = step.terms["total"] + self.pull * to_magnet + self.stay * to_old
        return {"total": total, "to_magnet": to_magnet, "to_old": to_old}
