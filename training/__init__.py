"""Self-play PPO, counter-strategies, and comparing runs. Only training itself needs torch."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..agents.loading import AgentLike
from ..env.rules import RulesLike
from ..env.support.checks import one_of
from ..env.support.extras import need_extra
from ..env.support.files import PathLike
from ..evaluation.exploits import Exploit, exact, search
from .comparison.results import Comparison, compare
from .config import DEFAULT_STEPS, Config

if TYPE_CHECKING:
    from .runtime.run import TrainResult

__all__ = ["Comparison", "Config", "compare", "exploit", "train"]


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
    games: int | None = None,
    rules: RulesLike = "county",
    seed: int = 0,
    start: str = "all",
    progress: Callable[[float, float, str], None] | None = None,
    device: str = "cpu",
    threads: int = 1,
    method: str = "train",
) -> Exploit:
    """How much a rival who knows `agent` can win from it, with two players.

    `train` trains against it for `steps` decisions from each start (`scratch`, the agent's `own`
    weights if it has any, and `net`'s), and plays the best found. The others need no torch.
    """
    if one_of(method, "method", ("train", "search", "exact")) == "exact":
        return Exploit(exact.solve(agent, rules, progress), None, method, {})
    if method == "search":
        games = search.DEFAULT_GAMES if games is None else games
        return Exploit(search.search(agent, games, rules, seed, progress), None, method, {})
    need_extra("train", "training", "torch", "filelock")
    from . import best_response

    games = 10_000 if games is None else games
    return best_response.exploit(agent, steps, games, rules, seed, start, progress, device, threads)
