"""Short packs, and one hand as an OpenSpiel game."""

import random

import numpy as np
import pyspiel
import pytest
from helpers import refusal

import thirtyone.env.open_spiel  # noqa: F401
from thirtyone.agents import from_open_spiel
from thirtyone.env import BatchEnv, Game, Rules, aec_env, load_rules
from thirtyone.evaluation import evaluate

PIQUET = " ".join(rank + suit for suit in "SHDC" for rank in (*"789JQKA", "10"))


def test_a_pack_is_the_same_however_it_is_written(tmp_path):
    (tmp_path / "family.toml").write_text(f'deck = "{PIQUET.lower()}"\nturn_limit = 30')
    rules = load_rules("family.toml")
    assert rules == Rules(deck=PIQUET.split()[::-1], turn_limit=30) == load_rules(rules.to_dict())
    assert sorted(Game(4, rules).deck(0)) == list(rules.cards) and len(rules.cards) == 32
    assert Rules(deck=range(52)) == Rules()


@pytest.mark.parametrize("make", [Game, aec_env, lambda *table: BatchEnv(4, *table)])
def test_a_pack_too_small_for_the_table_is_refused(make):
    with pytest.raises(ValueError, match="8 cards is too small for 3 players"):
        make(3, Rules.preset("tiny"))


def test_commands_refuse_it_too(capsys):
    for command in (("evaluate", "--players", 3), ("play", "--vs", "easy", "--vs", "easy")):
        assert "too small" in refusal(capsys, *command, "--rules", "tiny")


@pytest.mark.parametrize("agent", ["easy", "medium", "hard", "expert", "net"])
def test_every_agent_plays_every_pack(agent):
    for rules, players in (("tiny", 2), ("small", 3), (Rules(2, deck=PIQUET), 4)):
        result = evaluate(agent, "random", players, 240, rules)
        assert result.win_rate > 1 / players


def some_states(game, rng):
    state = game.new_initial_state()
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(rng.choices(*zip(*state.chance_outcomes(), strict=True))[0])
        else:
            yield state.clone()
            legal = state.legal_actions()
            state.apply_action(rng.choices(legal, [0.2 if a == 2 else 1 for a in legal])[0])


@pytest.mark.parametrize("players", [2, 3, 4])
def test_open_spiels_own_check(players):
    game = pyspiel.load_game("python_thirtyone", {"players": players})
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)


@pytest.mark.parametrize(("players", "rules"), [(2, "small"), (3, "county")])
def test_a_resampled_state_looks_the_same_to_the_mover_alone(players, rules):
    game = pyspiel.load_game("python_thirtyone", {"players": players, "rules": rules})
    rng, changed, tensors = random.Random(0), 0, {}
    for state in (state for _ in range(12) for state in some_states(game, rng)):
        seat = state.current_player()
        other, told = (
            state.resample_from_infostate(seat, rng.random),
            state.information_state_string(),
        )
        assert other.information_state_string(seat) == told
        assert other.observation_tensor(seat) == state.observation_tensor(seat)
        tensor = np.array(state.information_state_tensor(seat)).tobytes()
        assert tensors.setdefault(tensor, told) == told
        changed += str(other) != str(state)
    assert changed > 20


def test_an_open_spiel_policy_takes_a_seat_in_whole_games():
    from open_spiel.python.policy import UniformRandomPolicy

    agent = from_open_spiel(UniformRandomPolicy(pyspiel.load_game("python_thirtyone")))
    low, high = evaluate(agent, "random", games=100).ci95
    assert low < 0.5 < high
