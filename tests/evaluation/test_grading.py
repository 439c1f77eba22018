import dataclasses
import functools
import json
import shlex

import numpy as np
import pytest
from helpers import refusal, thirtyone
from hypothesis import given, settings
from hypothesis import strategies as st

from thirtyone.agents import AgentError, from_logits, from_policy, load_agent
from thirtyone.agents.base import BatchAgent
from thirtyone.agents.policy import shipped_policy
from thirtyone.cli.commands.research import grading as command
from thirtyone.env import DRAW, KNOCK, TAKE, THROW, Game, Rules, score
from thirtyone.env.core.state import from_bytes
from thirtyone.env.encodings import get_encoding
from thirtyone.env.record import load_record
from thirtyone.evaluation import analyse, evaluate
from thirtyone.evaluation.grading import advantages, grade, hidden_cards, tables
from thirtyone.evaluation.grading.blend import margin, win_rate_from
from thirtyone.evaluation.grading.hidden_cards import keys_behind, lookalikes
from thirtyone.evaluation.matches.playing.identity import QUESTIONS
from thirtyone.table.history.folder import data_folder

NET, SLOTS = load_agent("net"), get_encoding("compact")
SHORT = Rules(lives=2)


@pytest.fixture(autouse=True)
def thrifty(monkeypatch):
    """Fewer playouts add noise, and no bias."""
    monkeypatch.setattr(advantages, "DEALS", 6)
    monkeypatch.setattr(hidden_cards, "TRIES", 40)
    monkeypatch.setattr(tables, "HANDS", 300)
    monkeypatch.setattr(grade, "SUSPECTS", 0)


class Habit(BatchAgent):
    """`net`, but where it would play `usual` it plays `instead`, once in so many times."""

    def __init__(self, usual, instead, once_in=1):
        super().__init__()
        self.usual, self.instead, self.once_in = usual, instead, once_in

    def act_rows(self, states, rows, keys):
        chosen, meanings = NET.act_rows(states, rows, keys), SLOTS.meanings(states, rows)
        legal = SLOTS.observe_rows(states, rows)[1] != 0
        others = legal & (meanings.clip(max=THROW) == self.instead) & (meanings != chosen[:, None])
        due = (
            (chosen.clip(max=THROW) == self.usual) & others.any(axis=1) & (keys % self.once_in == 0)
        )
        return np.where(due, meanings[np.arange(len(rows)), others.argmax(axis=1)], chosen)


@functools.cache
def nets_win_rate():
    return evaluate("net", "medium", games=2000, rules=SHORT).win_rate


def never_knocks(view):
    liked = NET.preferences(view)
    return max((action for action in liked if action != KNOCK), key=liked.get)


def faints(view):
    if len(view.history) > 3 and score(view.hand, view.rules) >= 25:
        raise RuntimeError("too much excitement")
    return NET.act(view)


@pytest.mark.parametrize(
    ("agent", "kind"),
    [
        (Habit(DRAW, KNOCK, 3), "early_knock"),
        (never_knocks, "missed_knock"),
        (Habit(DRAW, TAKE, 2), "poor_take"),
        (Habit(TAKE, DRAW), "missed_take"),
        (Habit(THROW, THROW, 3), "throw"),
    ],
)
def test_a_planted_flaw_comes_top_and_costs_what_it_loses(agent, kind):
    graded = evaluate(agent, "medium", games=40, rules=SHORT, grade=True).graded
    top, *others = graded.costs
    assert top == kind and graded.costs[kind] > 0.05
    assert len(others) == 4 and not any(graded.costs[each] for each in others)
    assert graded.win_rate + graded.costs[kind] == pytest.approx(nets_win_rate(), abs=0.12)


def test_net_gives_nothing_up():
    graded = evaluate("net", "easy", games=10, grade=True).graded
    assert set(graded.costs.values()) == {0} and graded.worst == ()


@pytest.mark.parametrize(
    ("agent", "opponent", "players", "rules"),
    [
        ("random", "medium", 2, Rules(lives=2, turn_limit=3)),
        ("medium", "random", 3, Rules(lives=1, three_of_a_kind=30.5, turn_limit=4)),
    ],
)
def test_each_figure_is_unbiased(agent, opponent, players, rules):
    games, match = [], (agent, opponent, players)
    evaluate(*match, 420, rules, seed=1, on_game=games.append)
    figures = np.array([each.figures for each in grade.grade_each(games, load_agent(opponent), 1)])
    truth = evaluate(*match, 20_000, rules, seed=2).win_rate
    for by_table in figures.T[:2]:
        assert abs(by_table.mean() - truth) < 1.5 * margin(by_table) < 0.06


