"""Training on several ranks against one alone, taking turns. Run it on an idle machine:

torchrun --nproc-per-node 2 --master-addr 127.0.0.1 benchmarks/ranks.py
"""

import argparse
import statistics
import time

import torch

from thirtyone.training import Config
from thirtyone.training.ppo.learner import Learner
from thirtyone.training.ppo.network import Network
from thirtyone.training.ranks import Ranks, joined

ROUNDS = 21


def rate(learner: Learner) -> float:
    began, before = time.perf_counter(), learner.steps
    learner.iterate()
    return (learner.steps - before) / (time.perf_counter() - began)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--precision", default="auto")
torch.set_num_threads(1)
config, cpu = Config(precision=parser.parse_args().precision), torch.device("cpu")
alone = Learner(config, Network(config.hidden), cpu, Ranks())
with joined(cpu) as ranks:
    together = Learner(config, Network(config.hidden), cpu, ranks)
    alone.iterate(), together.iterate()
    rounds = []
    for _ in range(ROUNDS):
        one = ranks.total(rate(alone) if ranks.leads else 0)[0]  # The other ranks wait, idle.
        apart = ranks.total(rate(alone))[0]
        rounds.append((one, rate(together) / one, apart / one))
    if ranks.leads:
        one, gain, ceiling = map(statistics.median, zip(*rounds, strict=True))
        print(f"{ranks.size} ranks: {gain:.2f}x one ({one:,.0f} a second)")
        print(f"{ranks.size} separate runs, the most that this machine gives: {ceiling:.2f}x")
