"""What a seed gives, as digests: recorded with release 0.1.0, or for wide tables with 0.2.0.

Never record them again: people cite these baselines and observations.
"""

import functools
import hashlib
import itertools
import json
import random

import numpy as np
import pytest
from helpers import HOUSE_RULES, SAMPLES, positions

from thirtyone.agents import LEVELS
from thirtyone.env import BatchEnv, Rules
from thirtyone.evaluation import evaluate

RULES = "county", "three-lives", Rules(2, 30, turn_limit=9)
WIDE_RULES = "three-lives", *(Rules(1, **HOUSE_RULES[n]) for n in (3, 4))


def rules_for(players):
    return RULES if players <= 4 else WIDE_RULES


def moves(agent, players):
    for seed, rules in enumerate(rules_for(players)):
        games, count = [], players if agent == "net-v1" else 12
        evaluate(agent, "medium", players, count, rules, seed, on_game=games.append)
        yield from (game.moves for game in sorted(games, key=lambda game: game.index))


def observations(encoding, reward, players):
    batch = BatchEnv(32, players, list(rules_for(players)), encoding, reward=reward, seed=players)
    batch.reset()
    for step in range(200):
        now = batch.step(batch.actions("easy") if step % 8 else batch.random_actions())
        yield from (*now, batch.state())


def sampled_hands(players):
    for seed, rules in enumerate(rules_for(players)):
        for game in positions(seed, players, rules, every=5):
            yield repr(game.view(game.to_move).sample(seed).hands).encode()


def open_spiel_tensors(players):
    from thirtyone.env.open_spiel import pyspiel

    game, rng = pyspiel.load_game("python_thirtyone", {"players": players}), random.Random(players)
    for state in (game.new_initial_state() for _ in range(8)):
        while not state.is_terminal():
            if not state.is_chance_node():
                yield from (state.information_state_tensor(), state.observation_tensor())
            state.apply_action(rng.choice(state.legal_actions()))
        yield state.returns()


KINDS = {agent: functools.partial(moves, agent) for agent in ("random", *LEVELS, "net-v1")}
for pair in (("cards", "win"), ("compact", "win_chance"), ("history", "lives")):
    KINDS[" ".join(pair)] = functools.partial(observations, *pair)
KINDS |= {"sample": sampled_hands, "open_spiel": open_spiel_tensors}
CASES = list(itertools.product(KINDS, (2, 3, 4)))
CASES += [(kind, 7) for kind in KINDS if kind not in ("net-v1", "open_spiel")]


def digest(kind, players):
    whole = hashlib.sha256()
    for each in KINDS[kind](players):
        whole.update(each if isinstance(each, bytes) else np.array(each, "f2", order="C"))
    return whole.hexdigest()[:16]


@pytest.mark.parametrize(("kind", "players"), CASES)
def test_a_seed_gives_what_it_gave(kind, players):
    sample = "frozen-play.json" if players <= 4 else "frozen-play-wide.json"
    recorded = json.loads((SAMPLES / sample).read_text())
    assert digest(kind, players) == recorded[f"{kind} {players}"]
