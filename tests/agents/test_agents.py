import json
import pickle

import numpy as np
import pytest
import safetensors.numpy
from helpers import SAMPLES, dealt, positions, python

from thirtyone.agents import (
    DESCRIPTIONS,
    AgentError,
    Policy,
    checked_action,
    from_policy,
    load_agent,
)
from thirtyone.agents.policy import MAX_FILE_BYTES, SHIPPED
from thirtyone.env import Rules, get_encoding
from thirtyone.evaluation import evaluate

VIEW = dealt("KH QH 2C", "8S 6H 3C").view(0)


@pytest.mark.parametrize("name", list(DESCRIPTIONS))
@pytest.mark.parametrize(
    ("players", "rules"), [(2, Rules(9, 30)), (3, "three-lives"), (4, Rules(1))]
)
def test_every_agent_plays_legally_at_any_table_and_follows_its_seed(name, players, rules):
    views = [game.view(game.to_move) for game in positions(0, players, rules, every=7)][:20]
    agent, twin = load_agent(name, seed=1), load_agent(name, seed=1)
    for view in views:
        assert twin.act(view) == checked_action(agent, view)


def test_the_shipped_network_is_small_and_beats_medium():
    assert SHIPPED.stat().st_size <= 2_000_000
    assert evaluate("net", "medium", games=2000, seed=1).ci95[0] > 0.74


def test_the_shipped_network_does_not_knock_into_bluff_takes():
    # This counter-strategy wins 54% against a network trained without `barrier`.
    assert evaluate("net", SAMPLES / "bluffer.safetensors", games=1000, seed=1).ci95[0] > 0.6


def test_playing_needs_no_torch():
    code = "import sys, thirtyone.evaluation as e; e.evaluate('net', 'easy', games=2)"
    assert python("-c", f"{code}; print('torch' in sys.modules)").stdout == "False\n"


@pytest.mark.parametrize("encoding", ["cards", "compact"])
def test_from_policy_is_shown_what_an_environment_shows(encoding):
    for game in positions(1, every=9):
        view, shown = game.view(game.to_move), []

        def choose(observation, mask, shown=shown):
            shown.append((observation, mask))
            return np.array(np.flatnonzero(mask)[-1])

        assert from_policy(choose, encoding).act(view) in view.legal_actions
        np.testing.assert_equal(shown, [get_encoding(encoding).observe(view)])


def test_a_module_in_the_current_folder_can_hold_a_function_a_class_or_an_agent(tmp_path):
    (tmp_path / "mine_here.py").write_text(
        "built = []\n"
        "def knock(view): return view.legal_actions[-1]\n"
        "class Bot:\n"
        "    def __init__(self): built.append(self)\n"
        "    def act(self, view): return knock(view)\n"
        "bot = Bot()\n"
    )
    for name in ("knock", "bot", "Bot"):
        assert load_agent(f"mine_here:{name}").act(VIEW) == 2
    import mine_here

    mine_here.built.clear()
    evaluate("mine_here:Bot", "easy", games=6, workers=1)
    assert len(mine_here.built) == 1 + 6
    with pytest.raises(ValueError, match=r"there is no nobody; it has .*knock"):
        load_agent("mine_here:nobody")


def raises(view):
    raise KeyError("oops")


def cheats(view):
    return 3


@pytest.mark.parametrize(("agent", "said"), [(raises, "raised KeyError"), (cheats, "played 3")])
def test_a_faulty_agent_is_named_with_the_position(agent, said):
    with pytest.raises(AgentError, match=rf"agent {agent.__name__} {said}.*hand=\["):
        evaluate(agent, "easy", games=2)


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(ValueError, match=r"'expret': choose easy, medium, hard, expert, net"):
        load_agent("expret")


def policy_bytes(header=None, **tensors):
    inputs = get_encoding("compact").layout.size
    layer = {"policy.0.weight": np.zeros((8, inputs), "f4"), "policy.0.bias": np.zeros(8, "f4")}
    layer |= {f"policy.0.{part}": each for part, each in tensors.items()}
    stamp = {"format": "thirtyone-policy", "version": 1, "encoding": "compact"} | (header or {})
    return safetensors.numpy.save(layer, {"thirtyone": json.dumps(stamp)})


class Trap:
    def __reduce__(self):
        return open, ("sprung", "w")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (policy_bytes()[:-9], "cut short"),
        (b'{"moves": []}', "not a policy file"),
        (safetensors.numpy.save({"x": np.zeros(1)}), "not a thirtyone policy"),
        (policy_bytes({"version": 2}), "newer"),
        (policy_bytes({"encoding": "pixels"}), "encoding must be one of"),
        (policy_bytes({"temperature": "hot"}), "temperature"),
        (policy_bytes(bias=np.full(8, np.nan, "f4")), "NaN"),
        (policy_bytes(bias=np.zeros(8, "f8")), "float32"),
        (policy_bytes(weight=np.zeros((8, 5), "f4")), "wrong shape"),
        (pickle.dumps(Trap()), "pickle"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_policy_file_is_named_with_its_cause(tmp_path, content, cause):
    (tmp_path / "bad.safetensors").write_bytes(content)
    with pytest.raises(ValueError, match=rf"^bad\.safetensors: [^\n]*{cause}[^\n]*$"):
        load_agent("bad.safetensors")
    assert not (tmp_path / "sprung").exists()


def test_a_policy_past_the_size_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "huge", "wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(ValueError, match="larger than the limit"):
        load_agent("huge")


def test_a_temperature_makes_a_policy_sample(tmp_path):
    bias = np.log([0.2, 0.5, 0.3, 9, 9, 9, 9, 9], dtype="f4")
    (tmp_path / "likeliest").write_bytes(policy_bytes(bias=bias))
    policy = Policy.load("likeliest")
    Policy(policy.encoding, policy.tensors, temperature=1.0).save("sampling")
    for name, shares in [("likeliest", [0, 1, 0]), ("sampling", [0.2, 0.5, 0.3])]:
        agent = load_agent(name)
        made = np.bincount([agent.act(VIEW) for _ in range(2000)], minlength=3)
        assert made / 2000 == pytest.approx(shares, abs=0.04)
