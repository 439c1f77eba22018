"""Self-play PPO, and counter-strategies. Only calling `train` or `exploit` needs torch."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..agents.loading import AgentLike
from ..env.rules import RulesLike
from ..env.support.extras import need_extra
from ..env.support.files import PathLike
from .config import DEFAULT_STEPS, Config

if TYPE_CHECKING:
    from .best_response import Exploit
    from .runtime.run import TrainResult

__all__ = ["Config", "exploit", "train"]


def train(
    config: Config | None = None,
    out: PathLike = "runs/first",
    resume: bool = False,
    progress: Callable[[float, float, str], None] | None = None,
) -> TrainResult:
    """Train a policy in the folder `out`. Ctrl-C or SIGTERM saves and returns early.

    With `resume`, go on with the run that is there; `config` may then be left out.
    """
    need_extra("train", "training", "torch", "tensorboard", "filelock")
    from .runtime import run

    return run.train(config, out, resume, progress)


def exploit(
    agent: AgentLike,
    steps: int = DEFAULT_STEPS,
    games: int = 10_000,
    rules: RulesLike = "county",
    seed: int = 0,
    start: str = "all",
    progress: Callable[[float, float, str], None] | None = None,
    device: str = "cpu",
    threads: int = 1,
) -> Exploit:
    """Train against `agent` alone, for `steps` decisions from each start, and play the best found.

    The starts are `scratch`, the agent's `own` weights if it has any, and `net`'s.
    """
    need_extra("train", "training", "torch", "filelock")
    from . import best_response

    return best_response.exploit(agent, steps, games, rules, seed, start, progress, device, threads)
