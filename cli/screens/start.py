"""The start screen: who plays, and by which rules."""

import dataclasses
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.widgets import Input

from ...agents import DESCRIPTIONS
from ...env import PRESETS, Rules, parse_cards
from ...env.core.state import MAX_LIVES, MAX_PLAYERS
from ...env.record import MAX_NAME, Record, Seat
from ..output import printable
from ..table.saves import SaveFile, latest_unfinished
from ..table.scene import Card
from ..table.seating import check_resumable, named
from ..table.wording import YOU, rules_text
from .art import ALARM, CHOSEN, GOLD, MUTED, badge, key_label
from .base import KeyScreen, Spot, key_spot
from .help import HelpScreen

PERSON, EMPTY, HOUSE = "person", "empty", "house"
_GAMES_SEARCHED = 20  # Replaying years of finished games would delay the start.
_HOUSE_RULES: dict[str, tuple[str, dict[Any, str]]] = {
    "lives": ("Lives", {lives: str(lives) for lives in range(1, MAX_LIVES + 1)}),
    "county": ("Shown as", {True: "coins", False: "lives"}),
    "three_of_a_kind": ("Three of a kind", {None: "no bonus", 30: "30", 30.5: "30.5"}),
}


class Chooser(Spot, can_focus=True):
    """One of a few values. The left and right arrows, or a click, move on to another."""

    class Changed(Message):
        def __init__(self, chooser: "Chooser") -> None:
            super().__init__()
            self.chooser = chooser

    def __init__(self, id: str, labels: Mapping[Any, str], value: Any) -> None:
        super().__init__(id)
        self.labels, self.value = labels, value

    def render(self) -> Text:
        label = f" ◄{self.labels[self.value]:^13}► "
        return Text.assemble((label, CHOSEN if self.has_focus else "bold"))

    def turn(self, step: int) -> None:
        values = list(self.labels)
        self.value = values[(values.index(self.value) + step) % len(values)]
        self.post_message(self.Changed(self))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.turn(-1 if event.x < 4 else 1)


def _field(caption: str, chooser: Chooser) -> Horizontal:
    return Horizontal(Spot(text=caption).add_class("caption"), chooser, classes="field")


