"""What the screens share: things to click, one path for keys and clicks, and background work."""

from collections.abc import Awaitable, Callable, Iterable
from typing import cast

from rich.text import Text
from textual import events
from textual.app import App
from textual.dom import DOMNode
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Static

from ...output import ascii_only
from .art import Painter, key_label
from .held_keys import Keyboard


class Spot(Static):
    """Lines of text. If it has a `key`, a click on it does what that key does."""

    class Clicked(Message):
        def __init__(self, key: str) -> None:
            super().__init__()
            self.key = key

    class Pointed(Message):
        """The mouse has come on to it."""

        def __init__(self, key: str) -> None:
            super().__init__()
            self.key = key

    def __init__(self, id: str | None = None, key: str = "", text: Text | str = "") -> None:
        super().__init__(text, id=id, markup=False)
        self.key = key
        self._drawn: Text | None = None

    def draw(self, lines: Iterable[Text | str]) -> None:
        text = Text("\n").join(Text.assemble(line) for line in lines)
        if text != self._drawn:
            self._drawn = text
            self.update(text)

    def on_click(self, event: events.Click) -> None:
        if self.key:
            event.stop()
            self.post_message(self.Clicked(self.key))

    def on_enter(self) -> None:
        if self.key:
            self.post_message(self.Pointed(self.key))


def key_spot(id: str, key: str, meaning: str) -> Spot:
    """A key's name and meaning, which can be clicked instead."""
    return Spot(id, key.lower(), key_label(key, meaning))


class KeyApp(App[Exception]):
    """An application of `KeyScreen`s. It exits with the error that stopped it, if there was one."""

    def __init__(self) -> None:
        super().__init__()
        self.keyboard = Keyboard()


class KeyScreen(Screen[None]):
    """A screen on which every key and every click comes to `press`, in lower case."""

    def press(self, key: str) -> None:
        raise NotImplementedError

    def typed(self, key: str, pause: float | None) -> None:
        """`pause` is the time since the last key, if that was the same one."""
        self.press(key)

    def spot(self, id: str) -> Spot:
        return self.query_one(f"#{id}", Spot)

    @property
    def painter(self) -> Painter:
        return Painter.fitting(*self.app.size, outlines=self.app.no_color or ascii_only())

    def on_key(self, event: events.Key) -> None:
        key = (event.character or "").lower() if event.is_printable else event.key
        pause = cast(KeyApp, self.app).keyboard.note(key, event.time)
        # Keys typed ahead can still arrive after the screen is closed.
        if self.is_active and not key.startswith("ctrl+"):
            self.typed(key, pause)

    def on_spot_clicked(self, message: Spot.Clicked) -> None:
        if self.is_active:
            self.press(message.key)


def start_task(owner: DOMNode, task: Callable[[], Awaitable[None]], group: str = "default") -> None:
    """Run `task` while `owner` lives. A fault that the user can mend closes the screen cleanly."""

    async def guarded() -> None:
        try:
            await task()
        except (ValueError, OSError) as error:
            owner.app.exit(error)

    owner.run_worker(guarded, group=group)
