"""Nothing is lost: saving, resuming, and never replacing a game."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from table_helpers import ALONE, command, data_folder, play_on, press, sit, stacked  # noqa: F401

from thirtyone.env import Rules
from thirtyone.env.core.chance import key_from
from thirtyone.env.record import Record, Seat, load_record, save_record
from thirtyone.table import seating
from thirtyone.table.controller import Stage, TableController
from thirtyone.table.history.folder import games_elsewhere, lock_on, remember_game
from thirtyone.table.saves import GameInUseError, SaveFile

# An imported fixture is named again as an argument.
# ruff: noqa: F811
pytestmark = pytest.mark.usefixtures("data_folder")

COUNTING_BOT = """
class Bot:
    turns = 0

    def act(self, view):
        self.turns += 1
        return view.legal_actions[self.turns % 7 % len(view.legal_actions)]

def cheat(view):
    return 55 if 55 not in view.legal_actions else 0

def crash(view):
    raise RuntimeError("[bold]oh\\nno")
"""


@pytest.fixture
def own_bot(tmp_path, monkeypatch):
    (tmp_path / "table_bot.py").write_text(COUNTING_BOT)
    monkeypatch.syspath_prepend(tmp_path)
    yield "table_bot:Bot"
    sys.modules.pop("table_bot", None)


@pytest.mark.usefixtures("own_bot")
@pytest.mark.parametrize("agent", ["easy", "random", "table_bot:Bot"])
def test_a_game_resumed_after_every_move_is_the_same_game(agent):
    record = Record.new(Rules(lives=2), (Seat("You"), Seat("Ada", agent)), seed=4)
    straight, controller = play_on(sit(record)), sit(record)
    while not controller.game.over:
        play_on(controller, len(controller.record.moves) + 1)
        resumed = sit(load_record(controller.save_file.path))
        assert (resumed.stage, resumed.scene()) == (controller.stage, controller.scene())
        controller = resumed
    assert controller.record == straight.record


def test_an_unread_showdown_is_shown_again_on_resume():
    controller = sit(stacked("KS QS 9S", "2D 3D 4S"))
    press(controller, "kd4")
    assert sit(controller.record).stage is Stage.SHOWDOWN


def test_agents_never_get_the_seed_of_the_deal(monkeypatch):
    seeds, load_agent = [], seating.load_agent
    monkeypatch.setattr(
        seating, "load_agent", lambda name, seed: seeds.append(seed) or load_agent(name, seed)
    )
    sit(Record.new(Rules(), ALONE, seed=7))
    assert seeds == [key_from(7, "agent-1")]


def test_a_killed_game_resumes_in_mid_turn(command, tmp_path):
    arguments = ["play", "--vs", "easy", "--seed", "1", "--save", str(tmp_path / "game.json")]
    with subprocess.Popen(
        [sys.executable, "-m", "thirtyone", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as game:
        game.stdin.write("d\n")
        game.stdin.flush()
        drawn = next(line for line in game.stdout if line.startswith("You drew"))
        game.kill()
    assert drawn in command("play", "--resume")[1]


def test_a_new_game_leaves_the_unfinished_one_and_resume_takes_the_latest(command, data_folder):
    command("play", "--vs", "easy", "--name", "First")
    (first,) = (data_folder / "games").iterdir()
    os.utime(first, (1, 1))
    command("play", "--vs", "easy", "--name", "Second")
    (data_folder / "games" / "broken.json").write_text("{")
    play_on(sit(Record.new(Rules(lives=1), ALONE, seed=3)))
    assert load_record(first).seats[0].name == "First"
    assert "Second" in command("play", "--resume")[1]


@pytest.mark.parametrize(
    ("moves", "message"),
    [(3, "holds an unfinished game: add --resume"), (999, "record of a finished"), (0, "exists")],
)
def test_save_never_replaces_a_file(command, tmp_path, moves, message):
    path = tmp_path / "game.json"
    path.write_text("a letter")
    if moves:
        save_record(path, play_on(sit(Record.new(Rules(), ALONE, seed=3)), moves).record)
    before = path.read_bytes()
    status, _, errors = command("play", "--vs", "easy", "--save", path)
    assert (status, path.read_bytes()) == (1, before)
    assert message in errors


def test_a_rematch_is_saved_beside_the_chosen_file(command, tmp_path):
    path = tmp_path / "game.json"
    save_record(path, stacked("2D 3D 4S", "KS QS 9S", seats=ALONE, rules=Rules(lives=1)))
    command("play", "--resume", "--save", path, typed="kn")
    assert load_record(path).replay().over
    assert not load_record(tmp_path / "game-2.json").replay().over
    assert "this game is finished" in command("play", "--resume", "--save", path)[2]


def test_without_a_data_folder_the_game_plays_and_says_that_it_cannot_save(command, data_folder):
    data_folder.write_text("a file, where the folder should be")
    status, output, errors = command("play", "--vs", "easy", "--seed", 1, typed="d4")
    assert status == 0
    assert "You drew and threw" in output
    assert output.count("cannot be saved") == 1
    assert "Saved." not in errors


def test_resume_imports_a_module_only_if_it_is_repeated(command, tmp_path, own_bot):
    path = tmp_path / "game.json"
    save_record(path, Record.new(Rules(), (Seat("You"), Seat("Ada", own_bot)), seed=1))
    status, _, errors = command("play", "--resume", "--save", path)
    assert (status, "table_bot" in sys.modules) == (1, False)
    assert "add --vs 'table_bot:Bot'" in errors
    status, _, errors = command("play", "--resume", "--save", path, "--vs", own_bot)
    assert (status, "table_bot" in sys.modules) == (0, True)
    assert errors.endswith("--vs table_bot:Bot\n")


@pytest.mark.usefixtures("own_bot")
@pytest.mark.parametrize(
    ("agent", "fault"), [("cheat", "played 55"), ("crash", "raised RuntimeError: [bold]oh\\nno")]
)
def test_a_faulty_agent_is_named_with_the_position(command, agent, fault):
    status, _, errors = command("play", "--vs", f"table_bot:{agent}", "--seed", 1, typed="d4")
    assert status == 1
    assert f"agent table_bot:{agent} {fault}" in errors.splitlines()[-1]
    assert "hand=[" in errors


def test_a_path_with_markup_prints_as_plain_text_and_is_quoted(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    errors = command("play", "--vs", "easy", "--save", "[red]ma partie à.json")[2]
    assert re.search(r"""--save ['"]\[red\]ma partie à.json['"]$""", errors)
    assert load_record("[red]ma partie à.json").seats[1].agent == "easy"


