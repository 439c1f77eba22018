"""Self-play PPO, counter-strategies, and comparing runs. Only training itself needs torch."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..env.support.extras import need_extra
from ..env.support.files import PathLike
from .comparison.results import Comparison, compare
from .config import Config

if TYPE_CHECKING:
    from .runtime.run import TrainResult

__all__ = ["Comparison", "Config", "compare", "train"]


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
