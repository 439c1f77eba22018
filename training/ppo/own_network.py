"""A user's `torch.nn.Module` as the actor. The critic beside it reads `compact` features."""

import copy
import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import nn
from torch.nn.modules.batchnorm import _BatchNorm
from torch.overrides import TorchFunctionMode

from ...agents import Agent, from_logits
from ...agents.adapters.custom import reporting
from ...env import BatchEnv, Encoding
from .network import ActorCritic, load_arrays

M = TypeVar("M", bound=nn.Module)


class _DetachingCopies(TorchFunctionMode):
    """`deepcopy` refuses a computed tensor, such as the weight that `spectral_norm` keeps."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func is torch.Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return func(*args, **kwargs or {})


def _survives_saving(value: object) -> bool:
    """Whether it can be written as float32 and copied back. Only floats may be rounded."""
    if not isinstance(value, torch.Tensor) or value.is_complex() or value.layout != torch.strided:
        return False
    expanded = any(
        size > 1 and not step for size, step in zip(value.shape, value.stride(), strict=True)
    )
    exact = value.is_floating_point() or torch.equal(value.float().to(value.dtype), value)
    return exact and not expanded


def check_storable(owner: str, module: nn.Module) -> None:
    for key, each in module.state_dict().items():
        if not _survives_saving(each):
            raise ValueError(
                f"{owner} has {key!r} in its state_dict, which a checkpoint of float32 "
                "arrays cannot hold; if it is constant, make it a buffer with persistent=False"
            )


def check_gradients(owner: str, *modules: nn.Module) -> None:
    for each in nn.ModuleList(modules).parameters():
        if each.is_leaf and each.grad is not None:
            if each.grad.is_sparse:
                raise ValueError(f"{owner} has sparse gradients; set sparse=False")
            if not each.grad.isfinite().all():
                raise ValueError(f"{owner} gives NaN or infinite gradients before any training")


def check_shapes_kept(owner: str, *states: dict[str, torch.Tensor]) -> None:
    before, after = ({(key, each.shape) for key, each in state.items()} for state in states)
    if changed := sorted(before ^ after):
        key = changed[0][0].partition(".")[2]
        raise ValueError(f"{owner} changes the shape of {key!r}, so a run could not resume")


class OwnNetwork(ActorCritic):
    built_in = False

    def __init__(
        self, build: Any, name: str, encoding: Encoding, seed: int, critic: Sequence[int]
    ) -> None:
        super().__init__()
        self.name, self.owner, self.encoding = name, f"network {name}", encoding
        if not callable(build):
            raise ValueError(f"network {name} is not a class; it must be a torch.nn.Module")
        torch.manual_seed(seed)
        with reporting(self.owner):
            actor = build(encoding)
        if not isinstance(actor, nn.Module):
            raise ValueError(f"network {name} is not a torch.nn.Module")
        self.actor = actor
        with torch.no_grad():  # Lazy layers find their shapes, and a wrong shape is found early.
            self.eval().act(torch.zeros(2, encoding.layout.size))
        if not any(each.requires_grad for each in actor.parameters()):
            raise ValueError(f"network {name} has no parameters to train")
        check_storable(self.owner, actor)
        self._add_critic(self.compact.layout.size, critic, torch.Generator().manual_seed(seed))

    def examples(self) -> tuple[torch.Tensor, torch.Tensor]:
        """A few observations, and their action masks."""
        batch = BatchEnv(5, encoding=self.encoding.name, seed=0)
        batch.reset()
        now = batch.step(batch.random_actions())
        return torch.from_numpy(now.observation).float(), torch.from_numpy(now.action_mask)

    def rehearse(self, precision: torch.dtype) -> None:
        """Find gradients twice on a copy, so that a fault shows before the run starts."""
        twin, (observations, masks) = self.copy_of(self).train(), self.examples()
        twin.precision = precision
        for _ in range(2):
            logits, values, *_ = twin.act(observations)
            outputs = torch.cat([logits[masks == 1], values[:, 0]])
            with reporting(self.owner):
                outputs.sum().backward()
            if not outputs.isfinite().all():
                raise ValueError(f"{self.owner} gives NaN or infinite outputs before any training")
            check_gradients(self.owner, twin)
        check_shapes_kept(self.owner, self.stored(), twin.stored())
        self.copy_of(twin)  # A pass may have left something in it that cannot be copied.

    def copy_of(self, module: M) -> M:
        try:
            with _DetachingCopies():
                return copy.deepcopy(module)
        except Exception as error:
            raise ValueError(
                f"{self.owner} cannot be copied, which saving it needs: {error}"
            ) from error

    def actor_module(self) -> nn.Module:
        return self.actor

    def act(self, observations: torch.Tensor) -> tuple[Any, ...]:
        rows, lower = len(observations), self.precision != torch.float32
        if rows == 1 and self.training:  # A run's last minibatches can be this small.
            for layer in self.actor.modules():
                if isinstance(layer, _BatchNorm):
                    layer.eval()
        with reporting(self.owner), torch.autocast(observations.device.type, self.precision, lower):
            answer = self.actor(observations.float())
        wanted = [(rows, self.encoding.num_actions), (rows,)]
        parts = answer if isinstance(answer, tuple | list) else [answer]
        shapes = [tuple(getattr(each, "shape", ())) for each in parts[:2]]
        if shapes not in (wanted, [wanted[0], (rows, 1)]):
            raise ValueError(
                f"{self.owner} must return (logits, values) of shapes {wanted[0]} and "
                f"{wanted[1]}, not {' and '.join(map(str, shapes))}"
            )
        return parts[0].float(), parts[1].float().reshape(rows, 1), None, None, *parts[2:]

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
        actor = self.network.copy_of(self.network.actor).cpu()
        actor.eval()  # A module's own `train` may return nothing.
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