def window(*arguments):
    """A game in another process, which has come to its first question."""
    game = subprocess.Popen(
        [sys.executable, "-m", "thirtyone", "play", *map(str, arguments)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
    next(line for line in game.stdout if line.startswith("Your cards"))
    return game


def test_a_second_window_is_refused_until_the_first_is_killed(command, tmp_path):
    path = tmp_path / "game.json"
    alias = "GAME.JSON" if os.name == "nt" else "link.json"  # A link needs a privilege there.
    if os.name != "nt":
        (tmp_path / alias).symlink_to(path)
    with window("--vs", "easy", "--seed", 1, "--save", path) as first:
        before = path.read_bytes()
        for how in (["--resume"], ["--game", path], ["--resume", "--save", alias]):
            status, _, errors = command("play", *how, typed="d4")
            assert (status, path.read_bytes()) == (1, before)
            assert "open in another window" in errors
        first.kill()
    assert command("play", "--resume", typed="d4")[0] == 0
    assert path.read_bytes() != before


def test_two_new_games_cannot_choose_one_file(tmp_path):
    first = SaveFile.create(tmp_path / "game.json")
    with pytest.raises(GameInUseError):
        SaveFile.create(tmp_path / "game.json")
    first.release()
    SaveFile.create(tmp_path / "game.json")


def test_moves_that_no_lock_could_keep_out_are_not_replaced(tmp_path):
    path = tmp_path / "game.json"
    save_record(path, record := Record.new(Rules(), ALONE, seed=3))
    here = TableController(*seating.resumed(path))
    save_record(path, elsewhere := play_on(sit(record), 22).record)
    play_on(here, 10)
    assert (load_record(path), load_record(tmp_path / "game-2.json")) == (elsewhere, here.record)
    assert "Another window" in here.save_file.problem and "game-2.json" in here.save_file.problem


@pytest.mark.parametrize(
    ("plain", "long"), [("C:\\a", "\\\\?\\C:\\a"), ("\\\\h\\a", "\\\\?\\UNC\\h\\a")]
)
def test_a_path_has_one_lock_however_windows_spells_it(monkeypatch, plain, long):
    monkeypatch.setattr(os.path, "realpath", lambda path, **_: os.fspath(path))
    with lock_on(plain, wait=0), pytest.raises(TimeoutError):
        lock_on(long, wait=0)


def test_windows_that_start_together_all_stay_in_the_list(tmp_path):
    paths = [tmp_path / f"{number}.json" for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(remember_game, paths))
    assert sorted(games_elsewhere()) == sorted(map(str, paths))


@pytest.mark.parametrize("ending", ["bot.py", "bot.py:act", "BOT.PY", "bot.py:Bots.first"])
def test_a_saved_game_cannot_run_a_python_file(tmp_path, ending):
    record = Record.new(Rules(), (Seat("You"), Seat("Ada", f"{tmp_path}/{ending}")), seed=1)
    with pytest.raises(ValueError, match="never trusted to import code"):
        seating.check_resumable(record, [])
