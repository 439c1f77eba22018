"""The saved games, to review or to go on with."""

from collections.abc import Callable
from pathlib import Path

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal

from thirtyone.tables import Table, lay_out
from thirtyone.text import counted, printable

from ...table.background import in_background
from ...table.history.catalogue import HEADINGS, NO_GAMES, SavedGame, list_games
from .parts.art import ALARM, CHOSEN, key_label, muted
from .parts.base import KeyScreen, Spot, key_spot, start_task, top_bar
from .walkthrough import ReviewScreen

_OTHER_ROWS = 5  # Two bars, the headings, and two for a note.


class GamesScreen(KeyScreen):
    """It draws only the rows in sight, since there may be thousands."""

    def __init__(self, resume: Callable[[Path], None]) -> None:
        super().__init__()
        self._resume = resume
        self._games: list[SavedGame] = []
        self._lines: list[str] = []  # Once the games are read, there is at least the headings'.
        self._at = self._top = 0

    def compose(self) -> ComposeResult:
        yield top_bar("Past games")
        yield from (Spot("games"), Spot("note"))
        with Horizontal(classes="bar"):
            yield from (key_spot("back", "Esc", "Back"), Spot(text=key_label("↑↓", "Choose")))
            yield from (key_spot("go-on", "C", "Continue"), key_spot("go-through", "R", "Review"))

    def on_mount(self) -> None:
        start_task(self, self._load)

    def on_mouse_scroll_up(self) -> None:
        self.press("up")

    def on_mouse_scroll_down(self) -> None:
        self.press("down")

    def clicked(self, event: events.Click) -> None:
        """One click chooses a game, and another opens it."""
        at = self._top + event.y - 1
        if event.widget is self.spot("games") and self._top <= at < len(self._games):
            self._at, again = at, at == self._at
            self.press("enter" if again else "")

    @property
    def _page(self) -> int:
        return max(self.app.size.height - _OTHER_ROWS, 1)

    async def _load(self) -> None:
        self._games, damaged = await in_background(list_games)
        self._lines = lay_out(Table(HEADINGS, [game.cells for game in self._games], text_columns=3))
        if damaged:
            problems = " ".join(printable(problem) + "." for problem in damaged.values())
            skipped = counted(len(damaged), "damaged file")
            self.spot("note").draw([Text(f"Skipped {skipped}: {problems}", ALARM)])
        self.redraw()

    def press(self, key: str) -> None:
        games, page = self._games, self._page
        steps = {"up": -1, "down": 1, "pageup": -page, "pagedown": page}
        steps |= {"home": -len(games), "end": len(games)}
        if key in ("escape", "esc", "q"):
            self.dismiss()
        elif games and key in ("enter", " ", "c", "r"):
            self._open(games[self._at], key)
        elif games:
            self._at = min(max(self._at + steps.get(key, 0), 0), len(games) - 1)
            self.redraw()

    def _open(self, game: SavedGame, key: str) -> None:
        if key != "r" and not game.finished:
            self.dismiss()
            self._resume(Path(game.path))
        elif key != "c":
            self.app.push_screen(ReviewScreen(Path(game.path)))

    def redraw(self) -> None:
        games, page = self._games, self._page
        self.spot("go-on").display = bool(games) and not games[self._at].finished
        self.spot("go-through").display = bool(games)
        if not games:
            self.spot("games").draw(["", NO_GAMES if self._lines else "Reading the games…"])
            return
        self._top = min(max(self._top, self._at - page + 1), self._at)
        heading, *rows = self._lines
        lines: list[Text | str] = [muted(f"  {heading}")]
        for at, row in enumerate(rows[self._top : self._top + page], self._top):
            lines.append(Text.assemble((f"► {row} ", CHOSEN)) if at == self._at else f"  {row}")
        self.spot("games").draw(lines)
        self.spot("tally").draw([f"{self._at + 1:,} of {len(games):,}"])