class StartScreen(KeyScreen):
    AUTO_FOCUS = "#seat-2"

    def __init__(
        self, suggested: Record, save_file: SaveFile, begin: Callable[[Record, SaveFile], None]
    ) -> None:
        super().__init__()
        self._suggested, self._save_file, self._begin = suggested, save_file, begin
        self._unfinished: tuple[Path, Record] | None = latest_unfinished(_GAMES_SEARCHED)
        self._begun = False

    def compose(self) -> ComposeResult:
        seats, rules = self._suggested.seats, self._suggested.rules
        kinds = {kind: kind for kind in (*DESCRIPTIONS, PERSON, EMPTY)}
        with Vertical(id="form"):
            yield Spot("logo")
            for number in range(1, MAX_PLAYERS + 1):
                seat = seats[number - 1] if number <= len(seats) else Seat("", EMPTY)
                name = "" if seat.agent or seat.name == YOU else printable(seat.name)
                with Horizontal(classes="field roomy"):
                    yield Spot(text=f"Seat {number}").add_class("caption")
                    if number == 1:
                        yield Spot(text=PERSON).add_class("fixed")
                    else:
                        yield Chooser(f"seat-{number}", kinds, seat.agent or PERSON)
                    yield Input(
                        name, "name", id=f"name-{number}", max_length=MAX_NAME, compact=True
                    )
                    yield Spot(f"about-{number}").add_class("about")
            with Horizontal(classes="field rules"):
                with Vertical(id="house"):
                    presets = {name: name for name in (*PRESETS, HOUSE)}
                    yield _field("Rules", Chooser("rules", presets, HOUSE))
                    for field, (caption, labels) in _HOUSE_RULES.items():
                        yield _field(caption, Chooser(field, labels, getattr(rules, field)))
                yield Spot("about-rules").add_class("about")
            yield Spot("message")
            with Horizontal(classes="buttons"):
                yield Spot("play", "enter", key_label("Enter", "Play", chosen=True))
                if self._unfinished:
                    yield key_spot("resume", "R", "Resume your unfinished game")
        with Horizontal(classes="bar"):
            yield from (key_spot("help", "?", "Help"), key_spot("leave", "Q", "Quit"))
            yield Spot(
                text=Text.assemble(key_label("↑↓", "Choose"), " ", key_label("←→", "Change"))
            )

    def on_mount(self) -> None:
        self._name_the_rules()
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def on_input_submitted(self) -> None:
        self.press("enter")

    def on_chooser_changed(self, message: Chooser.Changed) -> None:
        chooser = message.chooser
        if chooser.id in _HOUSE_RULES:
            self._name_the_rules()
        elif chooser.id == "rules" and chooser.value in PRESETS:
            for field, value in dataclasses.asdict(PRESETS[chooser.value]).items():
                self._chooser(field).value = value
        self.spot("message").draw([""])
        self._draw()

    def press(self, key: str) -> None:
        if key == "q":
            self.app.exit()
        elif key == "?":
            self.app.push_screen(HelpScreen(self._rules()))
        elif key in ("up", "down"):
            (self.focus_previous if key == "up" else self.focus_next)()
        elif key in ("left", "right") and isinstance(self.focused, Chooser):
            self.focused.turn(-1 if key == "left" else 1)
        elif key in ("enter", " ", "r") and not self._begun:
            try:
                self._start(resume=key == "r")
            except ValueError as error:
                self.spot("message").draw([badge(printable(error), ALARM)])

    def _start(self, resume: bool) -> None:
        if not resume:
            record = Record.new(self._rules(), self._seats(), self._suggested.seed)
            self._begin(record, self._save_file)
        elif self._unfinished:
            path, record = self._unfinished
            check_resumable(record, allowed=())
            self._begin(record, SaveFile(path, exists=True))
        else:
            return
        self._begun = True
        self.spot("message").draw(["Dealing… A new opponent is compiled the first time it plays."])

    def _chooser(self, id: str) -> Chooser:
        return self.query_one(f"#{id}", Chooser)

    def _kind(self, number: int) -> str:
        return PERSON if number == 1 else self._chooser(f"seat-{number}").value

    def _seats(self) -> tuple[Seat, ...]:
        seats = []
        for number in range(1, MAX_PLAYERS + 1):
            if (kind := self._kind(number)) == PERSON:
                seats.append(Seat(self.query_one(f"#name-{number}", Input).value))
            elif kind != EMPTY:
                seats.append(Seat("", kind))
        return named(seats)

    def _rules(self) -> Rules:
        return Rules(**{field: self._chooser(field).value for field in _HOUSE_RULES})

    def _name_the_rules(self) -> None:
        self._chooser("rules").value = (
            str(self._rules()) if str(self._rules()) in PRESETS else HOUSE
        )

    def _draw(self) -> None:
        painter = self.painter._replace(width=7, height=5)
        cards = painter.row(map(Card, parse_cards("AH KH QH")), room=23)
        words = ["", ("T H I R T Y - O N E", f"bold {GOLD}"), ("Collect one suit.", MUTED)]
        words += [("Knock when you dare.", MUTED), ""]
        self.spot("logo").draw(
            Text.assemble(line, "   ", word) for line, word in zip(cards, words, strict=True)
        )
        for number in range(1, MAX_PLAYERS + 1):
            kind = self._kind(number)
            self.query_one(f"#name-{number}").display = kind == PERSON
            self.spot(f"about-{number}").draw([DESCRIPTIONS.get(kind, "")])
        self.spot("about-rules").draw([rules_text(self._rules())])
        self.query(Chooser).refresh()
