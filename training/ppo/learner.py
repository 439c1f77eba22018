"""One iteration after another: play, then update. It reads and writes no files."""

import collections
import dataclasses
import math
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from ...agents import Agent
from ...agents.policy import MAX_WIDTH
from ...env.core.chance import key_from
from ..config import Config, Stage
from ..cuda_graph import CudaGraph
from ..hardware import choose_precision
from ..ranks import Ranks
from . import update
from .network import ActorCritic, Outputs
from .opponents import PAST, SELF, Opponents
from .own_loss import OwnLoss
from .rollout import Rollout
from .soap import Soap

_WARM_UP_ITERATIONS = 3
_LOGGED_AS = {name: f"loss/{name}" for name in ("total", "policy", "value", "others")}
_LOGGED_AS |= {"auxiliary": "loss/hands", "entropy": "policy/entropy", "kl": "policy/kl"}
_REHEARSAL: dict[str, Any] = {"num_games": 32, "rollout_steps": 16, "minibatches": 2, "epochs": 1}
_REHEARSAL |= {"opponents": SELF, "finish": None}


class DivergedError(ValueError):
    """The loss or the weights are no longer numbers."""


class Learner:
    def __init__(
        self,
        config: Config,
        network: ActorCritic,
        device: torch.device,
        ranks: Ranks,
        opponents: Sequence[Agent] = (),
    ) -> None:
        """`opponents` stand in for the config's, for agents that have no name."""
        self.config, self.network = config, network.to(device)
        self.device, self.ranks, self._given_opponents = device, ranks, opponents
        network.precision = choose_precision(config.precision, device)
        self.steps = self.iterations = 0
        self.seconds = 0.0
        self.own_loss = None if config.loss is None else self._rehearsed_loss(config.loss)
        self._all_ours = network.built_in and not self.own_loss
        self.parameters = dict(network.named_parameters())
        """All that the optimiser holds, by name."""
        if self.own_loss:
            known, own = set(network.parameters()), self.own_loss.module.named_parameters("loss")
            self.parameters |= {k: v for k, v in own if v.requires_grad and v not in known}
        self._trained = [each for each in self.parameters.values() if each.requires_grad]
        if not self._all_ours:  # A pass may leave a parameter out, on one rank and not another.
            for each in self._trained:
                each.grad = torch.zeros_like(each)
        self._stages = config.stages()
        self._enter(self._stages[0])

    def _rehearsed_loss(self, name: str) -> OwnLoss:
        """It is tried on a few games, which leave the network as it was."""
        config, network = dataclasses.replace(self.config, **_REHEARSAL), self.network
        before = {key: each.clone() for key, each in network.stored().items()}
        rng = np.random.default_rng(key_from(config.seed, "loss"))
        torch.manual_seed(key_from(config.seed, "loss"))
        loss = OwnLoss(name, config.loss_options or {}, network)
        rollout = Rollout(config, network.eval(), Opponents(config.opponents))
        rollout.collect(config.rollout_steps, rng, bool)
        network.train()
        batches = update.minibatches(rollout, config, rng, self.device)
        bonus = torch.tensor(config.entropy)
        loss.rehearse(loss.step(*self._forward(config, bonus, each), 0.0) for each in batches)
        for key, each in network.stored().items():
            each.copy_(before[key])
        return loss

    def stored(self) -> dict[str, torch.Tensor]:
        """The network's weights and the loss's state: the tensors themselves, not copies."""
        return self.network.stored() | (self.own_loss.stored() if self.own_loss else {})

    def _enter(self, stage: Stage) -> None:
        """Only the weights carry over from one stage to the next."""
        self.stage, config, network = stage, stage.config, self.network
        # Turning the basis of a whole `cards` or `history` observation would take most of the time.
        widest = 2 * MAX_WIDTH if network.built_in and network.encoding is network.compact else 1024
        options = config.precondition, network.precision, config.refresh_every, widest
        self.optimiser = Soap(self.parameters.values(), config.learning_rate, *options)
        self.opponents = Opponents(self._given_opponents or config.opponents, config.snapshot_noise)
        self.rollout = Rollout(config, network, self.opponents)
        self._backward = CudaGraph(self._find_gradients, self.device, self._all_ours)
        self._take_snapshot()

    def keep_to_schedule(self) -> None:
        due = [stage for stage in self._stages if stage.start <= self.progress][-1]
        if due is not self.stage:
            del self.rollout  # Its arrays are most of a run's memory, so never hold two.
            self._enter(due)

    @property
    def progress(self) -> float:
        """The share of the budget that is spent."""
        return self.config.share_spent(self.steps, self.seconds)

    def policy(self) -> Any:
        return self.network.policy(self.config.temperature, self.config.save_critic)

    def iterate(self, stop: Callable[[], bool] = lambda: False) -> dict[str, float] | None:
        """The figures to log; or `None` if `stop` cut it short, after which it must be restored."""
        config, ranks, began = self.stage.config, self.ranks, time.perf_counter()
        rng = np.random.default_rng([key_from(config.seed, "train"), ranks.rank, self.iterations])
        games, length = config.num_games * ranks.size, config.rollout_steps
        if config.steps:
            left = config.steps * self.stage.end - self.steps
            length = min(length, max(math.ceil(left / games), 1))
        # Unlike processors round differently, and each rank's games move a module's buffers.
        ranks.follow_leader([*self.stored().values(), *self._moments()])
        if not self._all_ours:  # A user's code may use dropout.
            torch.manual_seed(key_from(config.seed, f"torch {ranks.rank} {self.iterations}"))
        self.network.eval()
        self.rollout.collect(length, rng, stop)
        if ranks.total(stop())[0]:
            return None
        self.network.train()
        figures = self._update(rng, stop)
        if figures is None:
            return None
        seconds = ranks.total(time.perf_counter() - began)[0] / ranks.size
        before = self.steps
        self.steps, self.iterations = before + length * games, self.iterations + 1
        self.seconds += seconds
        if self.steps // config.snapshot_every > before // config.snapshot_every:
            self._take_snapshot()
        self.keep_to_schedule()
        return figures | {"speed/decisions_per_second": length * games / seconds}

    def _update(
        self, rng: np.random.Generator, stop: Callable[[], bool]
    ) -> dict[str, float] | None:
        config, start, end = self.stage
        left = (end - self.progress) / (end - start)
        updates, (group,) = config.epochs * config.minibatches, self.optimiser.param_groups
        done = group["step"] // updates
        group["lr"] = config.learning_rate * left * min((done + 1) / _WARM_UP_ITERATIONS, 1)
        bonus = config.final_entropy + left * (config.entropy - config.final_entropy)
        # Sums, because small tensors kept in a list stop the heap between them from being reused.
        sums, counts = {}, collections.Counter[str]()
        for batch in update.minibatches(self.rollout, config, rng, self.device):
            if self.ranks.size == 1 and stop():  # Several ranks must all stop at the same point.
                return None
            losses = self._backward(torch.tensor(bonus), *batch)
            sums |= {name: sums.get(name, 0) + each for name, each in losses.items()}
            counts.update(losses.keys())  # A user's loss need not give an entry every time.
            self.ranks.average_gradients(self._trained)
            torch.nn.utils.clip_grad_norm_(self._trained, config.max_grad_norm)
            self.optimiser.step()
        learned = [each.detach().reshape(-1) for each in (*self._trained, *self._moments())]
        if not torch.cat(learned).isfinite().all():  # A buffer may hold -inf on purpose.
            raise DivergedError(
                f"the loss turned NaN or infinite after {self.steps:,} decisions; "
                "try a lower learning_rate"
            )
        means = {name: each.item() / counts[name] for name, each in sums.items()}
        return means | {"policy/learning_rate": group["lr"]}

    def _forward(
        self, config: Config, bonus: torch.Tensor, batch: Sequence[torch.Tensor]
    ) -> tuple[Outputs, Sequence[torch.Tensor], update.Minibatch, torch.Tensor, dict[str, Any]]:
        fields = len(update.Minibatch._fields)
        minibatch, inputs = update.Minibatch(*batch[:fields]), batch[fields:]
        outputs = self.network(*inputs)
        log_probs = update.masked_log_probs(outputs.logits, minibatch.masks)
        terms = update.losses(outputs, log_probs, inputs[1], minibatch, config, bonus)
        return outputs, inputs, minibatch, log_probs, terms

    def _find_gradients(self, bonus: torch.Tensor, *batch: torch.Tensor) -> dict[str, torch.Tensor]:
        *_, terms = found = self._forward(self.stage.config, bonus, batch)
        figures = {tag: terms[name].detach() for name, tag in _LOGGED_AS.items()}
        self.optimiser.zero_grad(set_to_none=False)
        if self.own_loss:
            return figures | self.own_loss.backward(self.own_loss.step(*found, self.progress))
        terms["total"].backward()
        return figures

    def _take_snapshot(self) -> None:
        if PAST in self.opponents.entries:
            snapshots = [*self.opponents.snapshots, self.network.policy(temperature=1.0)]
            self.opponents.snapshots = snapshots[-self.stage.config.snapshots :]

    def _moments(self) -> list[torch.Tensor]:
        return [each for state in self.optimiser.state.values() for each in state.values()]
