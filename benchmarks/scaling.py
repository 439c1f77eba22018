"""What two ranks learn beside one, and memory as the work grows. Run it on an idle machine."""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from thirtyone.evaluation import evaluate

THIRTYONE = "-m", "thirtyone"
TORCHRUN = "-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1".split()  # noqa: SIM905


def peak_megabytes(*arguments: object) -> float:
    quiet = subprocess.DEVNULL
    process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=quiet, stderr=quiet)
    peak = 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    assert process.returncode == 0, f"{arguments} failed"
    return peak / 1e6


def measure(steps: int, place: Path) -> None:
    train, one, two = (*THIRTYONE, "train", "--steps"), place / "one", place / "two"
    short = peak_megabytes(*train, steps // 10, "--out", place / "short")
    long = peak_megabytes(*train, steps, "--out", one)
    print(f"Training: {short:.0f} MB, and {long:.0f} MB for ten times the steps", flush=True)
    peak_megabytes(*TORCHRUN, *train, steps, "--out", two)
    for run in (one, two):
        print(evaluate(run, "medium", games=20_000, seed=2026).summary, flush=True)
    for games in (10_000, 100_000):
        began = time.perf_counter()
        peak = peak_megabytes(*THIRTYONE, "evaluate", "--vs", "medium", "--games", games)
        print(
            f"{games:,} games of net v Medium: {time.perf_counter() - began:.0f} s, {peak:.0f} MB"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=10_000_000)
    with tempfile.TemporaryDirectory() as folder:
        measure(parser.parse_args().steps, Path(folder))
