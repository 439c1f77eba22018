"""Training through a user's loss that adds nothing, against none. They take turns, in CPU time."""

import statistics
import time
from typing import Any

import torch

from thirtyone.training import Config
from thirtyone.training.ppo.learner import Learner
from thirtyone.training.ppo.network import Network
from thirtyone.training.ranks import Ranks
from thirtyone.training.runtime.process import using_threads

ROUNDS = 15


def total(step: Any) -> torch.Tensor:
    return step.terms["total"]


def seconds(learner: Learner) -> float:
    began = time.process_time()
    learner.iterate()
    return time.process_time() - began


with using_threads(1):
    configs, cpu = (Config(), Config(loss="__main__:total")), torch.device("cpu")
    plain, own = (Learner(each, Network(each.hidden), cpu, Ranks()) for each in configs)
    ratios = [seconds(plain) / seconds(own) for _ in range(ROUNDS)]
print(f"With a loss of your own: {statistics.median(ratios):.3f} of the speed")