def test_grading_narrows_the_interval_around_the_truth(monkeypatch):
    monkeypatch.setattr(advantages, "DEALS", 32)
    result = evaluate(Habit(TAKE, DRAW, 4), "medium", games=50, rules=SHORT, grade=True)
    truth = evaluate(Habit(TAKE, DRAW, 4), "medium", games=2000, rules=SHORT, seed=1).win_rate
    low, high = result.graded.ci95
    assert low < truth < high and high - low < np.ptp(result.ci95) / 2


def test_an_opponent_that_remembers_earlier_hands_remembers_them_in_playouts():
    random = load_agent("random")

    class Tires(BatchAgent):
        def act_rows(self, states, rows, keys):
            fresh, tired = (each.act_rows(states, rows, keys) for each in (NET, random))
            return np.where(states["journal"]["written"][rows] > 0, tired, fresh)

    low, high = evaluate("net", Tires(), games=40, rules=SHORT, grade=True).graded.ci95
    assert 0.65 < low < evaluate("net", Tires(), games=1000, rules=SHORT, seed=1).win_rate < high


def test_a_forfeit_is_a_loss_with_a_cost_of_its_own():
    result = evaluate(faints, "medium", games=60, rules=SHORT, forfeit=True, grade=True)
    truth = evaluate(faints, "medium", games=300, rules=SHORT, seed=1, forfeit=True).win_rate
    graded = result.graded
    assert result.faults["agent"] > 20 and next(iter(graded.costs)) == "forfeit"
    assert graded.ci95[0] < truth < graded.ci95[1]
    assert graded.win_rate + graded.costs["forfeit"] == pytest.approx(nets_win_rate(), abs=0.12)


def test_an_agent_that_cannot_be_loaded_wins_nothing(tmp_path):
    (tmp_path / "broken.py").write_text("import no_such_module")
    graded = evaluate("broken.py", "medium", games=20, forfeit=True, grade=True).graded
    assert graded.win_rate < 0.1 and graded.ci95[0] == 0 and graded.costs["forfeit"] > 0.5


def test_the_agent_is_asked_nothing_more_and_a_kept_match_is_not_played_again(monkeypatch):
    asked = []

    def agent(view):
        asked.append(view)
        return KNOCK if KNOCK in view.legal_actions else view.legal_actions[0]

    monkeypatch.setattr(grade, "SUSPECTS", 1)
    match = {"opponent": "medium", "games": 4, "rules": SHORT}
    counted = evaluate(agent, **match, save="kept")
    moves, _ = len(asked) - 2 * QUESTIONS, asked.clear()  # A folder asks who its agent is.
    kept = evaluate(agent, **match, save="kept", grade=True, workers=1)
    assert len(asked) == QUESTIONS
    fresh = evaluate(agent, **match, grade=True, workers=2)
    assert len(asked) == QUESTIONS + moves > QUESTIONS
    assert counted == kept == fresh and counted.graded is None
    assert dataclasses.replace(kept.graded, worst=()) == dataclasses.replace(fresh.graded, worst=())
    (filed,), (unfiled,) = kept.graded.worst, fresh.graded.worst
    assert load_record(filed.path) == filed.record == unfiled.record and unfiled.path is None


def test_the_worst_decisions_are_the_coachs_verdicts_on_the_view(monkeypatch):
    monkeypatch.setattr(grade, "SUSPECTS", 2)
    monkeypatch.setattr(advantages, "DEALS", 32)
    result = evaluate(Habit(THROW, THROW, 4), "medium", games=6, rules=SHORT, grade=True)
    first, second = result.graded.worst
    assert first.cost >= second.cost > 0.05 and first.kind == "throw"
    game = dataclasses.replace(first.record, moves=first.record.moves[: first.move - 1]).replay()
    moves = analyse(game.view(first.seat))
    played = next(each for each in moves if each.action == first.record.moves[first.move - 1])
    assert first.cost == played.cost and first.seat == (first.game - 1) % 2
    for words in (f"Game {first.game}, move {first.move}", played.move, moves[0].move, " held "):
        assert words in str(first) and words in str(result)
    assert first.reason().lower().count(played.move.replace("throw", "throwing").lower())
    assert first.reason() in str(first) and first.to_dict()["reason"] == first.reason()


def test_the_command_keeps_the_worst_games_and_says_how_to_open_them(capsys, monkeypatch):
    monkeypatch.setattr(grade, "SUSPECTS", 1)
    monkeypatch.setattr(command, "MOST_KEPT", 1)
    match = "evaluate", "random", "--vs", "easy", "--games", 2, "--grade"
    status, out, err = thirtyone(capsys, *match, "--json")
    graded = json.loads(out)["results"][0]["graded"]
    (worst,) = graded["worst"]
    assert status == 0 and "Grading random v easy: 100%" in err
    assert graded["ci95"] == [0, 1] and graded["costs"].keys() == graded["costs_ci95"].keys()
    where = "--seat", str(worst["seat"]), "--move", str(worst["move"]), "--review"
    assert shlex.split(worst["command"]) == ["thirtyone", "replay", worst["file"], *where]
    assert load_record(worst["file"]).seats[worst["seat"]].agent == "random"
    _, out, _ = thirtyone(capsys, *match, "--seed", 1)
    (kept,) = (data_folder() / "graded").iterdir()
    assert "Where it loses" in out and str(kept) in out and str(kept) != worst["file"]


