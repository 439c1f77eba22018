"""How far a text agent's calls overlap, with an `ask` that sleeps in place of a model."""

import argparse
import time
import zlib

import numpy as np

from thirtyone.agents import from_text
from thirtyone.evaluation import MatchResult, evaluate


def match(games: int, concurrency: int, seconds: float) -> tuple[MatchResult, float]:
    def ask(prompt: str) -> str:
        time.sleep(seconds)
        return ("Move: draw", "Move: knock", "Move: take")[zlib.crc32(prompt.encode()) % 3]

    agent, began = from_text(ask, 0, concurrency, fallback="medium"), time.perf_counter()
    return evaluate(agent, "medium", games=games), time.perf_counter() - began


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--concurrency", type=int, default=16)
    parser.add_argument("--sleep", type=float, default=0.05, help="seconds a call")
    given = parser.parse_args()
    alone, _ = match(given.games, 1, 0)
    result, seconds = match(given.games, given.concurrency, given.sleep)
    slept = result.text["agent"]["calls"] * given.sleep
    print(f"{result.text['agent']['calls']:,} calls slept {slept:.1f} s in all.")
    print(f"The match took {seconds:.1f} s, which is 1/{slept / seconds:.1f} of that.")
    same = np.array_equal(alone.outcomes, result.outcomes)
    print(f"The outcomes are those of one call at a time: {same}")
