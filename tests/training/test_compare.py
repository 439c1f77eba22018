import dataclasses
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import python, refusal, thirtyone
from tiny_runs import logged, stop_at, tiny

from thirtyone.agents import Policy, load_agent
from thirtyone.env import Rules
from thirtyone.evaluation import evaluate, exploitability
from thirtyone.evaluation.intervals import t95
from thirtyone.training import compare, train
from thirtyone.training.comparison.curves import band, draw_comparison
from thirtyone.training.comparison.groups import Run, names_by_settings
from thirtyone.training.comparison.results import GroupResult
from thirtyone.training.runtime.run_folder import RunFolder
from thirtyone.training.runtime.tensorboard import logged_win_rates

SMALL = {"steps": 1024, "referee": False, "precondition": False, "learning_rate": 0.1}
SMALL |= {"eval_games": 20, "eval_every": 512, "eval_against": "random"}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for name, seed, width in [("a1", 1, 16), ("a2", 2, 16), ("b1", 1, 8)]:
        train(tiny(**SMALL, seed=seed, hidden=width), folder / name)
    train(tiny(**SMALL, seed=3), folder / "stopped", progress=stop_at(0.5))
    for seed in (1, 2):
        on_tiny = tiny(**SMALL, seed=seed, rules="tiny", players=2, keep_every=512)
        train(on_tiny, folder / ".tiny" / str(seed))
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
        (lambda run: shutil.copytree("runs/a1", run, dirs_exist_ok=True), "same weights as"),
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
    reasons = {each["run"]: each["reason"] for each in found["left_out"]}
    assert set(reasons) == {"runs/a2", "runs/stopped"}
    assert "a2" in reasons["runs/a2"] and said in reasons["runs/a2"]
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


def test_a_band_ends_with_its_shortest_run():
    steps, mean, _ = band([np.array([[2, 4, 6], [0.4, 0.6, 0.9]]), np.array([[1, 3], [0.1, 0.3]])])
    np.testing.assert_allclose([steps, mean], [[2, 3], [0.3, 0.4]])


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
    assert group_names({}, changes) == names


def group_names(*changes):
    runs = [Run("run", "run", tiny(**each)) for each in changes]
    return list(dict.fromkeys(names_by_settings(runs)))


@pytest.mark.parametrize(
    ("change", "matters_with"),
    [
        ({"save_seconds": 1, "save_critic": False, "keep_every": 5}, None),
        ({"eval_every": 7, "eval_games": 8, "eval_against": "net"}, None),
        ({"threads": 2}, {"minutes": 1}),
        ({"device": "cuda"}, {"minutes": 1}),
        ({"snapshot_every": 9, "snapshots": 2}, {"opponents": "past"}),
        ({"snapshot_noise": 1}, {"finish": {"opponents": ["past"]}}),
        ({"finish_share": 0.5}, {"finish": {"epochs": 2}}),
        ({"critic": 7}, {"referee": True}),
        ({"refresh_every": 3}, {"precondition": True}),
        ({"hidden": 7, "hands_weight": 0}, {"network": None}),
    ],
)
def test_only_a_setting_that_is_in_use_splits_runs(change, matters_with):
    plain = {"referee": False, "precondition": False, "network": "mine:Net"}
    assert group_names(plain, plain | change) == ["all runs"]
    if matters_with:
        assert len(group_names(plain | matters_with, plain | matters_with | change)) == 2


def test_a_losss_options_may_come_in_any_order():
    options = {"a": 1, "b": 2}, {"b": 2, "a": 1}, {"a": 1, "b": 3}
    names = group_names(*({"loss": "mine:loss", "loss_options": each} for each in options))
    assert names == ["loss_options={a=1, b=2}", "loss_options={a=1, b=3}"]


def test_runs_are_grouped_by_the_weights_that_they_started_from(runs):
    for seed, (weights, path) in enumerate([("a1", "start"), ("a2", "start"), ("a1", "other")]):
        Policy.load(f"runs/{weights}").save(path)
        train(tiny(**SMALL | {"eval_games": 0}, seed=seed, init=path), f"tuned/{seed}")
    first, second = compare("tuned", "random", 2).groups
    assert [Path(run.path).name for run in (*first.runs, *second.runs)] == ["0", "2", "1"]
    assert len(first.runs) == 2 and first.name.startswith("init=start@")


def test_rules_that_differ_in_one_number_make_two_groups():
    assert len(group_names(*({"rules": Rules(lives)} for lives in (7, 8, 7)))) == 2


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


