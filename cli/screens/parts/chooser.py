"""A setting with a few values."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from rich.text import Text
from textual import events
from textual.message import Message

from .art import CHOSEN
from .base import Spot


class Chooser(Spot, can_focus=True):
    """One of a few values. The left and right arrows, or a click, move on to another."""

    @dataclasses.dataclass
    class Changed(Message):
        chooser: "Chooser"

    def __init__(self, id: str, labels: Mapping[Any, str], value: Any) -> None:
        super().__init__(id)
        self.labels, self.value = labels, value

    def render(self) -> Text:
        label = f" ◄{self.labels[self.value].center(self.size.width - 4)}► "
        return Text.assemble((label, CHOSEN if self.has_focus else ""))

    def turn(self, step: int) -> None:
        values = list(self.labels)
        self.value = values[(values.index(self.value) + step) % len(values)]
        self.post_message(self.Changed(self))

    def on_key(self, event: events.Key) -> None:
        if event.key in ("left", "right"):  # Here, since keys typed ahead move the focus on.
            self.turn(-1 if event.key == "left" else 1)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.turn(-1 if event.x < 4 else 1)
