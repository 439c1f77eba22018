"""The time that some work takes here, as a ratio to its time in another installation.

    python benchmarks/versions/turns.py OTHER/.venv/bin/python --only review

Each installation does the work in a process of its own, and the two take turns. It is CPU time.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

sys.path.append(os.path.join(os.path.dirname(__file__), os.pardir))

import speed  # It limits the threads, so it comes before the package.

from thirtyone.agents import load_agent
from thirtyone.env import Game, Rules
from thirtyone.env.record import Record, Seat
from thirtyone.evaluation import evaluate
from thirtyone.evaluation.review import review_game
from thirtyone.training import Config, train


def played(seed: int, level: str) -> Record:
    record = Record.new(Rules(), [Seat("You"), Seat("Net", "net")], seed)
    game, moves, agents = record.start(), [], [load_agent(level, seed), load_agent("net")]
    while not game.over:
        moves.append(agents[game.to_move].act(game.view(game.to_move)))
        game.step(moves[-1])
    return record.extended(moves, game)


def expert() -> speed.Work:
    agent = load_agent("expert")
    for seed in itertools.count():
        game, decisions = Game(seed=seed), 0
        while not game.over:
            game.step(agent.act(game.view(game.to_move)))
            decisions += 1
        yield decisions


def levels() -> speed.Work:
    for seed in itertools.count():
        yield evaluate("expert", "hard", games=20, seed=seed, workers=1).games


def training() -> speed.Work:
    while True:
        with tempfile.TemporaryDirectory() as folder:
            yield train(Config(steps=2**19, eval_games=0), os.path.join(folder, "run")).steps


def reviews() -> speed.Work:
    for seed, level in enumerate(itertools.cycle(["medium", "hard", "expert"])):
        review_game(played(seed, level))
        yield 1


def grading() -> speed.Work:
    for seed in itertools.count():
        evaluate("medium", "hard", games=100 if seed else 2, seed=seed, grade=True)
        yield 1


WORK = {  # What to do, and how many of its units make a turn.
    "aec": (speed.aec, 20_000),
    "cards": (lambda: speed.batch("cards"), 500_000),
    "compact": (lambda: speed.batch("compact"), 300_000),
    "training": (training, 1),
    "expert": (expert, 2_000),
    "levels": (levels, 1),
    "hint": (lambda: speed.hints_at(2), 3),
    "review": (reviews, 1),
    "grading": (grading, 1),
}


def serve(name: str) -> None:
    make, units = WORK[name]
    next(work := make())
    for _ in sys.stdin:
        began, done = time.process_time(), 0
        while done < units:
            done += next(work)
        print((time.process_time() - began) / done, flush=True)


def turns(python: str, name: str) -> Iterator[float]:
    command, pipe = [python, __file__, python, "--serve", name], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1) as child:
        assert child.stdin and child.stdout
        while True:
            child.stdin.write("\n")
            yield float(child.stdout.readline())


def compare(name: str, other: str, rounds: int) -> None:
    both = zip(turns(sys.executable, name), turns(other, name), strict=True)
    pairs = list(itertools.islice(both, rounds))
    ours, theirs = map(statistics.mean, zip(*pairs, strict=True))
    low, median, high = statistics.quantiles([one / another for one, another in pairs])
    print(
        f"{name}: {ours:.3g} s each, {ours / theirs:.2f}x the other's {theirs:.3g} s; "
        f"by turn {median:.2f}, with quartiles {low:.2f} and {high:.2f}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=os.path.abspath, help="the other installation's Python")
    parser.add_argument("--only", choices=WORK, action="append")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--serve", choices=WORK, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve(options.serve)
    for chosen in () if options.serve else options.only or WORK:
        compare(chosen, options.other, options.rounds)
