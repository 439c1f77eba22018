"""Kill a training run at random moments, and check that it ends as an unbroken one does."""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from thirtyone.agents import Policy
from thirtyone.training import Config, train
from thirtyone.training.runtime.run_folder import RunFolder


def kill_repeatedly(kills: int, place: Path) -> None:
    # Tiny rollouts and a save after each, so that many of the kills land in a save.
    config = Config(
        steps=kills * 8192,
        num_games=16,
        rollout_steps=16,
        minibatches=1,
        save_seconds=0,
        eval_games=0,
    )
    (place / "config.toml").write_text(config.to_toml())
    run, rng = RunFolder(place / "killed"), random.Random(0)
    command = [sys.executable, "-m", "thirtyone", "train", "--out", run.path]
    for kill in range(1, kills + 1):
        logs = len(list(run.path.glob("events.*")))
        start = ["--resume"] if run.holds_run() else ["--config", place / "config.toml"]
        with subprocess.Popen([*command, *start], stderr=subprocess.DEVNULL) as process:
            while len(list(run.path.glob("events.*"))) == logs:  # Until it is past its imports.
                assert process.poll() is None, "the run did not start"
                time.sleep(0.01)
            time.sleep(rng.uniform(0, 1))
            assert process.poll() is None, "the run ended before it could be killed"
            process.kill()
        Policy.load(run.path)
        saved, torn = run.load(), any(run.path.glob(".*.partial"))
        steps = saved.header["steps"] if saved else 0
        print(f"Kill {kill}: {steps:,} decisions kept{', in mid-save' * torn}", flush=True)
    train(None, run.path, resume=True)
    whole = train(config, place / "whole")
    np.testing.assert_equal(Policy.load(run.path).tensors, Policy.load(whole.policy).tensors)
    print("The weights equal those of an unbroken run.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    with tempfile.TemporaryDirectory() as folder:
        kill_repeatedly(parser.parse_args().kills, Path(folder))