def test_the_rules_are_those_that_the_runs_trained_under_and_are_named(capsys, runs):
    def said(*arguments):
        return thirtyone(capsys, "compare", *arguments, "--vs", "random", "--games", 2)[1]

    out = said("runs/.tiny", "net")
    assert "tiny rules" in out and "all trained under those rules" in out
    for out in (said("runs/.tiny", "runs/a1"), said("runs/.tiny", "--rules", "county")):
        assert "county rules" in out and "trained under other rules" in out
    (result,) = compare("runs/.tiny/1", "random", 200).groups[0].results
    assert result.win_rate == evaluate("runs/.tiny/1", "random", games=200, rules="tiny").win_rate


def test_labelled_agents_stand_beside_runs(capsys, runs):
    for name in ("a1", "a2"):
        Policy.load(f"runs/{name}").save(f"{name}.safetensors")
    shutil.copy("a1.safetensors", "a3.safetensors")
    Path("runs/b1").rename("hidden=8")
    given = "files=a?.safetensors", "hidden=8", "levels=easy", "levels=medium", "ours=runs", "net"
    status, out, err = thirtyone(capsys, "compare", *given, "--games", 20, "--json")
    groups = {each["name"]: each for each in json.loads(out)["groups"]}
    assert {name: [Path(run).name for run in each["runs"]] for name, each in groups.items()} == {
        "files": ["a1.safetensors", "a2.safetensors"],
        "all runs": ["hidden=8"],
        "levels": ["easy", "medium"],
        "ours": ["a1", "a2"],
        "net": ["net"],
    }
    assert groups["files"]["results"][0]["win_rates"] == groups["ours"]["results"][0]["win_rates"]
    assert status == 0 and "a3.safetensors has the same weights" in err and "unfinished" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("runs/a1 mine=nothing-*.onnx", "no file matches nothing-*.onnx"),
        ("runs/a1 mine=exprt", "'mine' is empty: unknown agent"),
        ("runs/a1/policy.safetensors", "needs a label"),
        ("runs/a1 --exact", "too large to solve"),
        ("runs/.tiny --exact --players 3", "for two players"),
        ("runs/.tiny easy --exact", "easy slips"),
    ],
)
def test_what_cannot_be_compared_is_refused_before_any_game(
    capsys, monkeypatch, runs, arguments, cause
):
    monkeypatch.setattr("thirtyone.training.comparison.results.evaluate", None)
    assert cause in refusal(capsys, "compare", *arguments.split())


def test_no_code_is_imported_that_a_run_names_or_that_lies_beside_it(capsys, runs):
    for path in ("trap.py", "runs/trap.py"):
        Path(path).write_text("open('sprung', 'w')")
    folder, names = RunFolder("runs/.tiny/1"), {"loss": "trap:loss", "network": "trap:Net"}
    names |= {"init": "trap:agent", "opponents": "trap.py", "eval_against": "trap:agent"}
    config = dataclasses.replace(folder.config(), **names)
    (folder.path / "config.toml").write_text(config.to_toml())
    given = folder.path, "runs/trap.py", "--games", 2, "--exact", "--plot", "a.svg"
    assert thirtyone(capsys, "compare", *given)[0] == 0 and not Path("sprung").exists()


def test_each_group_has_its_exact_exploitability_over_seeds(capsys, runs):
    arguments = "compare", "runs/.tiny", "random", "--exact", "--games", 2
    ours, alone = json.loads(thirtyone(capsys, *arguments, "--json")[1])["groups"]
    values = [exploitability(f"runs/.tiny/{seed}") for seed in (1, 2)]
    mean, margin = np.mean(values), 12.7062 * abs(values[0] - values[1]) / 2
    assert ours["exploitability"] == {
        "mean": pytest.approx(mean),
        "ci95": pytest.approx([max(mean - margin, 0), mean + margin], rel=1e-4),
        "values": values,
    }
    chance = exploitability("random")
    assert alone["exploitability"] == {"mean": chance, "ci95": None, "values": [chance]}
    assert f"{mean:.4f}" in thirtyone(capsys, *arguments)[1]


def test_the_plot_solves_the_kept_policies(monkeypatch, runs):
    drawn = []
    monkeypatch.setattr("thirtyone.evaluation.charts.save_figure", lambda f, _: drawn.append(f))
    shutil.rmtree("runs/.tiny/2/kept")
    found = compare(["runs/.tiny", {"bots": map(load_agent, ["random"])}], games=2, exact=True)
    (missing,) = draw_comparison(found, "a.png")
    assert "2 kept no earlier policy" in missing
    curve, level = drawn[0].axes[0].lines[:2]
    kept = RunFolder("runs/.tiny/1").kept()
    expected = [(steps / 1e6, exploitability(path)) for steps, path in kept.items()]
    assert len(kept) == 2 and "$" not in str(drawn[0].axes[0].get_yticklabels(which="both"))
    np.testing.assert_allclose(curve.get_xydata(), expected)
    assert set(level.get_ydata()) == {exploitability("random")}
