"""The network in torch: a policy, with extra outputs and a critic that only training uses."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, cast

import numpy as np
import torch
from torch import nn

from ...agents import Agent, Policy
from ...agents.layers import Layers
from ...env import KNOCK, Encoding, get_encoding
from ..config import DEFAULT_CRITIC
from .privileged import CONTROLS, HAND_FACTS, layout_for

COMPACT = get_encoding("compact")
"""Whatever a network observes, the algorithm works with this encoding's eight actions."""


class Outputs(NamedTuple):
    logits: torch.Tensor
    hands: torch.Tensor | None
    """A guess at the other hands. Like the logits, it comes from the observation alone."""
    values: torch.Tensor
    """By place: the mover, then the others in order of play."""
    coefficients: torch.Tensor
    """By place: what each control variate adds to the value."""
    extras: tuple[Any, ...] = ()
    """Whatever else a user's module returns."""


class Snapshot(Protocol):
    """A dataclass that holds a network's weights at one moment."""

    @property
    def tensors(self) -> dict[str, np.ndarray]: ...
    def agent(self) -> Agent: ...


class ActorCritic(nn.Module):
    """The privileged critic, around an actor that a subclass brings."""

    encoding: Encoding
    critic: list[nn.Linear]
    precision = torch.float32
    """Of the hidden layers' arithmetic. The weights and the outputs stay float32."""
    built_in = True

    @property
    def compact(self) -> Encoding:
        """`compact`, in the form that its own encoding has."""
        return get_encoding(COMPACT, self.encoding.layout.seats)

    def act(self, observations: torch.Tensor) -> tuple[Any, ...]:
        """Logits, values, a guess at the other hands, the critic's features, and any extras."""
        raise NotImplementedError

    def actor_module(self) -> nn.Module:
        """The actor alone, with these very weights: observations in, logits and values out."""
        raise NotImplementedError

    def stored(self) -> dict[str, torch.Tensor]:
        """The weights themselves, not copies, under their names in a file."""
        raise NotImplementedError

    def snapshot(self, tensors: dict[str, np.ndarray], temperature: float) -> Snapshot:
        raise NotImplementedError

    def policy(self, temperature: float, critic: bool = True) -> Any:
        kept = {
            k: each for k, each in self.stored().items() if critic or not k.startswith("critic.")
        }
        return self.snapshot(to_arrays(kept), temperature)

    def forward(
        self,
        observations: torch.Tensor,
        privileged: torch.Tensor,
        compact: torch.Tensor | None = None,
        meanings: torch.Tensor | None = None,
    ) -> Outputs:
        """The last two are the `compact` observation, and the action that each of its own means."""
        logits, values, hands, features, *extras = self.act(observations)
        if meanings is not None:
            logits = logits.gather(1, meanings)
        seats = self.encoding.layout.seats
        values = nn.functional.pad(values, (0, seats - 1))
        if not self.critic:
            coefficients = values.new_zeros(*values.shape, CONTROLS)
            return Outputs(logits, hands, values, coefficients, tuple(extras))
        if features is None:
            features = observations if compact is None else compact
        hidden = _last_hidden(self.critic, torch.cat([features, privileged], 1), self.precision)
        privileged_values, coefficients = self.critic[-1](hidden).tensor_split([seats], dim=1)
        coefficients = coefficients.unflatten(1, (-1, CONTROLS))
        return Outputs(logits, hands, values + privileged_values, coefficients, tuple(extras))

    def _add_critic(self, features: int, hidden: Sequence[int], generator: torch.Generator) -> None:
        """With no `hidden` layers, the value comes from the observation alone."""
        seats = self.encoding.layout.seats
        widths = [features + layout_for(seats).size, *hidden, seats * (1 + CONTROLS)]
        self.critic = self._stack("critic", widths if hidden else [], generator)
        if hidden:
            self.critic[-1].weight.data *= 0.01

    def _stored_critic(self) -> dict[str, torch.Tensor]:
        layers = enumerate(self.critic)
        return {f"critic.{n}.{k}": v for n, each in layers for k, v in each.state_dict().items()}

    def _stack(self, name: str, widths: list[int], generator: torch.Generator) -> list[nn.Linear]:
        layers = []
        for index, (inputs, outputs) in enumerate(itertools.pairwise(widths)):
            layer = cast(nn.Linear, nn.utils.skip_init(nn.Linear, inputs, outputs))
            nn.init.orthogonal_(layer.weight, math.sqrt(2), generator)
            nn.init.zeros_(layer.bias)
            self.add_module(f"{name}{index}", layer)
            layers.append(layer)
        return layers


def _last_hidden(
    layers: list[nn.Linear], inputs: torch.Tensor, precision: torch.dtype
) -> torch.Tensor:
    values = inputs.to(precision)
    for layer in layers[:-1]:
        weight, bias = layer.weight.to(precision), layer.bias.to(precision)
        values = nn.functional.linear(values, weight, bias).relu_()
    return values.float()


