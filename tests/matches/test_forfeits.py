import asyncio
import json
import sys

import numpy as np
import pytest
from helpers import refusal, thirtyone
from match_helpers import entry, steady, unlucky

from thirtyone.agents import AgentError, from_policy
from thirtyone.evaluation import evaluate, tournament


def cancel():
    raise asyncio.CancelledError


def faulty(slip):
    return lambda view: slip() if unlucky(view) else steady(view)


def games_of(*match, **options):
    games = []
    return evaluate(*match, on_game=games.append, **options), games


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("side", ["agent", "opponent"])
def test_a_fault_loses_one_game_for_its_side_and_changes_no_other(players, side):
    sides = {"agent": steady, "opponent": steady}
    _, sound = games_of(*sides.values(), players, 24)
    sides[side] = faulty({}.popitem)
    result, games = games_of(*sides.values(), players, 24, forfeit=True)
    lost = [game for game in games if game.notes.forfeit]
    assert 0 < len(lost) < 24 and result.faults == {"agent": 0, "opponent": 0, side: len(lost)}
    for game, usual in zip(games, sound, strict=True):
        if forfeit := game.notes.forfeit:
            ended = game.replay()
            assert game.won == (side == "opponent") and usual.moves[: forfeit.move] == game.moves
            assert ended.to_move == forfeit.seat and unlucky(ended.view(forfeit.seat))
        else:
            assert (game.moves, game.won) == (usual.moves, usual.won)
    assert result.outcomes.ravel().tolist() == [game.won for game in games]


@pytest.mark.parametrize(
    ("slip", "kind"),
    [
        (lambda: 1 / 0, "exception"),
        (cancel, "exception"),
        (sys.exit, "exit"),
        (lambda: 99, "illegal"),
        (lambda: None, "illegal"),
    ],
)
def test_each_kind_of_fault_forfeits_or_stops_the_match(slip, kind):
    result = evaluate(faulty(slip), "easy", games=20, forfeit=True)
    assert list(result.conduct[0].faults) == [kind] and 0 < result.faults["agent"] < 20
    with pytest.raises(AgentError, match="--forfeit"):
        evaluate(faulty(slip), "easy", games=20)


def test_a_class_that_fails_between_games_forfeits_before_the_first_move():
    class Moody:
        act = staticmethod(steady)

        def reset(self, seed):
            assert seed % 2

    result, games = games_of(Moody, "easy", games=20, forfeit=True)
    assert 0 < result.faults["agent"] == sum(not game.moves for game in games) < 20


def test_a_batched_agent_forfeits_only_the_games_in_which_it_fails():
    def choose(observations, masks):
        assert not observations[:, 0].any()
        return masks.argmax(axis=1)

    batched = from_policy(choose, "cards", batched=True)
    single = from_policy(lambda seen, mask: choose(seen[None], mask[None])[0], "cards")
    ours, theirs = (evaluate(each, "easy", games=20, forfeit=True) for each in (batched, single))
    assert ours.faults == theirs.faults and 0 < ours.faults["agent"] < 20
    np.testing.assert_equal(ours.outcomes, theirs.outcomes)


def test_the_report_shows_the_first_fault_of_each_kind_with_the_agents_own_traceback(capsys):
    path = entry(
        "eve",
        """
        def helper(view):
            return {}["\\x1b[31m"]
        def act(view):
            print("thinking")
            return helper(view) if view.seat else 99
        """,
    )
    arguments = "evaluate", path, "--vs", "easy", "--games", 6
    status, out, err = thirtyone(capsys, *arguments, "--forfeit")
    assert status == 0 and "6 of 6 games, 6 faults" in err and "\x1b" not in out
    words = " ".join(out.split())
    assert "gave no legal move, and forfeited 3 games. The first was game 1 against easy" in words
    assert "an exception, and forfeited 3 games. The first was game 2 against easy, at" in words
    assert out.count('File "') == 2 and "line 3, in helper" in out
    (result,) = json.loads(thirtyone(capsys, *arguments, "--forfeit", "--json")[1])["results"]
    assert result["faults"] == {"agent": 6, "opponent": 0}
    assert [each["first"]["game"] for each in result["fault_kinds"]["agent"]] == [1, 2]
    twice = thirtyone(capsys, *arguments, "--vs", "random", "--forfeit")[1]
    assert twice.count("Traceback") == 1 and "exception, and forfeited 6 games" in twice
    assert "--forfeit" in thirtyone(capsys, *arguments)[2].splitlines()[-1]


@pytest.mark.parametrize("players", [2, 3])
def test_a_tournament_counts_each_agents_faults_on_either_side(players):
    field = {"sound": steady, "shaky": faulty(sys.exit), "easy": "easy"}
    event = tournament(field, 12, players, forfeit=True)
    own = sum(event.result("shaky", rival).faults["agent"] for rival in ("sound", "easy"))
    others = sum(event.result(rival, "shaky").faults["opponent"] for rival in ("sound", "easy"))
    faults = {each["agent"]: each["faults"] for each in event.to_dict()["ratings"]}
    assert own and faults == {"sound": 0, "easy": 0, "shaky": own + others * (players > 2)}


@pytest.mark.parametrize("seconds", ["0", "-1", "nan", "soon", "1,5"])
def test_a_wrong_time_limit_is_refused(capsys, seconds):
    assert "seconds" in refusal(capsys, "evaluate", f"--move-seconds={seconds}", "--forfeit")
