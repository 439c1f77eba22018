import numpy as np
import pytest
from tiny_runs import logged, stop_at, tiny, weights

from thirtyone.training import Config, train
from thirtyone.training.ppo.network import Network
from thirtyone.training.ppo.opponents import Opponents

FINISH = {"opponents": ["self", "past"], "snapshot_noise": 0.3, "num_games": 16, "minibatches": 1}
FINISHED = tiny(finish=FINISH | {"learning_rate": 0.0003}, finish_share=0.375)


def test_each_stage_has_its_own_batches_and_its_own_rise_and_fall_of_the_learning_rate():
    assert train(FINISHED, "run").steps == 6144
    steps, rates = zip(*logged("run", "policy/learning_rate"), strict=True)
    assert steps == (*range(512, 3840, 512), *range(3840, 6145, 256))
    warm_up = [1 / 3, 2 / 3, *[1] * 7]
    first = [0.002 * warm_up[k] * (1 - 512 * k / 3840) for k in range(8)]
    last = [0.0003 * warm_up[k] * (1 - k / 9) for k in range(9)]
    assert rates == pytest.approx(first + last)
    assert Config.load("run/config.toml") == FINISHED


def test_the_first_stage_is_a_plain_run_of_its_share():
    train(tiny(steps=3840), "plain")
    train(FINISHED, "both", progress=stop_at(0.625))
    for name, each in weights("plain").items():
        np.testing.assert_allclose(weights("both")[name], each, atol=1e-5)


@pytest.mark.parametrize("share", [0.3, 0.625, 0.8])
def test_a_run_resumes_exactly_before_at_and_after_the_turn(share):
    train(FINISHED, "whole")
    assert not train(FINISHED, "broken", progress=stop_at(share)).finished
    train(None, "broken", resume=True)
    np.testing.assert_equal(weights("broken"), weights("whole"))


def test_a_larger_budget_goes_back_to_the_first_stage():
    train(FINISHED, "run")
    longer = tiny(steps=12288, finish=FINISHED.finish, finish_share=0.375)
    assert train(longer, "run", resume=True).steps == 12288
    assert (6144 + 512, pytest.approx(0.002 / 5)) in logged("run", "policy/learning_rate")


@pytest.mark.parametrize(
    ("finish", "message"),
    [
        (3, "finish must be a table"),
        ({"entropi": 0}, "nearest valid one is 'entropy'"),
        ({"entropy": -1}, "finish.entropy must be"),
        ({"hidden": [8]}, "finish cannot change hidden"),
        ({"finish": {}}, "finish cannot change finish"),
        ({"num_games": 1, "opponents": ["self", "past"]}, "number of opponents"),
    ],
)
def test_a_bad_finish_is_refused_by_name(finish, message):
    with pytest.raises(ValueError, match=message):
        Config(finish=finish)


def test_a_missing_opponent_in_the_finish_is_refused_before_training(tmp_path):
    with pytest.raises(ValueError, match="nobody"):
        train(tiny(finish={"opponents": "nobody"}), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("noise", [0, 0.3])
def test_each_past_self_gets_new_noise_and_the_snapshot_stays_whole(noise):
    network, rng = Network([64], seed=1), np.random.default_rng(0)
    opponents = Opponents(["past"], noise)
    opponents.snapshots = [network.policy(1)]
    kept = network.policy(1).tensors
    one, other = (opponents.draw(4, rng)[0][0].policy.tensors for _ in range(2))
    for name in ("policy.0.weight", "policy.1.weight"):
        spread = kept[name].std()
        assert (one[name] - kept[name]).std() == pytest.approx(noise * spread, rel=0.1)
        assert (one[name] - other[name]).std() == pytest.approx(2**0.5 * noise * spread, rel=0.1)
    np.testing.assert_equal(opponents.snapshots[0].tensors, kept)
