"""What a process for each agent costs a move, and what saving costs a game in time and memory.

Each figure is the difference from the same match without the option, in the same run.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from typing import Any

import psutil

from thirtyone.env import KNOCK, THROW, View, score
from thirtyone.evaluation import PlayedGame, evaluate

ROUNDS = 5
WARM_GAMES = 10  # They pay for starting a process, which no move is charged for.


def bot(view: View) -> int:
    if len(view.hand) == 4:
        return max(view.legal_actions, key=lambda throw: score(set(view.hand) - {throw - THROW}))
    return KNOCK if KNOCK in view.legal_actions and score(view.hand) > 22 else view.legal_actions[0]


def clocks() -> tuple[float, float]:
    """Wall-clock seconds, and CPU-seconds with those of the agents' processes."""
    children = psutil.Process().children(recursive=True)
    return time.perf_counter(), time.process_time() + sum(sum(c.cpu_times()[:2]) for c in children)


def seconds_a_move(games: int, **options: Any) -> list[float]:
    marks, moves = [], []

    def on_game(game: PlayedGame) -> None:
        moves.append(len(game.moves))
        if len(moves) in (WARM_GAMES, games):
            marks.append(clocks())

    evaluate(bot, bot, games=games, workers=1, on_game=on_game, **options)
    return [(end - start) / sum(moves[WARM_GAMES:]) for start, end in zip(*marks, strict=True)]


def seconds_a_game(games: int, save: str | None) -> list[float]:
    began = clocks()
    evaluate("medium", "easy", games=games, workers=1, save=save)
    return [(end - start) / games for start, end in zip(began, clocks(), strict=True)]


def peak_megabytes(games: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        match = "evaluate", "medium", "--vs", "easy", "--games", str(games), "--save", folder
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process, peak = psutil.Popen([sys.executable, "-m", "thirtyone", *match], **quiet), 0
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    return peak / 2**20


def show(title: str, plain: list[list[float]], changed: list[list[float]]) -> None:
    """The best round of each, since other work on the machine only ever adds time."""
    without, with_it = (list(map(min, zip(*each, strict=True))) for each in (plain, changed))
    told = (
        f"{1e3 * (after - before):.2f} ms {clock} ({after / before:.1f} times the plain match)"
        for clock, before, after in zip(("by the clock", "of CPU"), without, with_it, strict=True)
    )
    print(f"{title}: {', '.join(told)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=2000)
    games = parser.parse_args().games
    plain, apart = [], []
    for _ in range(ROUNDS):
        plain.append(seconds_a_move(games // 20))
        apart.append(seconds_a_move(games // 20, move_seconds=10))
    show("A process for each agent, a move", plain, apart)
    plain, saved, read = [], [], []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as folder:
            for times, save in ((plain, None), (saved, folder), (read, folder)):
                times.append(seconds_a_game(games, save))
    show("Saving, a game", plain, saved)
    show("Reading a kept game again", plain, read)
    for count in (games, 10 * games):
        print(f"Peak memory with {count:,} saved games: {peak_megabytes(count):.0f} MiB")


if __name__ == "__main__":
    main()
