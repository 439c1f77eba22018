"""The start screen: who plays, and by which rules."""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Input

from thirtyone.text import printable

from ...agents import DESCRIPTIONS
from ...env import PRESETS, Rules, parse_cards
from ...env.core.state import MAX_PLAYERS
from ...env.record import MAX_NAME, Record, Seat
from ...table.background import in_background
from ...table.controller import TableController
from ...table.history.catalogue import SavedGame, latest_game
from ...table.saves import SaveFile
from ...table.scene import Card
from ...table.seating import named, resumed, typed_name, warm_up
from ...table.setup import HOUSE_RULES, OFFERED_PRESETS, Setup, remember_setup
from ...table.wording import YOU, rules_text
from .games import GamesScreen
from .help import HelpScreen
from .parts.art import ALARM, GOLD, MUTED, badge, key_label
from .parts.base import KeyScreen, Spot, key_spot, start_task
from .parts.chooser import Chooser
from .stats import StatsScreen
from .walkthrough import LONGEST_NAME

PERSON, EMPTY, HOUSE = "person", "empty", "house"
_GAMES_SEARCHED = 20  # A game that was left longer ago is found under Games.


def seated(record: Record, save_file: SaveFile) -> TableController:
    """A game for the full screen, with all that it needs compiled."""
    warm_up(record.seats)
    return TableController(record, save_file, LONGEST_NAME)


def _unfinished_game() -> SavedGame | None:
    return latest_game(lambda game: not game.finished and bool(game.people), _GAMES_SEARCHED)


def _field(caption: str, *parts: Widget) -> Horizontal:
    return Horizontal(Spot(text=caption).add_class("caption"), *parts, classes="field")


