"""The full-screen applications: the table, and a review on its own."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import typer
from rich.segment import Segment
from textual.binding import Binding, BindingType
from textual.color import Color
from textual.filter import LineFilter, NoColor

from ...env.record import Record
from ...table.controller import USUAL_PACE, Pace, TableController
from ...table.saves import SaveFile
from ...table.setup import Setup
from ..ascii import to_ascii
from ..output import ascii_only
from ..terminal import drawing_on_stdout
from .parts.base import KeyApp
from .start import StartScreen, seated
from .table import TableScreen
from .walkthrough import ReviewScreen


class _AsciiOnly(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(to_ascii(text), style, control) for text, style, control in segments]


class _CardRoom(KeyApp):
    """The felt brings its own colours, so it looks the same in a light and a dark terminal."""

    CSS_PATH = Path(__file__).with_name("screens.tcss")
    TITLE = "Thirty-One"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]

    def __init__(self) -> None:
        super().__init__()
        self._last_filters = [NoColor()] * self.no_color + [_AsciiOnly()] * ascii_only()

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._last_filters]

    def run_to_the_end(self) -> None:
        """Run until the people leave, and pass on any failure."""
        with drawing_on_stdout():
            failure = self.run()
        if failure:
            raise failure
        if self.return_code:  # Textual has printed the crash.
            raise typer.Exit(self.return_code)


class TableApp(_CardRoom):
    """Opens on `game`'s table, or on a start screen that suggests a setup and a file."""

    def __init__(
        self, game: TableController | tuple[Setup, SaveFile], pace: Pace = USUAL_PACE
    ) -> None:
        super().__init__()
        self._game, self._pace = game, pace
        self.controller: TableController | None = None

    def on_mount(self) -> None:
        if isinstance(self._game, TableController):
            self._begin(self._game)
        else:
            self.push_screen(StartScreen(*self._game, begin=self._begin))

    def _begin(self, controller: TableController) -> None:
        self.controller = controller
        while len(self.screen_stack) > 1:  # The help may have been opened during the deal.
            self.pop_screen()
        self.push_screen(TableScreen(controller, self._pace))


def play_full_screen(table: Record | Setup, save_file: SaveFile) -> TableController | None:
    """A `Setup` opens the start screen. `None` if no game was begun from there."""
    app = TableApp((table, save_file) if isinstance(table, Setup) else seated(table, save_file))
    app.run_to_the_end()
    return app.controller


class ReviewApp(_CardRoom):
    def __init__(self, record: Record, seats: tuple[int, ...] | None = None) -> None:
        super().__init__()
        self._record, self._seats = record, seats

    def on_mount(self) -> None:
        self.push_screen(ReviewScreen(self._record, self._seats), lambda _: self.exit())
