import dataclasses
import json
import pickle
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thirtyone.env import DRAW, Game, Rules
from thirtyone.env.record import MAX_MOVES, Record, Seat, load_record, save_record

SAMPLE = Path(__file__).parents[1] / "samples" / "game-v1.json"
TEXT = SAMPLE.read_text()
SEATS = (Seat("Zoë"), Seat("Ada", "easy"), Seat("Bob"))


def changed(**values):
    return json.dumps(json.loads(TEXT) | values)


def without(key):
    return json.dumps({name: value for name, value in json.loads(TEXT).items() if name != key})


def test_the_version_1_sample_replays_to_its_known_end():
    record = load_record(SAMPLE)
    game = record.replay()
    assert record.seats == (Seat("Sam"), Seat("Ada", "medium"))
    assert (game.winner, game.lives, game.hands_played) == (1, (0, 2), 3)


def test_the_sample_is_written_back_unchanged(tmp_path):
    save_record(tmp_path / "game.json", load_record(SAMPLE))
    assert (tmp_path / "game.json").read_text() == TEXT


@pytest.mark.parametrize("seed", [0, 1, -5, 2**64 - 1])
def test_a_record_follows_its_game_at_every_move(seed):
    rules = Rules(lives=2, three_of_a_kind=30.5)
    record, game = Record.new(rules, SEATS, seed), Game(3, rules, seed)
    while not game.over:
        legal = game.legal_actions()
        action = legal[len(record.moves) % len(legal)]
        game.step(action)
        record = record.extended([action], game)
        loaded = Record.from_dict(json.loads(json.dumps(record.to_dict())))
        assert loaded == record
        assert (loaded.replay().hands, loaded.replay().results) == (game.hands, game.results)


def test_the_decks_and_not_the_seed_decide_the_replay():
    record = load_record(SAMPLE)
    assert dataclasses.replace(record, seed=999).replay().results == record.replay().results


def test_a_31_in_the_first_deal_keeps_the_first_dealer():
    seed = next(seed for seed in range(10_000) if Game(3, seed=seed).results)
    record = Record.new(Rules(), SEATS, seed)
    assert len(record.decks) == 2
    assert record.replay().results == Game(3, seed=seed).results


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_file_saved_by_a_windows_editor_reads_the_same(tmp_path, encoding):
    path = tmp_path / "ma partie à moi.json"
    path.write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    assert load_record(path) == load_record(SAMPLE)


MOVES, DECKS = json.loads(TEXT)["moves"], json.loads(TEXT)["decks"]
BAD_FILES = {
    "the file is empty": "",
    "cut short": TEXT[: len(TEXT) // 2],
    "not a saved game": '{"lives": 3}',
    "holds no keys and values": "[1, 2]",
    "not a text file": pickle.dumps({"format": "thirtyone-game"}),
    "nested more than": "[" * 100_000,
    "larger than the limit": " " * 5 * 2**20,
    "version 2 of the format": changed(version=2, extra=1),
    "version must be a whole number": changed(version="1"),
    "unknown key 'mooves'; the nearest valid one is 'moves'": changed(mooves=[]),
    "the nearest valid one is 'lives'": changed(rules={"live": 3}),
    "seat 1: unknown key 'nome'": changed(seats=[{"nome": "A"}, {"name": "B"}]),
    "the key 'decks' is missing": without("decks"),
    "the key 'version' is missing": without("version"),
    "lives must be a whole number from 1 to 9": changed(rules={"lives": 0}),
    "dealer must be a whole number from 0 to 1, not 2": changed(dealer=2),
    "seed must be a whole number, not nan": changed(seed=float("nan")),
    "2 to 9 seats, not 1": changed(seats=[{"name": "A"}]),
    "seat 1: a name must be text": changed(seats=[{"name": 1}, {"name": "B"}]),
    "an agent must be text": changed(seats=[{"name": "A"}, {"name": "B", "agent": []}]),
    "two seats have the name": changed(seats=[{"name": "A"}, {"name": "a"}]),
    "moves must be a list": changed(moves="draw"),
    "at most 100,000 entries": changed(moves=["take"] * (MAX_MOVES + 1)),
    "move 2: it must be draw, take": changed(moves=["draw", DRAW]),
    "move 2 (knock) is illegal": changed(moves=["draw", "knock"]),
    "comes after the game's end": changed(moves=[*MOVES, "draw"]),
    "deck 1: a deck must hold 52 cards, not 2": changed(decks=["AS KS"]),
    "deck 1: A♠ is given twice": changed(decks=["AS AS"]),
    "lacks the deck of hand 2": changed(decks=DECKS[:1]),
    "lacks the deck of hand 1": changed(decks=[]),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(tmp_path, cause):
    path, content = tmp_path / "bad.json", BAD_FILES[cause]
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(ValueError) as refusal:
        load_record(path)
    assert str(refusal.value).startswith(f"{path}: ")
    assert cause in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_loading_imports_nothing_that_the_file_names(tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("bot = None")
    monkeypatch.syspath_prepend(tmp_path)
    seats = [{"name": "A"}, {"name": "B", "agent": "planted:bot"}]
    assert Record.from_dict(json.loads(changed(seats=seats))).seats[1].agent == "planted:bot"
    assert "planted" not in sys.modules


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from(MOVES),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
FUZZ = settings(max_examples=300, derandomize=True, deadline=None, database=None)


def assert_read_or_refused(path):
    try:
        record = load_record(path)
    except ValueError as error:
        assert str(error).startswith(f"{path}: ")
        assert "\n" not in str(error)
    else:
        assert Record.from_dict(record.to_dict()) == record


@FUZZ
@given(st.data(), ANY_JSON)
def test_any_value_in_any_place_is_read_or_refused(tmp_path_factory, data, value):
    content = box = json.loads(TEXT)
    while True:
        place = data.draw(st.sampled_from(list(box) if isinstance(box, dict) else range(len(box))))
        if not isinstance(box[place], dict | list) or data.draw(st.booleans()):
            break
        box = box[place]
    box[place] = value
    path = tmp_path_factory.getbasetemp() / "fuzzed.json"
    path.write_text(json.dumps(content))
    assert_read_or_refused(path)


@FUZZ
@given(st.integers(0, len(TEXT)), st.integers(0, 40), st.binary(max_size=8))
def test_damaged_bytes_are_read_or_refused(tmp_path_factory, start, length, junk):
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_bytes(TEXT.encode()[:start] + junk + TEXT.encode()[start + length :])
    assert_read_or_refused(path)


def test_a_name_in_another_encoding_is_refused_and_never_garbled(tmp_path):
    (tmp_path / "game.json").write_text(TEXT.replace("Sam", "Саша"), "cp1251")
    with pytest.raises(ValueError, match="save it as UTF-8"):
        load_record(tmp_path / "game.json")
