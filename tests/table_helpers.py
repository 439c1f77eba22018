"""Set-up games and a quick coach, for the tests of the table, saving and review."""

import functools
import io
import itertools
import sys

import pytest

from thirtyone.cli.main import main
from thirtyone.env import Rules, parse_cards
from thirtyone.env.record import Record, Seat
from thirtyone.evaluation import analyse
from thirtyone.evaluation import review as review_module
from thirtyone.table import hints
from thirtyone.table.controller import Stage, TableController
from thirtyone.table.saves import SaveFile

ALONE = (Seat("You"), Seat("Ada", "medium"))
PEOPLE = (Seat("Ann"), Seat("Bob"), Seat("Cat"), Seat("Dan"))


@pytest.fixture
def data_folder(tmp_path, monkeypatch):
    """A data folder of the test's own, a terminal with colour and Unicode, and a hasty coach."""
    monkeypatch.setenv("THIRTYONE_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(hints, "analyse", functools.partial(analyse, samples=64))
    monkeypatch.setattr(
        review_module, "examined", functools.partial(review_module.examined, samples=64)
    )
    return tmp_path / "data"


def deck(*hands, pile="2C", stock=""):
    """Deals `hands` to seats 0, 1, ... when the last of them is the dealer."""
    rounds = zip(*map(parse_cards, hands), strict=True)
    top = (*itertools.chain(*rounds), *parse_cards(pile), *parse_cards(stock))
    return (*top, *(card for card in range(52) if card not in top))


def stacked(*hands, seats=None, rules=Rules(), **cards):  # noqa: B008
    """A game in which seat 0 moves first."""
    seats = seats or PEOPLE[: len(hands)]
    record = Record(rules, tuple(seats), len(seats) - 1, 1, (deck(*hands, **cards),))
    return record.extended((), record.start())


def sit(record):
    return TableController(record, SaveFile())


def press(controller, keys):
    for key in keys:
        if controller.stage is Stage.COVER:
            controller.lift_cover()
        controller.press(key)


def sensible_key(controller):
    """Draw, throw a card that does not count, and knock from the third round on."""
    keys = controller.live_keys()
    if "d" in keys:
        late = len(controller.view().history) >= 4 * controller.game.num_players
        return "k" if late and "k" in keys else "d"
    return next(key for key in keys if not controller.cards()[int(key) - 1].counts)


def play_on(controller, moves=10_000):
    """Play until the record holds `moves` moves, or the game is over."""
    while controller.stage is not Stage.OVER and len(controller.record.moves) < moves:
        if controller.stage is Stage.SHOWDOWN:
            controller.leave_showdown()
        elif controller.stage is Stage.COVER:
            controller.lift_cover()
        elif controller.stage is Stage.TURN:
            controller.press(sensible_key(controller))
        else:
            controller.play(controller.computer_move())
    return controller


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `thirtyone` in this process, and returns its exit status, output and errors."""

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["thirtyone", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{key}\n" for key in typed)))
        with pytest.raises(SystemExit) as stopped:
            main()
        return (stopped.value.code or 0, *capsys.readouterr())

    return run
