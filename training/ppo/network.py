"""The network in torch: a policy, with extra outputs and a critic that only training uses."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import nn

from ...agents import Policy
from ...env import KNOCK, get_encoding
from ...env.core.state import MAX_PLAYERS
from ..config import DEFAULT_CRITIC
from .privileged import CONTROLS, HAND_FACTS
from .privileged import SIZE as PRIVILEGED_SIZE

ENCODING = get_encoding("compact")
_HEADS = {"policy": ENCODING.num_actions, "value": 1, "hands": HAND_FACTS}
_CRITIC_OUTPUTS = MAX_PLAYERS * (1 + CONTROLS)


class Outputs(NamedTuple):
    logits: torch.Tensor
    hands: torch.Tensor
    """A guess at the other hands. Like the logits, it comes from the observation alone."""
    values: torch.Tensor
    """By place: the mover, then the others in order of play."""
    coefficients: torch.Tensor
    """By place: what each control variate adds to the value."""


class Network(nn.Module):
    def __init__(
        self, hidden: Sequence[int], seed: int = 0, critic: Sequence[int] = DEFAULT_CRITIC
    ) -> None:
        """With no `critic` layers, the value comes from the observation alone."""
        super().__init__()
        generator = torch.Generator().manual_seed(seed)
        self.precision = torch.float32
        """Of the hidden layers' arithmetic. The weights and the outputs stay float32."""
        self.layers = self._stack(
            "", [ENCODING.layout.size, *hidden, sum(_HEADS.values())], generator
        )
        widths = [hidden[-1] + PRIVILEGED_SIZE, *critic, _CRITIC_OUTPUTS] if critic else []
        self.critic = self._stack("critic", widths, generator)
        with torch.no_grad():
            head = self.layers[-1]
            head.weight[: ENCODING.num_actions] *= 0.01
            head.weight[ENCODING.num_actions :] *= 0.1
            head.bias[KNOCK] = -2  # Otherwise the first hands all end at once.
            if critic:
                self.critic[-1].weight *= 0.01

    def _stack(self, name: str, widths: list[int], generator: torch.Generator) -> list[nn.Linear]:
        layers = []
        for index, (inputs, outputs) in enumerate(itertools.pairwise(widths)):
            layer = cast(nn.Linear, nn.utils.skip_init(nn.Linear, inputs, outputs))
            nn.init.orthogonal_(layer.weight, math.sqrt(2), generator)
            nn.init.zeros_(layer.bias)
            self.add_module(f"{name}{index}", layer)
            layers.append(layer)
        return layers

    def forward(self, observations: torch.Tensor, privileged: torch.Tensor) -> Outputs:
        trunk = self._last_hidden(self.layers, observations)
        logits, values, hands = self.layers[-1](trunk).split(list(_HEADS.values()), dim=1)
        values = nn.functional.pad(values, (0, MAX_PLAYERS - 1))
        if not self.critic:
            return Outputs(logits, hands, values, values.new_zeros(*values.shape, CONTROLS))
        outputs = self.critic[-1](
            self._last_hidden(self.critic, torch.cat([trunk, privileged], dim=1))
        )
        privileged_values, coefficients = outputs.tensor_split([MAX_PLAYERS], dim=1)
        return Outputs(
            logits, hands, values + privileged_values, coefficients.unflatten(1, (-1, CONTROLS))
        )

    def _last_hidden(self, layers: list[nn.Linear], inputs: torch.Tensor) -> torch.Tensor:
        values = inputs.to(self.precision)
        for layer in layers[:-1]:
            weight, bias = layer.weight.to(self.precision), layer.bias.to(self.precision)
            values = nn.functional.linear(values, weight, bias).relu_()
        return values.float()

    def stored(self) -> dict[str, torch.Tensor]:
        """The weights themselves, not copies, under their names in a policy file."""
        named = {}
        for part in ("weight", "bias"):
            *trunk, head = (getattr(layer, part).detach() for layer in self.layers)
            acting, value, hands = head.split(list(_HEADS.values()))
            named |= {f"policy.{n}.{part}": each for n, each in enumerate([*trunk, acting])}
            named |= {f"value.{part}": value, f"hands.{part}": hands}
            for n, layer in enumerate(self.critic):
                named[f"critic.{n}.{part}"] = getattr(layer, part).detach()
        return named

    def policy(self, temperature: float, critic: bool = True) -> Policy:
        kept = {k: each for k, each in self.stored().items() if critic or "critic" not in k}
        return Policy(ENCODING, to_arrays(kept), temperature)

    @classmethod
    def from_policy(
        cls, policy: Policy, seed: int = 0, critic: Sequence[int] = DEFAULT_CRITIC
    ) -> "Network":
        """A policy that lacks the extra outputs gets new ones."""
        own = critic_widths(policy)
        network = cls(hidden_widths(policy), seed, critic and (own or critic))
        kept = {
            name: each
            for name, each in network.stored().items()
            if name in policy.tensors and (own or not name.startswith("critic."))
        }
        load_arrays(kept, policy.tensors)
        return network


def hidden_widths(policy: Policy) -> tuple[int, ...]:
    if policy.encoding is not ENCODING:
        raise ValueError(f"only compact policies can be trained, not {policy.encoding.name}")
    return policy.widths[:-1]


def critic_widths(policy: Policy) -> tuple[int, ...]:
    """Empty if the policy has no critic for this privileged state."""
    widths = []
    while (bias := policy.tensors.get(f"critic.{len(widths)}.bias")) is not None:
        widths.append(bias.size)
    return tuple(widths[:-1]) if widths[-1:] == [_CRITIC_OUTPUTS] else ()


def to_arrays(tensors: dict[str, torch.Tensor]) -> dict[str, np.ndarray]:
    return {name: each.cpu().numpy().copy() for name, each in tensors.items()}


def load_arrays(tensors: dict[str, torch.Tensor], arrays: dict[str, np.ndarray]) -> None:
    for name, each in tensors.items():
        if name not in arrays or arrays[name].shape != each.shape:
            raise ValueError(f"the tensor {name!r} is missing or has the wrong shape")
        each.copy_(torch.tensor(arrays[name]))
