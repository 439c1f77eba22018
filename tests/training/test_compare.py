import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import python, refusal, thirtyone
from tiny_runs import logged, stop_at, tiny

from thirtyone.env import Rules
from thirtyone.evaluation import evaluate
from thirtyone.evaluation.intervals import t95
from thirtyone.training import compare, train
from thirtyone.training.comparison.curves import band
from thirtyone.training.comparison.groups import Run, grouped
from thirtyone.training.comparison.results import GroupResult
from thirtyone.training.runtime.tensorboard import logged_win_rates

SMALL = {"steps": 1024, "referee": False, "precondition": False, "learning_rate": 0.1}
SMALL |= {"eval_games": 20, "eval_every": 512, "eval_against": "random"}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for name, seed, width in [("a1", 1, 16), ("a2", 2, 16), ("b1", 1, 8)]:
        train(tiny(**SMALL, seed=seed, hidden=width), folder / name)
    train(tiny(**SMALL, seed=3), folder / "stopped", progress=stop_at(0.5))
    return folder


@pytest.fixture
def runs(trained):
    shutil.copytree(trained, "runs")


def test_runs_are_grouped_named_and_played_on_the_same_deals(capsys, runs):
    arguments = "compare", "runs/a1", "runs/b1", "runs/a2", "--vs", "random", "--games", 200
    wide, narrow = json.loads(thirtyone(capsys, *arguments, "--json")[1])["groups"]
    assert (wide["name"], wide["runs"]) == ("hidden=[16]", ["runs/a1", "runs/a2"])
    assert (narrow["name"], narrow["runs"]) == ("hidden=[8]", ["runs/b1"])
    alone = [evaluate(f"runs/{name}", "random", games=200) for name in ("a1", "a2", "b1")]
    (two,), (one,) = wide["results"], narrow["results"]
    assert two["win_rates"] == [each.win_rate for each in alone[:2]] and two["covers_seeds"]
    assert two["win_rate"] == pytest.approx(np.mean(two["win_rates"]))
    assert one["ci95"] == pytest.approx(alone[2].ci95) and not one["covers_seeds"]
    assert one["gain"] == pytest.approx(one["win_rate"] - two["win_rate"])
    assert one["gain_ci95"] is None and one["opponent"] == "random"
    status, out, _ = thirtyone(capsys, *arguments)
    assert status == 0 and "One run cannot show the spread between seeds" in out


def cut(name):
    return lambda run: (run / name).write_bytes((run / name).read_bytes()[:150])


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (cut("policy.safetensors"), "policy.safetensors"),
        (cut("checkpoint.safetensors"), "checkpoint.safetensors"),
        (lambda run: (run / "config.toml").write_text("steps ="), "config.toml"),
        (lambda run: (run / "config.toml").unlink(), "is not a run's folder"),
        (lambda run: (run / "policy.safetensors").unlink(), "policy.safetensors"),
        (lambda run: (run / "checkpoint.safetensors").unlink(), "has no checkpoint"),
        (lambda run: shutil.copytree("runs/a1", run, dirs_exist_ok=True), "same settings, seed"),
        (shutil.rmtree, "does not exist"),
    ],
)
def test_an_unfinished_or_damaged_run_is_named_and_the_rest_are_compared(
    capsys, runs, damage, said
):
    damage(Path("runs/a2"))
    named = "runs/a1", "runs/a2", "runs/stopped", "runs/a1"
    status, out, err = thirtyone(capsys, "compare", *named, "--games", 2, "--json")
    found = json.loads(out)
    assert status == 0 and [each["runs"] for each in found["groups"]] == [["runs/a1"]]
    assert [each["run"] for each in found["left_out"]] == ["runs/a2", "runs/stopped"]
    assert "a2" in found["left_out"][0]["reason"] and said in found["left_out"][0]["reason"]
    assert said in err and "runs/stopped is unfinished, with 50% of its budget spent" in err


def test_with_nothing_to_compare_it_says_why(capsys, runs):
    assert "runs/stopped is unfinished" in refusal(capsys, "compare", "runs/stopped")
    assert "unknown agent" in refusal(capsys, "compare", "runs", "--vs", "nobody")


