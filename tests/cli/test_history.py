"""Past games, kept reviews, progress, and the table that is remembered."""

import dataclasses
import json
import os
import re
import shutil

import pytest
from helpers import SAMPLES, python
from table_helpers import ALONE, command, data_folder, press, sit, stacked  # noqa: F401

from thirtyone.env import Rules, action_name
from thirtyone.env.record import Seat, load_record, save_record
from thirtyone.evaluation import MoveValue
from thirtyone.evaluation import review as coach
from thirtyone.table.history import catalogue
from thirtyone.table.history.progress import _chart, progress_of
from thirtyone.table.history.reviews import KeptReview
from thirtyone.table.report import summary_lines
from thirtyone.table.setup import Setup, remember_setup, suggested_setup
from thirtyone.table.wording import Narrator

# An imported fixture is named again as an argument.
# ruff: noqa: F811
pytestmark = pytest.mark.usefixtures("data_folder")

KEPT = SAMPLES / "data-v1"
DAMAGE = ["", "{", "[]", "\0\xff", '{"format": 1}', "[" * 10_000]
FLAGS = Setup(ALONE, Rules(), seed=7)


def one_hand(keys, name="Sam", others=("easy",)):
    """P3 wins at once. A knock passes up 31, and loses."""
    seats = (Seat(name), *(Seat(f"Rival {at}", agent) for at, agent in enumerate(others)))
    hands = ["KH QH 2S", "KS QS 9S", "KD QD 9D"][: len(seats)]
    record = stacked(*hands, seats=seats, pile="AH", stock="3C", rules=Rules(lives=1))
    game, moves = record.start(), []
    for move in {"p3": ["take", "throw 2S"], "k": ["knock", "draw", "throw 3C"], "": []}[keys]:
        legal = {action_name(each, ascii=True): each for each in game.legal_actions()}
        moves.append(legal[move])
        game.step(moves[-1])
    return record.extended(moves, game)


@pytest.fixture
def put(data_folder):
    """Saves a game under an id. Each is newer than the last."""
    (folder := data_folder / "games").mkdir(parents=True)

    def save(id, record):
        save_record(path := folder / f"{id}.json", record)
        os.utime(path, (1e9, 1e9 + len(os.listdir(folder))))
        return path

    return save


@pytest.fixture
def looks(monkeypatch):
    """The views that the coach is asked about."""
    asked, examined = [], coach.examined
    monkeypatch.setattr(
        coach, "examined", lambda view, **how: asked.append(view) or examined(view, **how)
    )
    return asked


def answer(command, *arguments):
    status, output, errors = command(*arguments, "--json")
    assert status == 0, errors
    return json.loads(output)


def reviewed(record):
    kept = KeptReview(record)
    assert list(kept.each_decision()) == kept.decisions
    return kept.review()


def test_games_are_listed_newest_first_and_a_damaged_file_is_named(command, put):
    put("won", one_hand("p3"))
    put("lost", one_hand("k", name="\x1b[2J"))
    put("cut", one_hand("")).write_text('{"format": "thirty')
    put("open", one_hand("", others=("easy", "net")))
    listed = answer(command, "games")
    assert [(game["id"], game["finished"], game["winner"]) for game in listed["games"]] == [
        *(("open", False, None), ("lost", True, 1), ("won", True, 0))
    ]
    assert listed["damaged"][0]["path"].endswith("cut.json")
    status, output, errors = command("games", "--last", 2)
    assert status == 0 and "cut.json: this is not valid JSON" in errors
    assert [" ".join(line.split()[3:]) for line in output.splitlines()[1:]] == [
        "unfinished, hand 1 Sam v easy, net",
        "lost in 1 hand \\x1b[2J v easy",
    ]


def test_no_games_is_no_error(command, data_folder):
    assert answer(command, "games")["games"] == answer(command, "stats")["opponents"] == []
    assert not data_folder.exists()


def test_a_second_listing_replays_only_what_changed(put, monkeypatch):
    put("first", one_hand("p3"))
    put("second", one_hand(""))
    catalogue.list_games()
    imports = python("-X", "importtime", "-m", "thirtyone", "games")
    assert "won in 1 hand" in imports.stdout and "numba" not in imports.stderr
    put("second", one_hand("k"))
    ids, replayed = [], catalogue._replayed
    monkeypatch.setattr(catalogue, "_replayed", lambda file: ids.append(file.id) or replayed(file))
    games = catalogue.list_games().games
    assert (ids, [game.finished for game in games]) == (["second"], [True, True])


