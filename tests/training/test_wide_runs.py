"""A run with five players or more uses the wide form of its encoding."""

import pytest
from helpers import HOUSE_RULES
from tiny_runs import tiny
from torch import nn

from thirtyone.agents import Policy, load_agent
from thirtyone.evaluation import evaluate
from thirtyone.training import Config, train
from thirtyone.training.best_response import _starts


class Small(nn.Module):
    def __init__(self, encoding):
        super().__init__()
        self.layer = nn.Linear(encoding.layout.size, encoding.num_actions + 1)

    def forward(self, observations):
        out = self.layer(observations)
        return out[:, 1:], out[:, 0]


@pytest.mark.parametrize(
    "settings",
    [
        {"opponents": ["self", "past", "medium"]},
        {"encoding": "cards", "eval_games": 9, "eval_against": ["easy"]},
        {"encoding": "history", "network": f"{__name__}:Small"},
    ],
    ids=["compact", "cards", "own"],
)
def test_a_run_at_nine_seats_gives_an_agent_for_them(tmp_path, settings):
    config = tiny(steps=1024, players=[2, 9], rules=HOUSE_RULES, **settings)
    assert config.encoding == settings.get("encoding", "compact") + "-9"
    train(config, out=tmp_path / "run")
    assert evaluate(tmp_path / "run", "easy", players=9, games=9, rules={"lives": 1}).games == 9


@pytest.mark.parametrize("encoding", ["compact", "history"])
def test_a_narrow_run_can_start_a_wide_one(tmp_path, encoding):
    train(tiny(steps=512, encoding=encoding), out=tmp_path / "few")
    start = {"init": str(tmp_path / "few"), "learning_rate": 0}
    train(tiny(steps=512, encoding=encoding, players=6, **start), out=tmp_path / "many")
    few, many = (Policy.load(tmp_path / name) for name in ("few", "many"))
    assert (many.tensors["policy.0.weight"] == few.widened().tensors["policy.0.weight"]).all()


def test_a_finish_at_a_wide_table_makes_the_whole_run_wide():
    assert Config(finish={"players": 5}).encoding == "compact-9"
    assert Config(players=5, finish={"players": 2}).stages()[1].config.encoding == "compact-9"


@pytest.mark.parametrize("name", ["net", "net-v1"])
def test_a_counter_strategy_starts_from_nets_first_weights_only_once(name):
    assert list(_starts(load_agent(name))) == ["scratch", "own"]
    assert list(_starts(load_agent("easy"))) == ["scratch", "net"]
