"""What the screens share: things to click, one path for keys and clicks, and background work."""

import math
from collections.abc import Awaitable, Callable, Iterable
from typing import cast

from rich.text import Text
from textual import events
from textual.app import App
from textual.containers import Horizontal
from textual.dom import DOMNode
from textual.screen import Screen
from textual.widgets import Static

from ...output import ascii_only
from .art import Painter, bright, key_label


class Spot(Static):
    """Lines of text. If it has a `key`, a click on it does what that key does."""

    def __init__(self, id: str | None = None, key: str = "", text: Text | str = "") -> None:
        super().__init__(text, id=id, markup=False)
        self.key = key
        self._drawn: Text | None = None

    def draw(self, lines: Iterable[Text | str]) -> None:
        text = Text("\n").join(Text.assemble(line) for line in lines)
        if text != self._drawn:
            self._drawn = text
            self.update(text)


def key_spot(id: str, key: str, meaning: str) -> Spot:
    """A key's name and meaning, which can be clicked instead."""
    return Spot(id, key.lower(), key_label(key, meaning))


def top_bar(title: str = "") -> Horizontal:
    return Horizontal(Spot("title", text=bright(f" {title}")), Spot("tally"), classes="bar top")


class KeyApp(App[Exception]):
    """An application of `KeyScreen`s. It exits with the error that stopped it, if there was one."""

    _last_key = "", -math.inf

    def pause_before(self, key: str, time: float) -> float | None:
        """The seconds since the last key, on whichever screen, if that was the same one."""
        (last, then), self._last_key = self._last_key, (key, time)
        return time - then if key == last else None


class KeyScreen(Screen[None]):
    """A screen on which every key and every click comes to `press`, in lower case."""

    def press(self, key: str) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        """Bring up to date whatever depends on the screen's state or size."""

    def typed(self, key: str, pause: float | None) -> None:
        """`pause` is the time since the last key, if that was the same one."""
        self.press(key)

    def clicked(self, event: events.Click) -> None:
        """A click on something that stands for no key."""

    def spot(self, id: str) -> Spot:
        return self.query_one(f"#{id}", Spot)

    @property
    def painter(self) -> Painter:
        return Painter.fitting(*self.app.size, outlines=self.app.no_color or ascii_only())

    def on_resize(self) -> None:
        self.redraw()

    def on_key(self, event: events.Key) -> None:
        key = (event.character or "").lower() if event.is_printable else event.key
        pause = cast(KeyApp, self.app).pause_before(key, event.time)
        # Keys typed ahead can still arrive after the screen is closed.
        if self.is_active and not key.startswith("ctrl+"):
            self.typed(key, pause)

    def on_click(self, event: events.Click) -> None:
        if self.is_active and isinstance(event.widget, Spot) and event.widget.key:
            self.press(event.widget.key)
        elif self.is_active:
            self.clicked(event)


def start_task(owner: DOMNode, task: Callable[[], Awaitable[None]], group: str = "default") -> None:
    """Run `task` while `owner` lives. A fault that the user can mend closes the screen cleanly."""

    async def guarded() -> None:
        try:
            await task()
        except (ValueError, OSError) as error:
            owner.app.exit(error)

    owner.run_worker(guarded, group=group)
