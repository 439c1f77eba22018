"""What a timed game costs in a class of 40 against a class of 8, and the memory that each takes."""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

AGENT = """
import numpy as np
WEIGHTS = np.random.default_rng({number}).random((52, 200))
def act(view):
    knocks = 2 in view.legal_actions and WEIGHTS[list(view.hand)].sum(0) @ WEIGHTS[0] > 140
    return 2 if knocks else view.legal_actions[0]
"""


def memory(process: psutil.Process) -> int:
    """Pages that the processes share count once, where the system can tell."""
    total = 0
    for each in (process, *process.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            used = each.memory_full_info()
            total += getattr(used, "pss", used.uss)
    return total


def measure(entrants: int, games: int) -> tuple[float, float, float]:
    """Seconds and CPU-seconds for one game, and the most MiB in use."""
    with tempfile.TemporaryDirectory() as folder:
        for number in range(entrants):
            Path(folder, f"s{number:02}.py").write_text(AGENT.format(number=number))
        options = "--forfeit", "--move-seconds", "5", "--games", str(games)
        command = sys.executable, "-m", "thirtyone", "tournament", f"{folder}/*.py", *options
        began, used, peak = time.perf_counter(), sum(os.times()[2:4]), 0
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, memory(process))
            time.sleep(1)
        assert process.returncode == 0
    played = games * entrants * (entrants - 1) // 2
    seconds, cpu = time.perf_counter() - began, sum(os.times()[2:4]) - used
    return seconds / played, cpu / played, peak / 2**20


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20, help="between each pair")
    games = parser.parse_args().games
    figures = {entrants: measure(entrants, games) for entrants in (8, 40)}
    for entrants, (seconds, cpu, peak) in figures.items():
        told = f"{1e3 * seconds:.1f} ms a game, {1e3 * cpu:.1f} ms of CPU, {peak:,.0f} MiB"
        print(f"{entrants} entrants: {told}")
    clock, cpu = (figures[40][each] / figures[8][each] for each in (0, 1))
    print(f"A game among 40 costs {clock:.2f} times as long, and {cpu:.2f} times the CPU.")
