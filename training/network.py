"""The network in torch: a policy, with extra outputs that only training uses."""

import itertools
import math
from collections.abc import Sequence
from typing import cast

import numpy as np
import torch
from torch import nn

from ..agents import Policy
from ..env import KNOCK, get_encoding
from .targets import HAND_FACTS

ENCODING = get_encoding("compact")
_HEADS = {"policy": ENCODING.num_actions, "value": 1, "hands": HAND_FACTS}


class Network(nn.Module):
    def __init__(self, hidden: Sequence[int], seed: int = 0) -> None:
        super().__init__()
        generator = torch.Generator().manual_seed(seed)
        widths = [ENCODING.layout.size, *hidden, sum(_HEADS.values())]
        self.precision = torch.float32
        """Of the hidden layers' arithmetic. The weights and the outputs stay float32."""
        self.layers: list[nn.Linear] = []
        for inputs, outputs in itertools.pairwise(widths):
            layer = cast(nn.Linear, nn.utils.skip_init(nn.Linear, inputs, outputs))
            nn.init.orthogonal_(layer.weight, math.sqrt(2), generator)
            nn.init.zeros_(layer.bias)
            self.add_module(str(len(self.layers)), layer)
            self.layers.append(layer)
        with torch.no_grad():
            head = self.layers[-1]
            head.weight[: ENCODING.num_actions] *= 0.01
            head.weight[ENCODING.num_actions :] *= 0.1
            head.bias[KNOCK] = -2  # Otherwise the first hands all end at once.

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """Logits, the value, and a guess at the other hands."""
        values = observations.to(self.precision)
        for layer in self.layers[:-1]:
            weight, bias = layer.weight.to(self.precision), layer.bias.to(self.precision)
            values = nn.functional.linear(values, weight, bias).relu_()
        logits, value, hands = self.layers[-1](values.float()).split(list(_HEADS.values()), dim=1)
        return logits, value.squeeze(1), hands

    def stored(self) -> dict[str, torch.Tensor]:
        """The weights themselves, not copies, under their names in a policy file."""
        named = {}
        for part in ("weight", "bias"):
            *trunk, head = (getattr(layer, part).detach() for layer in self.layers)
            acting, value, hands = head.split(list(_HEADS.values()))
            named |= {f"policy.{n}.{part}": each for n, each in enumerate([*trunk, acting])}
            named |= {f"value.{part}": value, f"hands.{part}": hands}
        return named

    def policy(self, temperature: float) -> Policy:
        return Policy(ENCODING, to_arrays(self.stored()), temperature)

    @classmethod
    def from_policy(cls, policy: Policy, seed: int = 0) -> "Network":
        """A policy that lacks the extra outputs gets new ones."""
        network = cls(hidden_widths(policy), seed)
        stored = network.stored()
        load_arrays({name: stored[name] for name in stored.keys() & policy.tensors}, policy.tensors)
        return network


def hidden_widths(policy: Policy) -> tuple[int, ...]:
    if policy.encoding is not ENCODING:
        raise ValueError(f"only compact policies can be trained, not {policy.encoding.name}")
    return policy.widths[:-1]


def to_arrays(tensors: dict[str, torch.Tensor]) -> dict[str, np.ndarray]:
    return {name: each.cpu().numpy().copy() for name, each in tensors.items()}


def load_arrays(tensors: dict[str, torch.Tensor], arrays: dict[str, np.ndarray]) -> None:
    for name, each in tensors.items():
        if name not in arrays or arrays[name].shape != each.shape:
            raise ValueError(f"the tensor {name!r} is missing or has the wrong shape")
        each.copy_(torch.tensor(arrays[name]))
