"""Rules files and training configs, as people save them."""

import os
import pickle

import numpy as np
import pytest

from thirtyone.env import Rules, load_rules
from thirtyone.env.support.files import write_atomic
from thirtyone.training import Config

RULES = "# Chez Zoé\nlives = 2\nthree_of_a_kind = 30.5\n"
CONFIG = '# Chez Zoé\nsteps = 1e5\nrules = ["county", {lives = 2}]\nplayers = 3\n'
READERS = pytest.mark.parametrize("read", [load_rules, Config.load])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_encodings_line_ends_and_paths_change_nothing(tmp_path, encoding, newline):
    path = tmp_path / "mes règles à moi.toml"
    path.write_text(RULES, encoding, newline=newline)
    assert load_rules(path) == Rules(2, 30.5)
    path.write_text(CONFIG, encoding, newline=newline)
    assert Config.load(path) == Config(steps=100_000, rules=[Rules(), Rules(2)], players=[3])


@pytest.mark.parametrize(
    ("read", "text", "said"),
    [
        (load_rules, "lifes = 2", "'lifes'; the nearest valid one is 'lives'"),
        (load_rules, "lives = 10", "lives must be a whole number from 1 to 9"),
        (load_rules, 'lives = "3"', "lives must be a whole number from 1 to 9"),
        (load_rules, "county = 1", "county must be true or false"),
        (load_rules, "three_of_a_kind = 31", "three_of_a_kind must be 30 or 30.5"),
        (Config.load, "learnig_rate = 0.1", "nearest valid one is 'learning_rate'"),
        (Config.load, "learning_rate = nan", "learning_rate must be a number from 0 to 1"),
        (Config.load, "players = [2, 10]", "players must be a whole number from 2 to 9"),
        (load_rules, "reshuffle = true", "'reshuffle'; the keys are lives, .*, opening_knock$"),
        (load_rules, "blitz = 1", "'blitz'; the keys are lives, "),
        (load_rules, "failed_knock = 3", "failed_knock must be a whole number from 1 to 2"),
        (load_rules, "tied_knocker = true", "tied_knocker must be one of safe, pays"),
        (load_rules, "opening_knock = 'no'", "opening_knock must be true or false"),
        (Config.load, "hidden = [100000]", "hidden must be a whole number from 1 to 4,096"),
        (Config.load, "hidden = [4096, 4096, 4096]", "weights"),
        (Config.load, "num_games = 32768\nrollout_steps = 4096", "num_games × rollout_steps"),
        (Config.load, "version = 2", "newer"),
    ],
)
def test_a_wrong_key_or_value_is_named_with_what_is_allowed(tmp_path, read, text, said):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(ValueError, match=rf"^mine\.toml: .*{said}"):
        read("mine.toml")


@READERS
@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"lives = ", "not valid TOML"),
        (b"a = " + b"[" * 5000, "nested"),
        (b"a" + b".a" * 20_000 + b" = 1", "nested"),
        (b"#" * 100_000, "larger than the limit"),
        (pickle.dumps({}), "not a text file"),
        (RULES.encode("cp1252"), "save it as UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, read, content, said):
    (tmp_path / "bad.toml").write_bytes(content)
    with pytest.raises(ValueError, match=rf"^bad\.toml: .*{said}"):
        read("bad.toml")


def test_a_config_reads_back_as_it_was_written(tmp_path):
    config = Config(minutes=2, rules=[Rules(7, 30), "three-lives"], init='C:\\a "b" é\x7f')
    (tmp_path / "config.toml").write_text(config.to_toml(), "utf-8")
    assert Config.load("config.toml") == config


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    write_atomic("kept", "old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"No space.*kept"):
        write_atomic("kept", "new")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("kept", "old")]


@pytest.mark.parametrize("encoding", ["cp1251", "shift_jis", "koi8-r"])
def test_a_setting_in_another_encoding_is_refused_and_never_garbled(tmp_path, encoding):
    (tmp_path / "mine.toml").write_text('init = "сеть"', encoding)
    with pytest.raises(ValueError, match=r"^mine\.toml: .*save it as UTF-8"):
        Config.load("mine.toml")


def test_numpy_values_and_paths_work_in_a_config(tmp_path):
    given = Config(players=np.arange(2, 4), seed=np.int64(3), opponents=[tmp_path], clip=1)
    assert given == Config(players=(2, 3), seed=3, opponents=str(tmp_path), clip=1.0)