def test_an_id_opens_a_game_wherever_it_was_saved(command, put, tmp_path):
    put("older", one_hand("", name="Ann"))
    for folder in ("here", "there"):
        command("play", "--vs", "easy", "--name", folder, "--save", tmp_path / folder / "game.json")
    games = answer(command, "games")["games"]
    assert len({game["id"] for game in games}) == 3
    for game in games:
        name = game["seats"][0]["name"]
        assert f"Thirty-One: {name}," in command("play", "--resume", "--game", game["id"])[1]
        assert answer(command, "review", game["id"])["people"][0]["name"] == name
    assert "no such id" in command("review", "oldest")[2]
    assert "not both" in command("play", "--game", "older", "--save", "other.json")[2]


def test_a_bare_review_passes_over_an_empty_rematch(command, put):
    put("played", one_hand("p3"))
    put("rematch", one_hand(""))
    assert answer(command, "review")["winner"] == 0


def test_stats_count_finished_games_by_opponent_and_by_name(command, put):
    for id, record in enumerate(
        [
            *(one_hand("p3"), one_hand("k"), one_hand(""), one_hand("p3", name="Ann")),
            one_hand("p3", others=("net", "easy")),
            one_hand("k", others=(None,)),
        ]
    ):
        put(id, record)

    def rows(*flags):
        standings = answer(command, "stats", *flags)["opponents"]
        return [(row["opponent"], row["players"], row["games"], row["wins"]) for row in standings]

    assert rows() == [("easy", 2, 3, 2), ("easy + net", 3, 1, 1)]
    assert rows("--name", "sam") == [
        ("easy", 2, 2, 1),
        ("Rival 0", 2, 1, 0),
        ("easy + net", 3, 1, 1),
    ]
    assert rows("--name", "Rival 0") == [("Sam", 2, 1, 1)]
    low, high = answer(command, "stats", "--name", "Ann")["opponents"][0]["ci95"]
    assert low < 0.25 and high == 1  # One win proves little.
    assert "Ann" in command("stats", "--name", "Anne")[2]


def test_stats_follow_the_reviewed_games_and_name_the_costliest_mistake(command, put):
    for id, keys in enumerate(["k", "p3"]):
        put(id, one_hand(keys))
    assert answer(command, "stats")["reviewed"] == []
    skills = [answer(command, "review", id)["people"][0]["skill"] for id in range(2)]
    stats = answer(command, "stats")
    assert [-game["cost"] for game in stats["reviewed"]] == skills and skills[0] < 0
    assert [(each["kind"], each["count"]) for each in stats["mistakes"]] == [("early_knock", 1)]
    assert "What costs most: knocking too soon" in command("stats")[1]


def test_the_chart_is_to_scale_and_groups_many_games():
    assert _chart([20, 10, 0])[:4] == [*("  20 │██", "     │██", "     │██ ██", "   0 │██ ██ ▁▁")]
    many = _chart([10] * 500)
    assert max(map(len, many)) <= 76 and "the mean of 9 games" in many[-1]


@pytest.mark.parametrize(
    ("keys", "played", "best", "kind"),
    [
        ("", "knock", "draw", "early_knock"),
        ("", "take", "knock", "missed_knock"),
        ("", "draw", "take", "missed_take"),
        ("", "take", "draw", "poor_take"),
        ("d", "throw 9S", "throw 4D", "feeding"),
        ("d", "throw KH", "throw 4D", "poor_throw"),
    ],
)
def test_the_kinds_of_mistake(keys, played, best, kind):
    controller = sit(stacked("2S 3S 4C", "KH QH 9S", pile="5S", stock="4D"))
    press(controller, "p3" + keys)
    view = controller.view()
    legal = {action_name(each, ascii=True): each for each in view.legal_actions}
    moves = tuple(
        MoveValue(legal[move], move, 0.5, (0, 1), 0, (0, 1), cost, not cost)
        for move, cost in ((best, 0), (played, 0.1))
    )
    assert coach.Decision(0, view, legal[played], moves).mistake == kind
    assert coach.Decision(0, view, legal[best], moves).mistake is None


def test_a_review_is_kept_until_the_coach_changes(looks, monkeypatch):
    first = reviewed(one_hand("k"))
    looks.clear()
    assert reviewed(one_hand("k")) == first and not looks
    monkeypatch.setattr(coach, "COACH_VERSION", coach.COACH_VERSION + 1)
    assert reviewed(one_hand("k")) == first and looks


