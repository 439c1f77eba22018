"""A training run: a learner, and the folder that keeps it safe."""

import contextlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import torch

from ...agents import Policy, load_agent
from ...env.core.chance import key_from
from ...env.support.checks import shown
from ...env.support.files import PathLike, naming
from ...evaluation import evaluate
from ..config import Config
from ..hardware import choose_device, choose_precision, has_own_gpu
from ..ppo.learner import DivergedError, Learner
from ..ppo.network import ActorCritic, Network, load_arrays, to_arrays
from ..ppo.opponents import PAST, SELF
from ..ppo.own_network import OwnNetwork
from ..ranks import Ranks, joined
from .checkpoint import capture, restore
from .export import Exporter
from .networks import blank_network, first_network
from .process import catching_stops, using_threads
from .run_folder import RunFolder
from .tensorboard import WIN_RATE, TensorBoardLog

Progress = Callable[[float, float, str], None]
AsFile = Callable[[Any], Policy | bytes]


class TrainResult(NamedTuple):
    policy: Path
    steps: int
    seconds: float
    """Spent playing and updating, over all the run's starts."""
    finished: bool
    """False if Ctrl-C or SIGTERM stopped it first."""


def train(
    config: Config | None, out: PathLike, resume: bool = False, progress: Progress | None = None
) -> TrainResult:
    if config is not None and not isinstance(config, Config):
        raise ValueError(f"train needs a Config, not {shown(config)}")
    folder = RunFolder(out)
    if config is None and resume:
        config = folder.config()
        config.refuse_code()
    config = config or Config()
    device = choose_device(config.device)
    with (
        catching_stops() as stops,
        using_threads(config.threads),
        joined(device, has_own_gpu(config.device, device)) as ranks,
        contextlib.ExitStack() as held,
    ):
        network = init_digest = opened = None
        as_file: AsFile = lambda policy: policy  # noqa: E731
        with ranks.failing_together():
            if ranks.leads:
                config, network, init_digest = _open(folder, config, resume, held)
                if isinstance(network, OwnNetwork):
                    network.rehearse(choose_precision(config.precision, device))
                    as_file = Exporter(network.policy(config.temperature)).exported
                opened = config, to_arrays(network.stored()), folder.load() if resume else None
        config, weights, saved = ranks.from_leader(opened)
        network = network or blank_network(config)
        load_arrays(network.stored(), weights)
        # With its critic: a run that is killed before its first save resumes from this file.
        first = as_file(network.policy(config.temperature))
        with ranks.failing_together():
            learner = Learner(config, network, device, ranks)
            if saved:
                with naming(folder.checkpoint):
                    restore(learner, saved)
            # Everything that can be checked has been, and only now is anything written.
            if ranks.leads and resume:
                folder.describe(config, folder.origin())
            elif ranks.leads:
                held.enter_context(folder.created(config, first, init_digest))
        _Run(learner, ranks, folder, as_file, lambda: bool(stops), progress).go()
    return TrainResult(folder.policy, learner.steps, learner.seconds, learner.progress == 1)


def _open(
    folder: RunFolder, config: Config, resume: bool, held: contextlib.ExitStack
) -> tuple[Config, ActorCritic, str | None]:
    """As `first_network`. A run that is resumed is locked."""
    if config.loss_options and config.loss is None:
        raise ValueError("loss_options needs a loss to take them; add --loss module:name")
    opponents = {name for stage in config.stages() for name in stage.config.opponents}
    for name in {*opponents, *config.eval_against} - {SELF, PAST}:
        load_agent(name)
    if not resume:
        folder.refuse_if_used()
        return first_network(config)
    stored = folder.config()
    held.enter_context(folder.locked())
    config = stored.resumed_as(config)
    if config.network is None:
        network = Network.from_policy(Policy.load(folder.policy), critic=config.critic_in_use)
    else:
        network = blank_network(config) if folder.checkpoint.exists() else first_network(config)[1]
    return config, network, None


class _Run:
    def __init__(
        self,
        learner: Learner,
        ranks: Ranks,
        folder: RunFolder,
        as_file: AsFile,
        stop: Callable[[], bool],
        report: Progress | None,
    ) -> None:
        self.learner, self.folder, self.stop, self.report = learner, folder, stop, report
        self.config, self.ranks = learner.config, ranks
        self.as_file, self.saved_at = as_file, time.monotonic()
        self.latest_rate = ""

    def go(self) -> None:
        learner, ranks = self.learner, self.ranks
        torch.set_flush_denormal(True)  # Again: ONNX Runtime's first session turns it off.
        with ranks.failing_together():
            log = TensorBoardLog(self.folder.path, learner.steps) if ranks.leads else None
        while learner.progress < 1:
            before, last_good = learner.steps, capture(learner)
            try:
                figures = learner.iterate(self.stop)
            except DivergedError as error:
                # The weights that led here may be at fault, so an earlier save is the safer one.
                raise DivergedError(
                    f"{error}. The last good policy is {self.folder.policy}"
                ) from None
            if figures is None:
                restore(learner, last_good)
                break
            with ranks.failing_together():
                if log:
                    self._record(log, before, figures)
        with ranks.failing_together():
            if ranks.leads:
                self._save()

    def _record(self, log: TensorBoardLog, before: int, figures: dict[str, float]) -> None:
        learner, config = self.learner, self.config

        def due(every: int | None) -> bool:
            return every is not None and learner.steps // every > before // every

        if due(config.eval_every) or learner.progress == 1:
            figures |= self._win_rates()
        log.add(learner.steps, figures)
        if due(config.keep_every):
            self.folder.keep(learner.steps, self.as_file(learner.policy()))
        # Saving too means that a killed run holds no kept policy from beyond its checkpoint.
        if due(config.keep_every) or time.monotonic() - self.saved_at >= config.save_seconds:
            self._save()
        if self.report:
            speed = figures["speed/decisions_per_second"]
            note = f"{learner.steps:,} decisions, {speed:,.0f} a second{self.latest_rate}"
            self.report(learner.progress, 1, note)

    def _win_rates(self) -> dict[str, float]:
        config, rates = self.config, {}
        agent, seed = self.learner.policy().agent(), key_from(config.seed, "monitor")
        table = min(config.players), config.eval_games, config.rules[0], seed

        def check_stop(done: float, total: float) -> None:
            if self.stop():
                raise InterruptedError

        with contextlib.suppress(InterruptedError):
            for name in config.eval_against if config.eval_games else ():
                match = evaluate(agent, name, *table, workers=config.threads, progress=check_stop)
                rate = match.win_rate
                rates[WIN_RATE + name], self.latest_rate = rate, f", {rate:.0%} v {name}"
        return rates

    def _save(self) -> None:
        self.folder.save(capture(self.learner), self.as_file(self.learner.policy()))
        self.saved_at = time.monotonic()
