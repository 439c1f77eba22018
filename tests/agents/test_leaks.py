"""Change what a seat cannot see, and nothing that it is given, or does, may change."""

import pickle
import random

import numpy as np
import pytest
from helpers import dealt, patient_move, play, positions

from thirtyone.agents import load_agent
from thirtyone.env import DRAW, THROW, Game, aec_env, get_encoding
from thirtyone.env.core.state import FIRST_ROW
from thirtyone.evaluation import analyse

AGENTS = "random", "easy", "medium", "hard", "expert", "net"


def twins(seed, players):
    """Two decks, and moves after which the mover cannot tell them apart."""
    rng, game, moves = random.Random(seed), Game(players, seed=seed, dealer=0), []
    for _ in range(rng.randrange(14)):
        moves.append(patient_move(game, rng))
        game.step(moves[-1])
    deck, view = list(game.deck(0)), game.view(game.to_move)
    seen = {*view.hand, *view.pile, *(move.card for move in view.history)}
    hidden = [card for card in deck if card not in seen]
    swap = dict(zip(hidden, rng.sample(hidden, len(hidden)), strict=True))
    other = [swap.get(card, card) for card in deck]
    twin = Game(players, dealer=0, decks=[other])
    for move in moves:
        if not (game.results or twin.results):
            twin.step(move)
    return None if game.results or twin.results else (deck, other, moves)


def environments(players, encoding="cards", render_mode="ansi", seeds=20):
    cases = [case for seed in range(seeds) if (case := twins(seed, players))]
    assert len(cases) > seeds / 2
    for *decks, moves in cases:
        pair = []
        for seed, deck in enumerate(decks):
            env = aec_env(players, encoding=encoding, render_mode=render_mode)
            env.reset(seed, {"dealer": 0, "decks": [deck]})
            for move in moves:
                view = env.game.view(env.game.to_move)
                allowed = np.flatnonzero(env.last()[0]["action_mask"])
                env.step(next(a for a in allowed if env.encoding.action(view, a) == move))
            pair.append(env)
        assert not np.array_equal(pair[0].state(), pair[1].state())
        yield pair


def game_pairs(players, seeds=20):
    for one, other in environments(players, seeds=seeds):
        yield one.game, other.game, one.game.to_move


@pytest.mark.parametrize("players", [2, 3, 4])
def test_views_and_samples(players):
    for one, other, seat in game_pairs(players):
        first, second = one.view(seat), other.view(seat)
        assert first == second and hash(first) == hash(second)
        assert pickle.dumps(first) == pickle.dumps(second)
        assert pickle.dumps(first.sample(7)) == pickle.dumps(second.sample(7))


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize(
    ("encoding", "mode"), [("cards", "ansi"), ("compact", "rgb_array"), ("history", "ansi")]
)
def test_observations_masks_infos_and_renders(players, encoding, mode):
    for one, other in environments(players, encoding, mode):
        np.testing.assert_equal(one.last(), other.last())
        np.testing.assert_equal(one.render(), other.render())


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("name", AGENTS)
def test_agents_alone_and_in_batches(players, name):
    agent = load_agent(name)
    for one, other, seat in game_pairs(players):
        alone = agent.act_with_key(one.view(seat), 9)
        assert agent.act_with_key(other.view(seat), 9) == alone
        for game in (one, other):  # In a batch an agent is handed the whole state.
            assert agent.act_rows(game.states, FIRST_ROW, np.array([9])).tolist() == [alone]


def test_the_analysis_and_the_coach():
    for one, other, seat in game_pairs(3, seeds=5):
        assert analyse(one.view(seat), samples=40) == analyse(other.view(seat), samples=40)
        assert load_agent("coach").act(one.view(seat)) == load_agent("coach").act(other.view(seat))


def test_nobody_can_tell_whether_a_thrown_card_was_just_drawn():
    back = play(dealt("KH QH 2C", "8S 6H 3C", stock="9D"), "draw", "9D")
    swapped = play(dealt("KH QH 9D", "8S 6H 3C", stock="2C"), "draw", "9D")
    assert pickle.dumps(back.view(1)) == pickle.dumps(swapped.view(1))


@pytest.mark.parametrize("encoding", ["cards", "compact", "history"])
def test_off_turn_the_movers_cards_do_not_show(encoding):
    games = [play(dealt(hand, "8S 6H 3C"), "draw") for hand in ("KH QH 2C", "AD 5D 9S")]
    seen = [get_encoding(encoding).observe_rows(game.states, FIRST_ROW, 1) for game in games]
    np.testing.assert_equal(seen[0], seen[1])
    assert not seen[0][1].any()


def test_a_view_cannot_be_changed_and_stays_as_it_was():
    game = dealt("KH QH 2C", "8S 6H 3C")
    view = game.view(0)
    with pytest.raises(AttributeError):
        view.seat = 1
    game.step(DRAW)
    assert len(view.hand) == 3 and view != game.view(0)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_sample_fits_the_view_and_can_be_played_out(players):
    for number, game in enumerate(positions(players, players, "three-lives", every=11)):
        view = game.view(number % players)
        sample = view.sample(number)
        assert sample.view(view.seat) == view
        assert list(map(len, sample.hands)) == list(map(len, game.hands))
        held = [card for hand in sample.hands for card in hand] + list(view.pile)
        assert len(set(held)) == len(held) == 52 - view.stock_size
        assert all(set(known) <= set(sample.hands[s]) for s, known in enumerate(view.known))
        while not sample.over:
            sample.step(min(sample.legal_actions()[-1], THROW + 51))
        assert sample.results[: len(view.results)] == view.results