class StartScreen(KeyScreen):
    """It calls no compiled code itself, so that it answers while the engine is compiled."""

    AUTO_FOCUS = "#seat-2"
    # With priority, the focus moves before a name that is typed ahead can be taken for commands.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "app.focus_previous", priority=True),
        Binding("down", "app.focus_next", priority=True),
    ]

    def __init__(
        self, suggested: Setup, save_file: SaveFile, begin: Callable[[TableController], None]
    ) -> None:
        super().__init__()
        self._suggested, self._save_file, self._begin = suggested, save_file, begin
        self._rules = suggested.rules  # It has more fields than there are choosers.
        self._begun = False

    def compose(self) -> ComposeResult:
        with Vertical(id="form"):
            yield Spot("logo")
            with Horizontal(id="settings"):
                yield Vertical(*map(self._seat_row, range(1, MAX_PLAYERS + 1)), id="seats")
                with Vertical(id="house"):
                    presets = {name: name for name in (*OFFERED_PRESETS, HOUSE)}
                    yield _field("Rules", Chooser("rules", presets, HOUSE)).add_class("roomy")
                    for field, (caption, labels) in HOUSE_RULES.items():
                        yield _field(caption, Chooser(field, labels, getattr(self._rules, field)))
            yield Spot("about")
            yield Spot("message")
            with Horizontal(classes="buttons"):
                yield Spot("play", "enter", key_label("Enter", "Play", chosen=True))
                yield Spot("resume", "c")
        with Horizontal(classes="bar"):
            yield from (key_spot("help", "?", "Help"), key_spot("past", "G", "Games"))
            yield from (key_spot("stats", "S", "Stats"), key_spot("leave", "Q", "Quit"))
            yield from (Spot(text=key_label("↑↓", "Choose")), Spot(text=key_label("←→", "Change")))

    def _seat_row(self, number: int) -> Horizontal:
        seats = self._suggested.seats
        kinds = {each: each for each in (*DESCRIPTIONS, PERSON, EMPTY)}
        seat = seats[number - 1] if number <= len(seats) else Seat("", EMPTY)
        kind = Chooser(f"seat-{number}", kinds, seat.agent or PERSON)
        name = printable(typed_name(number, seat))
        return _field(
            f"Seat {number}",
            kind if number > 1 else Spot(text=PERSON).add_class("fixed"),
            Input(name, "name", id=f"name-{number}", max_length=MAX_NAME, compact=True),
            Spot(f"strength-{number}").add_class("strength"),
        )

    def on_mount(self) -> None:
        self.spot("resume").display = False
        self._name_the_rules()
        self.redraw()
        self.call_after_refresh(start_task, self, self._get_ready)

    async def _get_ready(self) -> None:
        if game := await in_background(_unfinished_game):
            about = Text(printable(f"Continue: {game.table}, hand {game.hands + 1}"))
            about.truncate(46, overflow="ellipsis")
            self.spot("resume").draw([key_label("C", about.plain)])
            self.spot("resume").display = True
        await in_background(warm_up, self._suggested.seats)

    def on_descendant_focus(self) -> None:
        self.redraw()

    def on_input_submitted(self) -> None:
        self.press("enter")

    def on_chooser_changed(self, message: Chooser.Changed) -> None:
        chooser = message.chooser
        if chooser.id is not None and chooser.id in HOUSE_RULES:
            self._rules = dataclasses.replace(self._rules, **{chooser.id: chooser.value})
            self._name_the_rules()
        elif chooser.id == "rules" and chooser.value != HOUSE:
            self._rules = PRESETS[chooser.value]
            for field in HOUSE_RULES:
                self._chooser(field).value = getattr(self._rules, field)
        self.spot("message").draw([""])
        self.redraw()

    def press(self, key: str) -> None:
        if key == "q":
            self.app.exit()
        elif key == "?":
            self.app.push_screen(HelpScreen(self._rules))
        elif key == "g":
            self.app.push_screen(GamesScreen(self._resume))
        elif key == "s":
            name = self.query_one("#name-1", Input).value.strip()
            self.app.push_screen(StatsScreen(name or YOU))
        elif key in ("enter", " "):
            self._open(functools.partial(self._new_game, self._seats(), self._rules))
        elif key in ("c", "r"):
            self._open(self._last_game)

    def _resume(self, path: Path) -> None:
        self._open(lambda: seated(*resumed(path)))

    def _new_game(self, seats: list[Seat], rules: Rules) -> TableController:
        setup = Setup(named(seats), rules, self._suggested.seed)
        controller = seated(setup.deal(), self._save_file)
        remember_setup(setup)
        return controller

    def _last_game(self) -> TableController:
        if (game := _unfinished_game()) is None:
            raise ValueError("there is no recent game to continue")
        return seated(*resumed(Path(game.path)))

    def _open(self, seat_everyone: Callable[[], TableController]) -> None:
        async def deal() -> None:
            try:
                self._begin(await in_background(seat_everyone))
            except ValueError as error:
                self._begun = False
                self.spot("message").draw([badge(printable(error), ALARM)])

        if not self._begun:
            self._begun = True
            self.spot("message").draw(["Dealing… The first time, the game has to be compiled."])
            start_task(self, deal)

    def _chooser(self, id: str) -> Chooser:
        return self.query_one(f"#{id}", Chooser)

    def _kind(self, number: int) -> str:
        return PERSON if number == 1 else self._chooser(f"seat-{number}").value

    def _seats(self) -> list[Seat]:
        seats = []
        for number in range(1, MAX_PLAYERS + 1):
            if (kind := self._kind(number)) == PERSON:
                seats.append(Seat(self.query_one(f"#name-{number}", Input).value))
            elif kind != EMPTY:
                seats.append(Seat("", kind))
        return seats

    def _name_the_rules(self) -> None:
        same = (name for name in OFFERED_PRESETS if PRESETS[name] == self._rules)
        self._chooser("rules").value = next(same, HOUSE)

    def redraw(self) -> None:
        painter = self.painter._replace(width=7, height=5)
        cards = painter.row(map(Card, parse_cards("AH KH QH")), room=23)
        words = ["", ("T H I R T Y - O N E", f"bold {GOLD}"), ("Collect one suit.", MUTED)]
        words += [("Knock when you dare.", MUTED), ""]
        self.spot("logo").draw(
            Text.assemble(line, "   ", word) for line, word in zip(cards, words, strict=True)
        )
        about = rules_text(self._rules)
        for number in range(1, MAX_PLAYERS + 1):
            kind = self._kind(number)
            strength, play = DESCRIPTIONS.get(kind, ("", ""))
            self.query_one(f"#name-{number}").display = kind == PERSON
            self.spot(f"strength-{number}").draw([strength])
            if play and self._chooser(f"seat-{number}").has_focus:
                about = f"{kind.capitalize()}: {play}."
        self.spot("about").draw([about])
        self.query(Chooser).refresh()
