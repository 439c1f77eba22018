"""The user's own models: in batches, with memory, and wherever an agent can sit."""

import functools
import json
import pickle

import gymnasium
import numpy as np
import pytest
import torch
from helpers import dealt, python, thirtyone

from thirtyone.agents import AgentError, Policy, from_logits, from_policy, load_agent
from thirtyone.env import ENV_ID, BatchEnv, Game, get_encoding
from thirtyone.evaluation import evaluate, tournament

NET = load_agent("net").policy


def best_allowed(observations, masks):
    assert (observations.dtype, masks.dtype) == (np.float32, np.int8)
    return np.where(masks, NET.logits(observations), -np.inf).argmax(axis=1)


def as_tensors(observations):
    return torch.tensor(NET.logits(observations), requires_grad=True)


LIKE_NET = {
    "logits": from_logits(NET.logits, "compact"),
    "tensors": from_logits(as_tensors, "compact"),
    "memory": from_logits(lambda seen, memory: (NET.logits(seen), memory), "compact", memory=3),
    "choices": from_policy(best_allowed, "compact", batched=True),
}


@pytest.mark.parametrize("kind", LIKE_NET)
def test_nets_own_weights_play_as_net_does_in_every_seat(kind):
    agent = LIKE_NET[kind]
    ours, theirs = (evaluate(each, "medium", 3, 60) for each in ("net", agent))
    np.testing.assert_equal(theirs.outcomes, ours.outcomes)
    seen = []
    for opponent in ("net", agent):
        envs = gymnasium.make_vec(ENV_ID, 8, opponents=[opponent])
        step = envs.reset(seed=1)
        for _ in range(20):
            step = envs.step(step[-1]["action_mask"].argmax(axis=1))
        seen.append(step[0])
    np.testing.assert_equal(*seen)
    view = dealt("KH QH 2C", "2S 3D 5C", pile="AH").view(0)
    assert agent.act(view) == load_agent("net").act(view)


def test_a_model_enters_a_tournament_and_sits_at_the_table(tmp_path):
    assert tournament([LIKE_NET["logits"], "random"], games=20).ratings[1].agent == "random"
    (tmp_path / "my_model.py").write_text(
        "from thirtyone.agents import from_logits, load_agent\n"
        "agent = from_logits(load_agent('net').policy.logits)\n"
    )
    done = python("-m", "thirtyone", "play", "--vs", "my_model:agent", input="d\n1\n" * 3 + "q\n")
    assert done.returncode == 0 and " threw " in done.stdout, done.stderr


def test_a_model_is_asked_about_many_games_at_once_and_samples_by_the_seed():
    sizes = []
    agent = from_logits(lambda seen: sizes.append(len(seen)) or seen[:, :56] * 0, "cards", 1.0)
    first, again, other = (evaluate(agent, "random", games=200, seed=s) for s in (1, 1, 2))
    assert max(sizes) >= 100 and 0.35 < first.win_rate < 0.65
    assert (first.outcomes == again.outcomes).all() and (first.outcomes != other.outcomes).any()


@pytest.mark.parametrize(
    ("agent", "said"),
    [
        (from_policy(lambda seen, masks: masks.argmin(axis=1), batched=True), "illegal"),
        (from_policy(lambda seen, masks: np.full(len(seen), 99), batched=True), "played 99"),
        (from_policy(lambda seen, masks: 0, batched=True), "whole numbers of shape"),
        (from_logits(lambda seen: seen[:, :7]), r"logits of shape \(\d+, 8\)"),
        (from_logits(lambda seen: seen[:, :8] * np.nan), "NaN"),
        (from_logits(lambda seen: 1 / 0), "ZeroDivisionError"),
        (from_logits(lambda seen, memory: seen[:, :8], memory=4), r"\(logits, memory\)"),
        (from_logits(lambda seen, memory: (seen[:, :8], seen), memory=4), "memory of shape"),
    ],
)
def test_a_wrong_answer_stops_the_match_with_its_cause(agent, said):
    with pytest.raises(AgentError, match=said):
        evaluate(agent, "easy", games=20)


def test_each_seat_of_each_game_has_its_own_memory_from_zero():
    counts = []

    def counting(seen, memory):
        counts.append(memory[:, 0].copy())
        return NET.logits(seen), memory + 1

    agent, batch = from_logits(counting, memory=2), BatchEnv(6, 3, "small")
    now, moves, restarts = batch.reset(), np.zeros((6, 3)), 0
    for _ in range(60):
        actions = batch.actions(agent)
        np.testing.assert_equal(counts[-1], moves[range(6), now.seat])
        moves[range(6), now.seat] += 1
        now = batch.step(actions)
        moves[now.done], restarts = 0, restarts + now.done.sum()
    assert restarts > 6


class Noting:
    def __init__(self, seeds, shift=0):
        self.seeds, self.shift = seeds, shift

    def reset(self, seed):
        self.seeds.append(seed)

    def act(self, view):
        assert self.seeds and len(view.histories) == len(view.results)
        return view.legal_actions[(len(view.history) + self.shift) % len(view.legal_actions)]


@pytest.mark.parametrize("opponent", ["easy", LIKE_NET["logits"]], ids=["alone", "in a batch"])
def test_a_partial_of_a_class_is_built_and_reset_for_each_game(opponent):
    first, again = [], []
    for seeds in (first, again):
        evaluate(functools.partial(Noting, seeds, shift=2), opponent, games=10)
    assert len(first) == 10 and first == again and len(set(first)) > 1


