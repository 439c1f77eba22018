"""A user's `torch.nn.Module` as the actor. The critic beside it reads `compact` features."""

import contextlib
import copy
import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from ...agents import Agent, from_logits
from ...env import Encoding
from .network import COMPACT, ActorCritic, load_arrays


class OwnNetwork(ActorCritic):
    built_in = False

    def __init__(
        self, build: Any, name: str, encoding: Encoding, seed: int, critic: Sequence[int]
    ) -> None:
        super().__init__()
        self.name, self.encoding = name, encoding
        if not callable(build):
            raise ValueError(f"network {name} is not a class; it must be a torch.nn.Module")
        torch.manual_seed(seed)
        with self._blamed():
            actor = build(encoding)
        if not isinstance(actor, nn.Module):
            raise ValueError(f"network {name} is not a torch.nn.Module")
        self.actor = actor
        with torch.no_grad():  # Lazy layers find their shapes, and a wrong shape is found early.
            self.eval().act(torch.zeros(2, encoding.layout.size))
        if not any(each.requires_grad for each in actor.parameters()):
            raise ValueError(f"network {name} has no parameters to train")
        self._add_critic(COMPACT.layout.size, critic, torch.Generator().manual_seed(seed))

    @contextlib.contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise ValueError(
                f"network {self.name} raised {type(error).__name__}: {error}"
            ) from error

    def act(self, observations: torch.Tensor) -> tuple[Any, ...]:
        rows, lower = len(observations), self.precision != torch.float32
        with self._blamed(), torch.autocast(observations.device.type, self.precision, lower):
            answer = self.actor(observations.float())
        wanted = [(rows, self.encoding.num_actions), (rows,)]
        parts = answer if isinstance(answer, tuple | list) else [answer]
        shapes = [tuple(getattr(each, "shape", ())) for each in parts]
        if shapes not in (wanted, [wanted[0], (rows, 1)]):
            raise ValueError(
                f"network {self.name} must return (logits, values) of shapes {wanted[0]} and "
                f"{wanted[1]}, not {' and '.join(map(str, shapes))}"
            )
        return parts[0].float(), parts[1].float().reshape(rows, 1), None, None

    def stored(self) -> dict[str, torch.Tensor]:
        return _weights_of(self.actor) | self._stored_critic()

    def snapshot(self, tensors: dict[str, np.ndarray], temperature: float) -> "OwnSnapshot":
        return OwnSnapshot(self, tensors, temperature)


def _weights_of(actor: nn.Module) -> dict[str, torch.Tensor]:
    return {f"policy.{name}": each for name, each in actor.state_dict().items()}


@dataclasses.dataclass(frozen=True, eq=False)
class OwnSnapshot:
    network: OwnNetwork
    tensors: dict[str, np.ndarray]
    temperature: float

    def actor(self) -> nn.Module:
        """A copy of the module with these weights, on the CPU."""
        actor = copy.deepcopy(self.network.actor).cpu().eval()
        load_arrays(_weights_of(actor), self.tensors)
        return actor

    def agent(self) -> Agent:
        actor, network = self.actor(), self.network
        return from_logits(
            lambda observations: actor(torch.from_numpy(observations))[0],
            network.encoding.name,
            self.temperature,
            name=network.name,
        )