def test_a_review_that_was_kept_without_doubts_opens_as_it_is(looks, data_folder):
    first = reviewed(record := one_hand("k"))
    (path,) = data_folder.glob("reviews/*")
    older, removed = re.subn(r', ?"doubt": ?"\w*"', "", path.read_text())
    path.write_text(older)
    looks.clear()
    assert removed and reviewed(record).to_dict() == first.to_dict() and not looks


def test_a_review_goes_on_from_where_it_or_the_game_stopped(looks):
    whole = load_record(SAMPLES / "game-v1.json")
    begun = KeptReview(dataclasses.replace(whole, moves=whole.moves[:12]))
    decisions = begun.each_decision()
    judged = [next(decisions), next(decisions)]
    decisions.close()
    looks.clear()
    resumed = reviewed(whole)
    assert not {made.view for made in judged}.intersection(looks)
    assert resumed == coach.review_game(whole)
    assert tuple(KeptReview(whole).decisions) == resumed.decisions


@pytest.mark.parametrize("damage", DAMAGE, ids=lambda text: ascii(text[:12]))
def test_a_damaged_index_review_or_table_is_made_again(command, put, data_folder, damage):
    put("game", one_hand("k"))
    remember_setup(Setup(ALONE, Rules(lives=2)))
    before = [answer(command, name) for name in ("games", "review", "stats")]
    for path in [*data_folder.glob("*.json"), *data_folder.glob("reviews/*")]:
        path.write_text(damage, "latin-1")
    assert answer(command, "stats")["reviewed"] == []
    assert [answer(command, name) for name in ("games", "review", "stats")] == before
    assert suggested_setup(FLAGS) == FLAGS


def test_any_one_wrong_value_in_a_kept_file_does_no_harm(put, data_folder):
    def spoiled(value):
        yield from (None, "\x1b", [[]], float("nan"))
        if isinstance(value, list | dict):
            for key in range(len(value))[:1] if isinstance(value, list) else value:
                for inner in spoiled(value[key]):
                    copy = value.copy()
                    copy[key] = inner
                    yield copy

    record = load_record(put("game", one_hand("k")))
    remember_setup(FLAGS)
    narrator = Narrator(record.seats, record.rules)
    lines = list(summary_lines(reviewed(record), narrator))
    catalogue.list_games()
    for path in [*data_folder.glob("*.json"), *data_folder.glob("reviews/*")]:
        sound = path.read_text()
        for content in spoiled(json.loads(sound)):
            path.write_text(json.dumps(content))
            games = catalogue.list_games().games
            json.dumps(progress_of(games).to_dict(), allow_nan=False)
            assert len(games) == 1 and suggested_setup(FLAGS).seats[1] == ALONE[1]
            assert list(summary_lines(reviewed(record), narrator)) == lines
        path.write_text(sound)


def test_the_remembered_table_gives_way_to_flags_and_never_names_code():
    table = Setup((Seat("Sam"), Seat("Ada", "hard"), Seat("Ann")), Rules(lives=2))
    remember_setup(table)
    assert suggested_setup(FLAGS) == table._replace(seed=7)
    assert suggested_setup(FLAGS, keep_rules=True).rules == FLAGS.rules
    named_ada = FLAGS._replace(seats=(Seat("Ada"), Seat("Bruno", "net")))
    assert suggested_setup(named_ada, keep_name=True).seats == (
        *(Seat("Ada"), Seat("Bruno", "hard"), Seat("Ann")),
    )
    remember_setup(table._replace(seats=(Seat("Sam"), Seat("Ada", "planted:bot"))))
    assert suggested_setup(FLAGS) == FLAGS


def test_version_1_of_the_kept_files_still_opens(data_folder, looks, monkeypatch, command):
    shutil.copytree(KEPT, data_folder)
    monkeypatch.setattr(coach, "COACH_VERSION", 1)
    path = data_folder / "games" / "sample.json"
    path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n"))  # As the index measured it.
    os.utime(path, (1e9, 1e9))
    monkeypatch.setattr(catalogue, "_replayed", lambda _: pytest.fail("the index was not used"))
    (game,) = catalogue.list_games().games
    assert (game.id, game.hands, game.winner) == ("sample", 1, 1)
    (made,) = reviewed(load_record(path)).decisions
    assert (made.played.move, made.moves[0].move, looks) == ("knock", "take A♥", [])
    assert (
        answer(command, "stats")["mistakes"][0]["cost"]
        == made.cost
        == pytest.approx(0.3055, abs=1e-4)
    )
    seats = (Seat("Sam"), Seat("Ada", "expert"), Seat("Ann"))
    assert suggested_setup(FLAGS) == Setup(seats, Rules.preset("three-lives"), seed=7)
