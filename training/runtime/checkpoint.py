"""A learner as named arrays, from which it goes on exactly."""

import numpy as np
import torch

from ...env.support.checks import real_number, whole_number
from ..ppo.learner import Learner
from ..ppo.network import load_arrays, to_arrays
from .run_folder import Checkpoint

# The optimiser's names for its state, and the file's.
_STORED_AS = {"exp_avg": "mean", "exp_avg_sq": "square", "covariance": "moment", "basis": "basis"}


def _tensors(learner: Learner) -> dict[str, torch.Tensor]:
    return learner.stored() | {
        f"optimiser.{name}.{_STORED_AS[key]}": each
        for name, weights in learner.parameters.items()
        for key, each in learner.optimiser.state[weights].items()
    }


def capture(learner: Learner) -> Checkpoint:
    arrays, snapshots = to_arrays(_tensors(learner)), learner.opponents.snapshots
    for age, snapshot in enumerate(snapshots):
        arrays |= {f"past.{age}.{name}": each for name, each in snapshot.tensors.items()}
    counts = {key: getattr(learner, key) for key in ("steps", "iterations", "seconds")}
    counts |= {"updates": learner.optimiser.param_groups[0]["step"], "snapshots": len(snapshots)}
    # What is learned is always finite, but a module's buffer may not be, such as a causal mask.
    if non_finite := [name for name, each in arrays.items() if not np.isfinite(each).all()]:
        counts["non_finite"] = non_finite
    return Checkpoint(counts, arrays)


def restore(learner: Learner, checkpoint: Checkpoint) -> None:
    header, arrays = checkpoint
    learner.steps, learner.iterations, updates = (
        whole_number(header.get(key), key, 0, 2**62) for key in ("steps", "iterations", "updates")
    )
    learner.seconds = real_number(header.get("seconds"), "seconds", 0, 1e12)
    learner.keep_to_schedule()
    learner.optimiser.param_groups[0]["step"] = updates
    load_arrays(_tensors(learner), arrays)
    snapshots = []
    for age in range(whole_number(header.get("snapshots"), "snapshots", 0, 16)):
        start = f"past.{age}."
        own = {k.removeprefix(start): each for k, each in arrays.items() if k.startswith(start)}
        snapshots.append(learner.network.snapshot(own, temperature=1.0))
    learner.opponents.snapshots = snapshots or learner.opponents.snapshots