def test_finished_hands_keep_the_moves_after_a_seats_last_turn():
    game, agent, hands = Game(seed=3), load_agent("medium"), [[]]
    while not game.over:
        action = agent.act(game.view(game.to_move))
        hands[-1].append((game.to_move, min(action, 4)))
        game.step(action)
        hands += [[] for _ in range(len(game.results) + 1 - len(hands))]
    kinds = "draw", "take", "knock", "show", "throw"
    kept = [[(m.seat, kinds.index(m.kind)) for m in hand] for hand in game.view(0).histories]
    assert kept == hands[:-1] and pickle.loads(pickle.dumps(game.view(0))).histories


@pytest.mark.parametrize("encoding", ["cards", "compact", "history"])
def test_a_batch_makes_a_dataset_of_an_agents_play(encoding):
    batch = BatchEnv(16, encoding=encoding, reward="lives", illegal="raise")
    now, hands = batch.reset(), 0
    for _ in range(40):
        actions, view = batch.actions("net"), batch.arena.view(0)
        assert batch.encoding.action(view, actions[0]) == load_agent("net").act(view)
        now = batch.step(actions)
        np.testing.assert_equal(batch.hand_done, now.reward.any(axis=1))
        hands += batch.hand_done.sum()
    blocks = batch.encoding.layout.split(now.observation)
    one = batch.encoding.layout.split(now.observation[3])
    np.testing.assert_equal({name: each[3] for name, each in blocks.items()}, one)
    assert hands > 10


def test_outcomes_pair_two_matches():
    result = evaluate("hard", "easy", players=3, games=90)
    assert result.outcomes.shape == (30, 3) and result.outcomes.sum() == result.wins
    np.testing.assert_equal(evaluate("hard", "easy", 3, 30).outcomes, result.outcomes[:10])


def test_behaviour_shows_each_levels_habits(capsys):
    arguments = "evaluate", "easy", "--vs", "medium", "--games", 200, "--behaviour"
    sides = json.loads(thirtyone(capsys, *arguments, "--json")[1])["results"][0]["behaviour"]
    lowest = [min(map(float, side["knocks_by_score"])) for side in sides.values()]
    assert lowest == [27, 25] and sides["agent"]["hands"] == sides["opponent"]["hands"]
    assert sides["agent"]["knock_rate"] < sides["opponent"]["knock_rate"] < 1
    assert "and then paid" in thirtyone(capsys, *arguments)[1]


def test_a_policy_takes_a_name_and_plain_arrays_and_refuses_nan_at_once():
    size = get_encoding("compact").layout.size
    tensors = {"policy.0.weight": np.zeros((size, 8)).T, "policy.0.bias": list(range(8))}
    Policy("compact", tensors).save("plain.safetensors")
    assert evaluate("plain.safetensors", "easy", games=4).games == 4
    for bad in (np.nan, 1e300):
        with pytest.raises(ValueError, match="NaN or infinite"):
            Policy("compact", tensors | {"policy.0.bias": np.full(8, bad)})


@pytest.mark.parametrize("kind", ["logits", "tensors", "memory"])
def test_every_agent_built_on_logits_gives_its_probabilities(kind):
    game = dealt("KH QH 2C", "2S 3D 5C", pile="AH")
    liked = LIKE_NET[kind].preferences(game.view(0))
    assert liked == pytest.approx(load_agent("net").preferences(game.view(0)))
    assert tuple(liked) == game.legal_actions() and sum(liked.values()) == pytest.approx(1)
    assert LIKE_NET[kind].preferences(game.view(1)) == {}


def test_infinite_logits_still_give_probabilities():
    view, row = dealt("KH QH 2C", "2S 3D 5C").view(0), [-np.inf, np.inf, *[0] * 6]
    assert from_logits(lambda seen: [row]).preferences(view) == {0: 0, 1: 1, 2: 0}


def test_asking_for_probabilities_moves_neither_memory_nor_random_numbers():
    def drifting(seen, memory):
        memory += 1
        return np.sin(memory), memory * 1.1 + np.arange(8)

    games = []
    for asking in (False, True):
        game, agent, moves = Game(seed=2), from_logits(drifting, temperature=1, memory=8), []
        asked = []
        while not game.over:
            view = game.view(game.to_move)
            asked += [agent.preferences(view)] if asking else []
            moves.append(agent.act(view))
            game.step(moves[-1])
        games.append(moves)
    assert games[0] == games[1] and len({max(each.values()) for each in asked}) > 5


def test_a_long_match_gives_a_named_model_a_process_for_each_worker(tmp_path, monkeypatch):
    (tmp_path / "noting_model.py").write_text(
        "import os, pathlib\n"
        "from thirtyone.agents import from_logits\n"
        "def model(seen):\n"
        "    pathlib.Path(f'{os.getpid()}.pid').touch()\n"
        "    return seen[:, :8] + [0, 0, 2, 0, 0, 0, 0, 0]\n"
        "agent = from_logits(model)\n"
    )
    for name in ("_SECONDS_ALONE", "_SECONDS_WORTH_WORKERS"):
        monkeypatch.setattr(f"thirtyone.evaluation.matches.playing.executor.{name}", 0)
    match = "noting_model:agent", "random", 2, 16_000, "three-lives"
    np.testing.assert_equal(*(evaluate(*match, workers=n).outcomes for n in (2, 1)))
    assert len(list(tmp_path.glob("*.pid"))) > 1