def test_a_folder_of_runs_is_compared_without_torch(runs):
    code = "import sys; sys.modules['torch'] = None; from thirtyone.training import compare\n"
    done = python("-c", code + "print([len(g.runs) for g in compare('runs', 'random', 2).groups])")
    assert done.stdout == "[2, 1]\n", done.stderr


def test_curves_come_from_the_logs_and_a_damaged_log_is_named(capsys, runs):
    curve = logged_win_rates(Path("runs/a1"))["random"]
    assert list(zip(*curve, strict=True)) == logged("runs/a1", "win_rate/random")
    (log,) = Path("runs/b1").glob("events.*")
    log.write_bytes(log.read_bytes()[:-40])
    status, _, err = thirtyone(capsys, "compare", "runs", "--games", 2, "--plot", "curves.svg")
    assert status == 0 and err.count("No curve") == 1 and "b1 logged no win rates" in err
    picture = Path("curves.svg").read_text()
    assert "Against random" in picture and "hidden=[16] (2 runs)" in picture


def test_a_band_is_the_runs_spread_and_never_less_than_the_luck_of_the_games():
    curves = [np.array([[1, 2], [0.5, rate]]) for rate in (0.6, 0.7, 0.8)]
    steps, mean, margin = band(curves, games=1000)
    np.testing.assert_allclose([steps, mean], [[1, 2], [0.5, 0.7]])
    np.testing.assert_allclose(margin, [1.96 * 0.5 / 3000**0.5, 4.303 * 0.1 / 3**0.5], rtol=1e-3)


@pytest.mark.parametrize(
    ("changes", "names"),
    [
        ({"seed": 9}, ["all runs"]),
        (
            {"encoding": "cards", "clip": 1},
            ["clip=0.2, encoding=compact", "clip=1.0, encoding=cards"],
        ),
        ({"rules": "county"}, ["rules=mixture", "rules=county"]),
        ({"opponents": ["self", "past"]}, ["opponents=self", "opponents=[self, past]"]),
        ({"finish": {"epochs": 2}}, ["finish=unset", "finish={epochs=2}"]),
        ({"referee": False}, ["referee=true", "referee=false"]),
    ],
)
def test_a_group_is_named_by_the_settings_that_differ(changes, names):
    assert [
        name for name, _ in grouped([Run("a", tiny(), 1), Run("b", tiny(**changes), 1)])
    ] == names


def test_rules_that_differ_in_one_number_make_two_groups():
    assert len(grouped([Run("run", tiny(rules=Rules(lives)), 1) for lives in (7, 8, 7)])) == 2


@pytest.mark.parametrize(("runs", "spread"), [(2, 0.05), (3, 0), (3, 0.05), (10, 0), (10, 0.1)])
def test_intervals_cover_the_truth_whether_seeds_or_deals_vary_more(runs, spread):
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        deals = rng.choice([-0.25, 0.25], (200, 1))  # Some deals suit every run.

        def outcomes(rate, deals=deals):
            seeds = rng.normal(0, spread, (runs, 1, 1))
            return rng.random((runs, 200, 2)) < rate + seeds + deals

        found = GroupResult("easy", outcomes(0.5), GroupResult("easy", outcomes(0.45)))
        (low, high), (least, most) = found.ci95, found.gain_ci95
        covered.append((low < 0.5 < high, least < 0.05 < most, high - low))
    rate, gain, width = np.mean(covered, axis=0)
    assert min(rate, gain) > 0.93
    error = np.sqrt(spread**2 / runs + 0.25**2 / 200 + 0.2 / (400 * runs))
    assert width < 2.2 * t95(runs - 1) * error


def test_students_t():
    table = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571, 9: 2.262, 30: 2.042, 1000: 1.962}
    assert {degrees: t95(degrees) for degrees in table} == pytest.approx(table, abs=0.001)


def test_python_takes_an_agent_and_reports_progress(runs):
    reports = []
    found = compare(
        ["runs/a1", Path("runs/a2")],
        lambda view: view.legal_actions[-1],
        games=2,
        progress=lambda *each: reports.append(each),
    )
    assert reports == sorted(reports) and (1, 2) in reports and reports[-1] == (2, 2)
    assert found.groups[0].results[0].outcomes.shape == (2, 1, 2)
