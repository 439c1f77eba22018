"""A player's wins, and what their mistakes have cost."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll

from ...table.background import in_background
from ...table.history.catalogue import SavedGame, list_games
from ...table.history.progress import names_in, progress_of, progress_sections
from .parts.art import bright
from .parts.base import KeyScreen, Spot, key_spot, start_task, top_bar


class StatsScreen(KeyScreen):
    """Opens on `name`'s games if there are any, and otherwise on all that had one person."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._first_name = name
        self._games: list[SavedGame] = []
        self._names: list[str | None] = [None]

    def compose(self) -> ComposeResult:
        yield top_bar("Progress")
        yield VerticalScroll(Spot("progress", text="Reading the games…"), id="pages")
        with Horizontal(classes="bar"):
            yield from (key_spot("back", "Esc", "Back"), key_spot("player", "N", "Next player"))

    def on_mount(self) -> None:
        self.spot("player").display = False
        start_task(self, self._load)

    async def _load(self) -> None:
        self._games = (await in_background(list_games)).games
        names = names_in(self._games)
        own = [name for name in names if name.casefold() == self._first_name.casefold()]
        others = [name for name in names if name not in own]
        self._names = [*own, None, *others] if len(names) > 1 else [*names] or [None]
        self.spot("player").display = len(self._names) > 1
        await self._show()

    async def _show(self) -> None:
        name = self._names[0]
        progress = await in_background(progress_of, self._games, name)
        lines: list[Text | str] = []
        for heading, details in progress_sections(progress).items():
            lines += ["", bright(heading), *(f"  {line}" for line in details)]
        if name == self._names[0]:
            self.spot("progress").draw(lines)

    def press(self, key: str) -> None:
        if key in ("escape", "esc", "enter", "q"):
            self.dismiss()
        elif key == "n":
            self._names = [*self._names[1:], self._names[0]]
            start_task(self, self._show)