def never(*arguments):
    raise AssertionError("the match has begun")


@pytest.mark.parametrize(
    ("opponent", "reason"),
    [
        ("coach", "one view at a time"),
        (never, "one view at a time"),
        (from_policy(never), "one view at a time"),
        (from_logits(never, memory=2), "has a memory"),
    ],
)
def test_an_opponent_that_cannot_be_played_out_is_refused_before_the_match(opponent, reason):
    with pytest.raises(ValueError, match=f"grading plays the opponent.*{reason}"):
        evaluate(never, opponent, games=2, grade=True)


def test_the_command_refuses_a_later_opponent_before_the_first_match(capsys):
    assert "coach is asked" in refusal(
        capsys, "evaluate", "--vs", "easy", "--vs", "coach", "--grade"
    )


def test_the_counted_result_outlives_a_failure_in_grading():
    def stop(done, total):
        raise KeyboardInterrupt

    def small_batches_only(observations):
        if len(observations) > 10:
            raise MemoryError
        return shipped_policy().logits(observations)

    with pytest.raises(KeyboardInterrupt) as stopped:
        evaluate("easy", "medium", games=4, grade=True, grading_progress=stop)
    assert stopped.value.result == evaluate("easy", "medium", games=4)
    with pytest.raises(AgentError, match=r"grading stopped.*MemoryError.*% of 4 games"):
        evaluate("easy", from_logits(small_batches_only), games=4, grade=True)


def position(seed, players, moves, opponent):
    """A hand some moves in, with the state before each and the move."""
    game, states, played = Game(players, seed=seed), [], []
    while len(played) < moves:
        after = game.copy()
        after.step(action := opponent.act(game.view(game.to_move)))
        if after.hands_played > game.hands_played:
            break
        states, played, game = [*states, game.states.tobytes()], [*played, action], after
    return game, from_bytes(b"".join(states)), np.array(played)


def imagined(seed, players, moves, level, count):
    opponent, rng = load_agent(level, seed), np.random.default_rng(seed)
    game, states, played = position(seed, players, moves, opponent)
    keys = keys_behind(opponent, states, np.arange(len(played)), played, rng)
    found = lookalikes(game.states, game.view(game.to_move), opponent, keys, count, rng)
    return game, [Game.from_state(found[[row]], game.rules) for row in range(count)]


@settings(max_examples=30)
@given(
    st.integers(0, 10**6), st.integers(2, 4), st.integers(0, 14), st.sampled_from(["easy", "net"])
)
def test_lookalikes_look_alike(seed, players, moves, level):
    game, others = imagined(seed, players, moves, level, 5)
    assert others[0].hands == game.hands
    for other in others:
        seen, true = (each.view(game.to_move) for each in (other, game))
        assert (seen.hand, seen.history, seen.known) == (true.hand, true.history, true.known)
        cards = [*seen.pile, *(card for hand in other.hands for card in hand)]
        assert len(set(cards)) == len(cards) == 52 - seen.stock_size


def test_lookalikes_are_as_strong_as_the_true_hands(monkeypatch):
    monkeypatch.setattr(hidden_cards, "TRIES", 300)
    gaps = []
    for seed in range(300):
        game, others = imagined(seed, 2, 6, "medium", 8)
        true, *rest = (score(each.hands[1 - game.to_move]) for each in others)
        gaps.append(np.mean(rest) - true)
    assert np.count_nonzero(gaps) > 200 and abs(np.mean(gaps)) < 1.5 * margin(np.array(gaps)) < 0.7


@pytest.mark.parametrize("deals", [3, 12, 50])
def test_the_blend_is_unbiased_and_its_interval_covers_skewed_figures(deals):
    rng, shape = np.random.default_rng(deals), (500, deals, 2)
    losses = rng.gamma(0.7, 0.2, shape)
    noisy = 0.74 - losses + rng.normal(0, 0.1, (2, *shape))
    won = rng.random(shape) < 0.6 + 0.4 * (0.14 - losses.clip(max=1.6))
    rates, intervals = zip(*map(win_rate_from, np.stack([*noisy, won], axis=-1)), strict=True)
    assert abs(np.mean(rates) - 0.6) < 1.5 * margin(np.array(rates))
    assert np.mean([low < 0.6 < high for low, high in intervals]) > 0.92