class _Actor(nn.Module):
    """The built-in layers, called as a user's module is."""

    def __init__(self, layers: list[nn.Linear], actions: int, precision: torch.dtype) -> None:
        super().__init__()
        self.layers, self.actions, self.precision = nn.ModuleList(layers), actions, precision

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        layers = cast(list[nn.Linear], list(self.layers))
        heads = layers[-1](_last_hidden(layers, observations, self.precision))
        return heads[:, : self.actions], heads[:, self.actions]


class Network(ActorCritic):
    """The built-in actor: linear layers with ReLU between them, as in a policy file."""

    def __init__(
        self,
        hidden: Sequence[int],
        seed: int = 0,
        critic: Sequence[int] = DEFAULT_CRITIC,
        encoding: Encoding = COMPACT,
    ) -> None:
        super().__init__()
        generator, actions = torch.Generator().manual_seed(seed), encoding.num_actions
        self.encoding = encoding
        self._heads = [actions, 1, HAND_FACTS * (encoding.layout.seats - 1)]
        self.layers = self._stack("", [encoding.layout.size, *hidden, sum(self._heads)], generator)
        self._add_critic(hidden[-1], critic, generator)
        with torch.no_grad():
            head = self.layers[-1]
            head.weight[:actions] *= 0.01
            head.weight[actions:] *= 0.1
            head.bias[KNOCK] = -2  # Otherwise the first hands all end at once.

    def act(self, observations: torch.Tensor) -> tuple[torch.Tensor, ...]:
        trunk = _last_hidden(self.layers, observations, self.precision)
        return *self.layers[-1](trunk).split(self._heads, dim=1), trunk

    def actor_module(self) -> nn.Module:
        return _Actor(self.layers, self.encoding.num_actions, self.precision)

    def stored(self) -> dict[str, torch.Tensor]:
        named = self._stored_critic()
        for part in ("weight", "bias"):
            *trunk, head = (getattr(layer, part).detach() for layer in self.layers)
            acting, value, hands = head.split(self._heads)
            named |= {f"policy.{n}.{part}": each for n, each in enumerate([*trunk, acting])}
            named |= {f"value.{part}": value, f"hands.{part}": hands}
        return named

    def snapshot(self, tensors: dict[str, np.ndarray], temperature: float) -> Policy:
        return Policy(self.encoding, tensors, temperature)

    @classmethod
    def from_policy(
        cls, policy: Policy, seed: int = 0, critic: Sequence[int] = DEFAULT_CRITIC
    ) -> "Network":
        """A policy that lacks the extra outputs gets new ones."""
        own = critic_widths(policy)
        network = cls(policy.widths[:-1], seed, critic and (own or critic), policy.encoding)
        kept = {
            name: each
            for name, each in network.stored().items()
            if name in policy.tensors and (own or not name.startswith("critic."))
        }
        load_arrays(kept, policy.tensors)
        return network


class CompiledNetwork:
    """A `Network` with a critic, as it is now, for rollouts on the CPU.

    Unlike torch, it lets other threads run meanwhile, and no row depends on the size of the batch.
    """

    def __init__(self, network: Network) -> None:
        self._trunk, self._head, self._critic = (
            Layers([(each.weight.detach().numpy(), each.bias.detach().numpy()) for each in stack])
            for stack in (network.layers[:-1], network.layers[-1:], network.critic)
        )
        self._actions, self._seats = network.encoding.num_actions, network.encoding.layout.seats

    def __call__(self, seen: np.ndarray, privileged: np.ndarray, *rest: np.ndarray) -> list[Any]:
        """The logits, the values and the coefficients of `ActorCritic.forward`."""
        trunk, seats = np.maximum(self._trunk(seen), 0), self._seats
        heads, judged = self._head(trunk), self._critic(np.concatenate([trunk, privileged], 1))
        judged[:, 0] += heads[:, self._actions]
        logits = np.take_along_axis(heads, rest[-1], 1) if rest else heads[:, : self._actions]
        return [logits, judged[:, :seats], judged[:, seats:].reshape(-1, seats, CONTROLS)]


def critic_widths(policy: Policy) -> tuple[int, ...]:
    """Empty if the policy has no critic for this privileged state."""
    widths = []
    while (bias := policy.tensors.get(f"critic.{len(widths)}.bias")) is not None:
        widths.append(bias.size)
    outputs = policy.encoding.layout.seats * (1 + CONTROLS)
    return tuple(widths[:-1]) if widths[-1:] == [outputs] else ()


def to_arrays(tensors: dict[str, torch.Tensor]) -> dict[str, np.ndarray]:
    return {name: each.float().cpu().numpy().copy() for name, each in tensors.items()}


def load_arrays(tensors: dict[str, torch.Tensor], arrays: dict[str, np.ndarray]) -> None:
    for name, each in tensors.items():
        # A file holds a scalar, such as BatchNorm's count of batches, as an array of one.
        if name not in arrays or (arrays[name].shape or (1,)) != (each.shape or (1,)):
            raise ValueError(f"the tensor {name!r} is missing or has the wrong shape")
        each.copy_(torch.tensor(arrays[name]).reshape(each.shape))
