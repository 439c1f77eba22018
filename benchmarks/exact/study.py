"""Five learners at equal CPU time, judged by exact exploitability. It makes a table and a plot.

Each seed's result is kept in the folder, so the same command goes on where it stopped.
"""

import argparse
import dataclasses
import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import torch

from thirtyone.agents import Policy
from thirtyone.env import load_rules
from thirtyone.env.open_spiel import ThirtyOneGame
from thirtyone.env.support.files import write_atomic
from thirtyone.evaluation import exploitability
from thirtyone.evaluation.charts import new_figure, save_figure
from thirtyone.training import Config, train
from thirtyone.training.comparison.results import seed_margin
from thirtyone.training.ppo import learner

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT))

from examples.open_spiel_learners import after, train_deep_cfr, train_nfsp  # noqa: E402

STEPS = {"minibatches": 32, "learning_rate": 0.0015}
OURS = {
    "Plain PPO": Config.load(ROOT / "benchmarks" / "baseline.toml"),
    "Our recipe": Config(**STEPS),
    "MMD": Config(loss="examples.mmd:MMD", entropy=0, final_entropy=0, barrier=0, **STEPS),
}
THEIRS = {"NFSP": train_nfsp, "Deep CFR": train_deep_cfr}
FIRST_SEED = 3101


def by_our_trainer(name: str, rules: str, seed: int, marks: np.ndarray) -> dict[str, Any]:
    """The policy samples its moves, as the other learners' do."""
    common = {"rules": rules, "players": 2, "temperature": 1, "eval_games": 0, "save_seconds": 0}
    config = dataclasses.replace(OURS[name], seed=seed, **common)
    seconds, policies = [], []

    def keep(share: float, *_: object) -> None:
        while len(seconds) < len(marks) - 1 and share * marks[-1] >= marks[len(seconds)]:
            seconds.append(share * marks[-1])
            policies.append(Policy.load(run))

    # The trainer's `minutes` go by the clock, which other work on the machine would disturb.
    cpu_clock = mock.patch.object(learner, "time", perf_counter=time.process_time)
    with tempfile.TemporaryDirectory() as folder, cpu_clock:
        warm_up = train(dataclasses.replace(config, steps=4096), Path(folder, "warm-up"))
        run, timed = Path(folder, "run"), {"steps": None, "minutes": marks[-1] / 60}
        result = train(dataclasses.replace(config, **timed), run, progress=keep)
        if not (warm_up.finished and result.finished):
            raise KeyboardInterrupt
        last = Policy.load(run)
    return {
        "decisions": result.steps,
        "seconds": [*seconds, result.seconds],
        "exploitability": [exploitability(each.agent(), rules) for each in (*policies, last)],
        "likeliest": exploitability(dataclasses.replace(last, temperature=0).agent(), rules),
    }


def by_open_spiel(name: str, rules: str, seed: int, marks: np.ndarray) -> dict[str, Any]:
    training = THEIRS[name](ThirtyOneGame(rules=load_rules(rules)), seed)
    spent, seconds, values = 0.0, [], []
    for mark in marks:
        began = time.process_time()
        agent = after(mark - spent, training)
        seconds.append(spent := spent + (trained := time.process_time()) - began)
        values.append(exploitability(agent, rules))
    return {"seconds": seconds, "exploitability": values, "solving": time.process_time() - trained}


def with_margin(values: list[float]) -> str:
    margin = f"{seed_margin(np.array(values)):.4f}" if len(values) > 1 else "?"
    return f"{np.mean(values):.4f} ± {margin}"


def report(
    results: dict[str, list[dict[str, Any]]], rules: str, marks: np.ndarray, picture: Path
) -> None:
    figure = new_figure(picture, 6.5, 3.8)
    panel = figure.subplots()
    print("| Learner | CPU seconds | Exploitability | Each seed | Likeliest move |")
    print("|---|---|---|---|---|")
    for marker, (name, seeds) in zip("os^Dv", results.items(), strict=False):
        seconds, values = (np.array([e[k] for e in seeds]) for k in ("seconds", "exploitability"))
        each = ", ".join(f"{value:.4f}" for value in values[:, -1])
        greedy = with_margin([seed["likeliest"] for seed in seeds]) if name in OURS else ""
        cells = name, f"{seconds[:, -1].mean():.0f}", with_margin(values[:, -1]), each, greedy
        print(f"| {' | '.join(cells)} |")
        times = seconds.mean(axis=0)
        panel.loglog(times, values.mean(axis=0), marker=marker, markersize=4, label=name)
        panel.fill_between(times, values.min(axis=0), values.max(axis=0), alpha=0.2)
    panel.set(xlabel="CPU seconds of training", ylabel="Exact exploitability, in lives a hand")
    panel.set_title(f"On {rules}: the mean of the seeds, and their range", fontsize=11)
    panel.set_xticks(marks, [f"{each:g}" for each in marks])
    panel.yaxis.set_major_formatter("{x:g}")
    panel.set_xticks([], minor=True)
    panel.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    save_figure(figure, picture)


def main(
    out: Path, rules: str, seconds: float, seeds: int, points: int, learners: list[str]
) -> None:
    torch.set_num_threads(1)
    torch.optim.Adam([torch.zeros(1)])  # Its slow imports are no part of anybody's training.
    folder, marks = out / f"{rules}-{seconds:g}s-{points}", seconds / 2.0 ** np.arange(points)[::-1]
    folder.mkdir(parents=True, exist_ok=True)
    results: dict[str, list[dict[str, Any]]] = {name: [] for name in learners}
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        for name in learners:
            if not (saved := folder / f"{name.lower().replace(' ', '-')}-{seed}.json").exists():
                print(f"Training {name}, seed {seed}", file=sys.stderr, flush=True)
                found = (by_our_trainer if name in OURS else by_open_spiel)(
                    name, rules, seed, marks
                )
                write_atomic(saved, json.dumps(found))
            results[name].append(json.loads(saved.read_text()))
    report(results, rules, marks, folder / "study.png")
    print(f"The picture is in {folder / 'study.png'}", file=sys.stderr)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a folder for the results and the picture")
    parser.add_argument("--rules", default="tiny", choices=["tiny", "small"])
    parser.add_argument("--seconds", type=float, default=40, help="of CPU time, for each seed")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument(
        "--points", type=int, default=5, help="solved at the end, half way, a quarter..."
    )
    names = [*OURS, *THEIRS]
    parser.add_argument("--learners", nargs="+", default=names, choices=names)
    main(**vars(parser.parse_args()))
