"""A user's loss, which replaces or extends the recipe's."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import torch
from torch import nn

from ...agents.adapters.custom import import_named, reporting
from ...env.support.checks import shown
from .network import ActorCritic, Outputs
from .own_network import check_gradients, check_shapes_kept, check_storable
from .update import ILLEGAL, Minibatch

Step = SimpleNamespace
"""One minibatch, as a loss sees it. Actions are numbered as in the run's encoding."""


class OwnLoss:
    def __init__(self, name: str, options: Mapping[str, Any], network: ActorCritic) -> None:
        self.owner, self._actor = f"loss {name}", network.actor_module()
        self._actions, named = network.encoding.num_actions, import_named(name, "loss")
        self.module = nn.Module()
        """The loss's state. A function has none."""
        if isinstance(named, type) and issubclass(named, nn.Module):
            with reporting(self.owner):
                self.module = self._call = named(**options).to(next(network.parameters()).device)
        elif callable(named) and not isinstance(named, type | nn.Module):
            self._call = functools.partial(named, **options)
        else:
            raise ValueError(f"{self.owner} must be a function, or a subclass of torch.nn.Module")

    def stored(self) -> dict[str, torch.Tensor]:
        return {f"loss.{name}": each for name, each in self.module.state_dict().items()}

    def step(
        self,
        outputs: Outputs,
        inputs: Sequence[torch.Tensor],
        batch: Minibatch,
        log_probs: torch.Tensor,
        terms: dict[str, torch.Tensor],
        progress: float,
    ) -> Step:
        masks, actions = batch.masks != 0, batch.actions
        old_log_probs, pg_weights = batch.log_probs, batch.pg_weights
        if len(inputs) > 2:  # The algorithm has `compact`'s actions, but this network has others.
            meanings, legal = inputs[-1], masks

            def spread(values: torch.Tensor) -> torch.Tensor:
                blank = values.new_zeros(len(values), self._actions)
                return blank.scatter_add(1, meanings, values * legal)

            masks, pg_weights = spread(legal.float()) != 0, spread(pg_weights)
            log_probs = spread(log_probs).where(masks, ILLEGAL)
            old_log_probs = spread(old_log_probs).where(masks, ILLEGAL)
            actions = meanings.gather(1, actions)
        values, returns = outputs.values[:, 0], batch.returns[:, 0]
        return Step(
            log_probs=log_probs,
            old_log_probs=old_log_probs,
            masks=masks,
            pg_weights=pg_weights,
            observations=inputs[0].float(),
            actions=actions[:, 0],
            values=values,
            returns=values.detach().where(returns.isnan(), returns),  # Such rows weigh nothing.
            weights=batch.importance,
            terms=dict(terms),
            extras=outputs.extras,
            network=self._actor,
            progress=progress,
        )

    def backward(self, step: Step) -> dict[str, torch.Tensor]:
        """Add to the gradients, and return the figures to log."""
        with reporting(self.owner):
            answer = self._call(step)
        entries: Mapping[Any, Any] = answer if isinstance(answer, Mapping) else {"total": answer}
        if not getattr(entries.get("total"), "requires_grad", False):
            raise ValueError(
                f"{self.owner} must return a tensor that has gradients, or a dict with one under "
                f"'total', not {shown(answer)}"
            )
        figures = {f"loss/{name}": self._number(name, each) for name, each in entries.items()}
        with reporting(self.owner):
            entries["total"].backward()
        return figures

    def _number(self, name: str, value: Any) -> torch.Tensor:
        try:
            return torch.as_tensor(value).detach().float().reshape(())
        except (TypeError, ValueError, RuntimeError):
            found = f"of shape {tuple(value.shape)}" if hasattr(value, "shape") else shown(value)
            raise ValueError(
                f"{self.owner} must give one number as {shown(name)}, but it is {found}; "
                "to sum over the rows, use `@ step.weights`"
            ) from None

    def rehearse(self, steps: Iterable[Step]) -> None:
        """Try it before the run. Only the state that its first call creates is kept."""
        before = {k: v.clone() for k, v in self.stored().items() if _has_values(v)}
        first = None
        for step in steps:
            for name, value in self.backward(step).items():
                if not value.isfinite():
                    raise ValueError(
                        f"{self.owner} gives NaN or infinity as {name} before any training"
                    )
            check_gradients(self.owner, self._actor, self.module)
            check_storable(self.owner, self.module)
            first = first or {key: each.clone() for key, each in self.stored().items()}
            check_shapes_kept(self.owner, first, self.stored())
        for key, each in self.stored().items():
            if key in before and before[key].shape == each.shape:
                each.copy_(before[key])


def _has_values(state: object) -> bool:
    return isinstance(state, torch.Tensor) and not nn.parameter.is_lazy(state)
