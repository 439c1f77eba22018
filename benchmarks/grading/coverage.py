"""Whether the graded win rate is unbiased, its interval honest, and how many games it saves.

Short graded matches, one for each seed, are set beside one long counted match. Each match's figures
are added to a file as it ends, so the same command goes on where it stopped.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from thirtyone.agents import load_agent
from thirtyone.agents.search.comparison import Estimate
from thirtyone.evaluation import PlayedGame, evaluate
from thirtyone.evaluation.grading.blend import blended, win_rate_from
from thirtyone.evaluation.grading.grade import grade_each, playable
from thirtyone.evaluation.intervals import Z95, rate_interval

BASELINE = str(Path(__file__).parents[1] / "baseline.safetensors")
MATCHES = {
    "Medium v Easy": ("medium", "easy"),
    "Hard v Medium": ("hard", "medium"),
    "The baseline v Medium": (BASELINE, "medium"),
}
FIRST_SEED, LONG_SEED = 2600, 2599


def graded(title: str, games: int, seed: int) -> dict:
    agent, opponent = MATCHES[title]
    played: list[PlayedGame] = []
    evaluate(agent, opponent, games=games, seed=seed, workers=1, on_game=played.append)
    played.sort(key=lambda game: game.index)
    began, rival = time.process_time(), playable(load_agent(opponent), opponent)
    figures = [game.figures for game in grade_each(played, rival, seed, workers=1)]
    return {"job": [title, games, seed], "figures": figures, "cpu": time.process_time() - began}


def counted(title: str, games: int, seed: int) -> dict:
    result = evaluate(*MATCHES[title], games=games, seed=seed, workers=1)
    return {"job": [title, games, seed], "win_rate": result.win_rate, "ci95": result.ci95}


def resampled_coverage(figures: np.ndarray, truth: float) -> float:
    """Over matches of 100 games, drawn from all the deals, once their mean is set to the truth."""
    deals, rng = np.concatenate(figures) - figures.mean(axis=(0, 1, 2)), np.random.default_rng(0)
    intervals = [win_rate_from(truth + rng.choice(deals, 50))[1] for _ in range(2_000)]
    return float(np.mean([low <= truth <= high for low, high in intervals]))


def row(title: str, long: dict, matches: list[dict]) -> str:
    truth, doubt = long["win_rate"], np.ptp(long["ci95"]) / 2
    figures = np.array([each["figures"] for each in matches]).reshape(len(matches), -1, 2, 3)
    rates, intervals = map(np.array, zip(*map(win_rate_from, figures), strict=True))
    wins = figures[..., -1].sum(axis=2).astype(int)
    paired = np.array([rate_interval(np.bincount(each, minlength=3)) for each in wins])
    bias, error = Estimate.of(rates - truth)
    covered = np.count_nonzero((intervals[:, 0] <= truth) & (truth <= intervals[:, 1]))
    widths = [np.sqrt(np.mean(np.ptp(each, axis=1) ** 2)) for each in (paired, intervals)]
    by_variance = np.var(wins / 2) / np.var([blended(each.mean(axis=1)) for each in figures])
    cells = [
        f"{100 * truth:.1f} ± {100 * doubt:.1f}",
        f"{100 * bias:+.1f} ± {100 * np.hypot(Z95 * error, doubt):.1f}",
        f"{covered} of {len(matches)}",
        f"{resampled_coverage(figures, truth):.1%}",
        *(f"± {50 * width:.1f}" for width in widths),
        f"{(widths[0] / widths[1]) ** 2:.1f}",
        f"{by_variance:.1f}",
        f"{sum(each['cpu'] for each in matches) / figures[..., 0].size:.2f}",
    ]
    return f"| {title} | {' | '.join(cells)} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="where the figures are kept")
    parser.add_argument("--games", type=int, default=50, help="in each graded match")
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--long", type=int, default=40_000, help="games in the counted match")
    parser.add_argument("--workers", type=int, default=-1)
    arguments = parser.parse_args()
    arguments.file.touch()
    kept = {tuple(e["job"]): e for e in map(json.loads, arguments.file.read_text().splitlines())}
    seeds = range(FIRST_SEED, FIRST_SEED + arguments.seeds)
    jobs = {(title, arguments.long, LONG_SEED): counted for title in MATCHES}
    jobs |= {(title, arguments.games, seed): graded for seed in seeds for title in MATCHES}
    missing = (delayed(work)(*job) for job, work in jobs.items() if job not in kept)
    for done in Parallel(arguments.workers, return_as="generator_unordered")(missing):
        assert done
        kept[tuple(done["job"])] = done
        with arguments.file.open("a") as file:
            print(json.dumps(done), file=file)
    print(
        "| Match | Counted | Bias | Covered | Resampled | Counted margin | Graded margin "
        "| Games saved | By variance | CPU-seconds a game |\n" + "|---" * 10 + "|"
    )
    for title in MATCHES:
        matches = [kept[title, arguments.games, seed] for seed in seeds]
        print(row(title, kept[title, arguments.long, LONG_SEED], matches))
