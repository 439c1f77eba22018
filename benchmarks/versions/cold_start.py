"""Seconds of a first run, with nothing compiled, as a ratio against another installation.

    python benchmarks/versions/cold_start.py OTHER/.venv/bin/python

The two take turns, each with an empty cache, and then again with the cache that it has filled.
It is time by the clock, so run it on an idle machine.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

COMMANDS = {
    "evaluate": ["evaluate", "--games", "200"],
    "advise": ["advise", "--hand", "AH KH 9C", "--pile", "5H"],
}


class Run(NamedTuple):
    seconds: float
    output: str


def run(python: str, arguments: list[str], cache: str) -> Run:
    began = time.perf_counter()
    finished = subprocess.run(
        [python, "-m", "thirtyone", *arguments],
        env=os.environ | {"THIRTYONE_CACHE": cache},
        cwd=cache,
        capture_output=True,
        text=True,
        check=True,
    )
    return Run(time.perf_counter() - began, finished.stdout)


def cold_and_warm(python: str, arguments: list[str]) -> tuple[Run, Run]:
    with tempfile.TemporaryDirectory() as cache:
        return run(python, arguments, cache), run(python, arguments, cache)


def compare(name: str, other: str, rounds: int) -> None:
    turns = [
        (cold_and_warm(sys.executable, COMMANDS[name]), cold_and_warm(other, COMMANDS[name]))
        for _ in range(rounds)
    ]
    for index, start in enumerate(("cold", "warm")):
        pairs = [(ours[index].seconds, theirs[index].seconds) for ours, theirs in turns]
        mine, others = map(statistics.median, zip(*pairs, strict=True))
        ratio = statistics.median(one / another for one, another in pairs)
        print(f"{name}, {start}: {mine:.1f} s, {ratio:.2f}x the other's {others:.1f} s", flush=True)
    outputs = {each.output for turn in turns for side in turn for each in side}
    print(f"{name}: the output {'is the same' if len(outputs) == 1 else 'differs'}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=os.path.abspath, help="the other installation's Python")
    parser.add_argument("--only", choices=COMMANDS, action="append")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    for command in options.only or COMMANDS:
        compare(command, options.other, options.rounds)
