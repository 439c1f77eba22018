"""Training runs that take a moment, and ways to look into them."""

import dataclasses
import signal

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from thirtyone.agents import Policy
from thirtyone.training import Config

TINY = Config(
    steps=6144, hidden=[16], num_games=32, rollout_steps=16, minibatches=2, eval_games=0,
    snapshot_every=1000, save_seconds=0,
)  # fmt: skip


def tiny(**changes):
    return dataclasses.replace(TINY, **changes)


def weights(run):
    return Policy.load(run).tensors


def logged(run, tag):
    return [(event.step, event.value) for event in EventAccumulator(run).Reload().Scalars(tag)]


def stop_at(share):
    return lambda done, total, note: done >= share and signal.raise_signal(signal.SIGINT)
