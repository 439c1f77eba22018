"""Our own tools against the truth, on the small pack. Figures are in lives a hand.

It trains our recipe, solves the policy along the way, and then asks what the other two
methods of `exploit` find.
"""

import argparse
import dataclasses
import itertools
import random
import time
from pathlib import Path

import numpy as np

from thirtyone.agents import Agent, Policy, load_agent
from thirtyone.agents.search.action_probabilities import KnownPlayer
from thirtyone.agents.search.comparison import Estimate
from thirtyone.env import BatchEnv, Game, Rules
from thirtyone.env.core.win_chance import chance_table, standing_of
from thirtyone.env.open_spiel import ThirtyOneGame
from thirtyone.evaluation import exploitability
from thirtyone.evaluation.charts import new_figure, save_figure
from thirtyone.evaluation.exploits.local_response import Searcher
from thirtyone.evaluation.intervals import Z95
from thirtyone.training import Config, train
from thirtyone.training.best_response import exploit

SMALL, SEED = Rules.preset("small"), 2043
SHARES = 0.02, 0.05, 0.1, 0.25, 0.5, 0.75, np.inf
WAYS = {"likeliest move": 0.0, "sampling": 1.0}


def with_margin(returns: np.ndarray) -> str:
    return f"{returns.mean():.3f} ± {Z95 * Estimate.of(returns).error:.3f}"


def by_training(agent: Agent, steps: int, hands: int = 400_000) -> str:
    """The counter-strategy's return, counted on fresh hands."""
    counter = exploit(agent, SMALL, SEED, games=20_000, steps=steps).policy.agent()
    batch = BatchEnv(hands // 20, 2, SMALL, "compact", "lives", seed=SEED, episode="hand")
    returns, rows = [], np.arange(batch.num_games)
    for _ in range(20):
        now, playing = batch.reset(), np.ones(batch.num_games, bool)
        own = (now.seat + rows) % 2
        while playing.any():
            now = batch.step(np.where(now.seat == own, *map(batch.actions, (counter, agent))))
            ended, playing = playing & now.done, playing & ~now.done
            returns.append((now.reward[rows, own] - now.reward[rows, 1 - own])[ended])
    return with_margin(np.concatenate(returns) * (1 - dealt_31()))


def dealt_31() -> float:
    """An environment deals such hands again. They are worth 0, averaged over the seats."""
    return 2 / len(list(itertools.combinations(SMALL.cards, 3)))


def by_search(agent: Agent, hands: int) -> str:
    """Summed advantages over single hands, with a void hand worth nothing."""
    player, rng, gains = KnownPlayer(agent, SMALL, "a search"), np.random.default_rng(SEED), []
    returns = np.zeros_like(chance_table(2))
    returns[0], returns[standing_of(1, 0, 0)] = -1, 1  # Out, and the only one in.
    for number in range(hands):
        game = Game(2, SMALL, int(rng.integers(2**62)), dealer=1)
        searcher = Searcher(player, returns, rng)
        while not game.results:
            view = game.view(game.to_move)
            game.step(searcher.act(view) if view.seat == number % 2 else searcher.usual_move(view))
        gains.append(sum(change.advantage for change in searcher.changes))
    return with_margin(np.array(gains))


def count_information_states(enough: int = 10**6) -> None:
    game, seen, hands = ThirtyOneGame(rules=SMALL), set(), 0
    while len(seen) < enough:
        state, hands = game.new_initial_state(), hands + 1
        while not state.is_terminal():
            if not state.is_chance_node():
                seen.add(state.information_state_string())
            legal = state.legal_actions()
            state.apply_action(random.choices(legal, [0.1 if a == 2 else 1 for a in legal])[0])
    print(f"{len(seen):,} information states were met in {hands:,} hands")


def snapshots(run: Path, steps: int) -> dict[float, Policy]:
    """By the millions of decisions behind them."""
    kept: dict[float, Policy] = {}

    def keep(done: float, total: float, note: str) -> None:
        if done >= SHARES[len(kept)]:
            kept[done * steps / 1e6] = Policy.load(run)

    recipe = {"rules": "small", "minibatches": 32, "learning_rate": 0.0015}
    train(Config(steps=steps, eval_games=0, save_seconds=0, **recipe), run, progress=keep)
    return kept | {steps / 1e6: Policy.load(run)}


def played(policy: Policy, way: str) -> Agent:
    return dataclasses.replace(policy, temperature=WAYS[way]).agent()


def solved(agent: Agent, name: str) -> float:
    began, found = time.perf_counter(), exploitability(agent, SMALL)
    print(f"{name}: {found:.4f}, in {time.perf_counter() - began:.0f} s", flush=True)
    return found


def main(out: Path, steps: int, counter_steps: int, hands: int) -> None:
    policies, figure = snapshots(out, steps), new_figure(out / "curve.png", 6, 3.4)
    panel, chance = figure.subplots(), load_agent("random")
    rows = {"`random`": (chance, solved(chance, "random"))}
    for way in WAYS:
        curve = [solved(played(policy, way), way) for policy in policies.values()]
        panel.plot(list(policies), curve, "o-", markersize=4, label=way)
        rows[f"Trained, {way}"] = played(policies[steps / 1e6], way), curve[-1]
    panel.set(xlabel="Million decisions", ylabel="Exact exploitability, in lives a hand")
    panel.set(xlim=(0, None), ylim=(0, None))
    panel.grid(alpha=0.3)
    panel.legend()
    save_figure(figure, out / "curve.png")
    print("| Agent | Exact | `--method train` | `--method search` |\n|---|---|---|---|")
    for name, (agent, exact) in rows.items():
        found = by_training(agent, counter_steps), by_search(agent, hands)
        print(f"| {name} | {exact:.3f} | {' | '.join(found)} |", flush=True)
    count_information_states()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a new folder for the run and the picture")
    parser.add_argument("--steps", type=int, default=10_000_000)
    parser.add_argument("--counter-steps", type=int, default=2_000_000, help="from each start")
    parser.add_argument("--hands", type=int, default=2000, help="for the search")
    main(**vars(parser.parse_args()))
