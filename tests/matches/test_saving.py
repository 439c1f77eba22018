import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import SAMPLES, refusal, thirtyone
from match_helpers import steady, unlucky

from thirtyone.agents import Policy, load_agent
from thirtyone.env import Rules
from thirtyone.env.record import load_record
from thirtyone.evaluation import Notes, evaluate, kept_games, notes_of, tournament


class Shaky:
    """It fails now and then."""

    name = "shaky"

    def act(self, view):
        assert not unlucky(view)
        return steady(view)


def files(folder="out"):
    return sorted(Path(folder).rglob("*.json"))


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("game-*")}


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("agent", ["net", steady], ids=["batched", "one by one"])
def test_each_game_is_an_ordinary_saved_game(agent, players):
    result = evaluate(agent, "medium", players, 12, "three-lives", save="out")
    np.testing.assert_equal(
        result.outcomes, evaluate(agent, "medium", players, 12, "three-lives").outcomes
    )
    assert len(files()) == 12
    for index, (path, won) in enumerate(zip(files(), result.outcomes.flat, strict=True)):
        record, seat = load_record(path), index % players
        assert record.seats[seat].agent == result.agent and notes_of(path) == Notes()
        assert record.replay().winner == seat if won else not record.replay().lives[seat]
    assert [game.record for game in kept_games("out")] == list(map(load_record, files()))


@pytest.mark.parametrize("agent", ["hard", Shaky()], ids=["batched", "one by one"])
def test_a_broken_match_plays_only_what_is_missing_and_ends_as_an_unbroken_one(agent):
    options = {"forfeit": True, "behaviour": True}
    whole = evaluate(agent, "easy", 3, 30, save="out", **options).to_dict()
    Path("out").rename("whole")
    evaluate(agent, "easy", 3, 18, save="out", **options)
    lost, empty, cut, *kept = files()[1:]
    lost.unlink(), empty.write_text(""), cut.write_text(cut.read_text()[:200])
    stamps = [path.stat().st_ino for path in kept]
    assert evaluate(agent, "easy", 3, 30, save="out", **options).to_dict() == whole | {"reused": 15}
    assert contents("out") == contents("whole") and stamps == [p.stat().st_ino for p in kept]
    assert agent == "hard" or whole["faults"]["agent"]
    assert evaluate(agent, "easy", 3, 6, save="out", **options).games == 6 and len(files()) == 30


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"seed": 1}, "seed 0, not 1"),
        ({"opponent": "hard"}, "opponent 'easy', not 'hard'"),
        ({"agent": "net"}, "agent 'medium', not 'net'"),
        ({"players": 3}, "players 2, not 3"),
        ({"rules": Rules(lives=2)}, "rules have lives 4, not 2"),
        ({"rules": Rules(three_of_a_kind=30.5)}, "three_of_a_kind none, not 30.5"),
    ],
)
def test_another_matchs_folder_is_refused_with_the_difference(change, said):
    match = {"agent": "medium", "opponent": "easy", "games": 2, "save": "out"}
    evaluate(**match)
    before = contents("out")
    with pytest.raises(ValueError, match=said):
        evaluate(**match | change)
    assert contents("out") == before


def test_new_weights_are_refused():
    net = load_agent("net").policy
    net.save("mine.safetensors")
    evaluate("mine.safetensors", "easy", games=2, save="weights")
    Policy(net.encoding, net.tensors, temperature=1.0).save("mine.safetensors")
    with pytest.raises(ValueError, match="the agent had other weights"):
        evaluate("mine.safetensors", "easy", games=2, save="weights")


def test_a_forfeit_counts_only_on_the_terms_that_it_was_given_on():
    shutil.copytree(SAMPLES / "match-v1", "out")

    def again(**options):
        return evaluate(model, "easy", games=2, rules=Rules(lives=1), save="out", **options)

    def model(view):
        raise AssertionError

    with pytest.raises(ValueError, match="needs --forfeit"):
        again()
    notes = Path("out/game-000002.notes.jsonl")
    notes.write_text(notes.read_text().replace('"kind": "illegal"', '"kind": "late"'))
    with pytest.raises(ValueError, match="another --move-seconds"):
        again(forfeit=True)


def test_a_folder_in_use_a_file_and_a_strangers_game_are_refused():
    def meanwhile(done, total):
        evaluate("easy", "easy", games=2, save="out")

    with pytest.raises(ValueError, match="another match is being saved here"):
        evaluate("easy", "easy", games=2, save="out", progress=meanwhile)
    with pytest.raises(ValueError, match="this is a file"):
        evaluate("easy", "easy", games=2, save="out/match.toml")
    shutil.copy(SAMPLES / "game-v1.json", "out/game-000002.json")
    with pytest.raises(ValueError, match=r"game-000002.json is not this match's game"):
        evaluate("easy", "easy", games=2, save="out")


def test_a_tournament_is_taken_up_again_whatever_its_names():
    agent = Shaky()
    field = {"../A b": agent, "../a B": "easy", "x" * 300: "medium"}
    first = tournament(field, 4, forfeit=True, save="out")
    files()[0].unlink()
    again = tournament(field, 4, forfeit=True, save="out")
    assert again == first and again.reused == 11 and len(files()) == len(files(".")) == 12


def test_the_command_keeps_several_opponents_apart(capsys):
    arguments = "evaluate", "easy", "--games", 4, "--save", "out", "--vs", "random", "--vs"
    first = thirtyone(capsys, *arguments, "medium", "--json")[1]
    assert [path.parent.name for path in files()] == ["medium"] * 4 + ["random"] * 4
    again = thirtyone(capsys, *arguments, "medium", "--json")[1]
    assert again == first.replace('"reused": 0', '"reused": 4') != first
    assert "8 of the 8 games were reused" in thirtyone(capsys, *arguments, "medium")[1]
    assert "['medium', 'random'], not ['hard', 'random']" in refusal(capsys, *arguments, "hard")
    assert "series of matches" in refusal(capsys, "tournament", "easy", "hard", "--save", "out")


def test_the_first_versions_folder_opens():
    sound, lost = kept_games(SAMPLES / "match-v1")
    assert sound.record.replay().over and not sound.notes.forfeit
    fault = lost.notes.forfeit
    assert (lost.won, fault.seat, fault.move, fault.kind) == (False, 1, len(lost.moves), "illegal")
    replies = [each.reply for each in notes_of(lost.path).asked[len(lost.moves)].exchanges]
    assert replies == ["I pass.", "I pass."] and notes_of(SAMPLES / "game-v1.json") == Notes()


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: "", "format"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer"),
        (lambda text: text.partition("\n")[0], "cut short"),
        (lambda text: text.replace('"seat": 1', '"seat": "x"'), "Expected"),
        (lambda text: text + "[]", "Expected"),
    ],
)
def test_damaged_notes_are_named(damage, said):
    shutil.copytree(SAMPLES / "match-v1", "out")
    notes = Path("out/game-000002.notes.jsonl")
    notes.write_text(damage(notes.read_text()))
    with pytest.raises(ValueError, match=f"notes.jsonl: .*{said}"):
        notes_of("out/game-000002.json")
