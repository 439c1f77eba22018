"""The full-screen applications: the table, and a review on its own."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from rich.segment import Segment
from textual.app import App
from textual.binding import Binding, BindingType
from textual.color import Color
from textual.filter import LineFilter, NoColor

from ...env.record import Record
from ...evaluation.review import Review
from ..output import ascii_only
from ..table.ascii import to_ascii
from ..table.controller import TableController
from ..table.saves import SaveFile
from ..table.seating import warm_up
from .base import in_background, start_task
from .review import LONGEST_NAME, ReviewScreen
from .start import StartScreen
from .table import Pace, TableScreen


class _AsciiOnly(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(to_ascii(text), style, control) for text, style, control in segments]


class _CardRoom(App[Exception]):
    """The felt brings its own colours, so it looks the same in a light and a dark terminal.

    It exits with the error that stopped it, if there was one.
    """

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


class TableApp(_CardRoom):
    """Opens on `game`'s table, or on a start screen that suggests a record and a file."""

    def __init__(
        self, game: TableController | tuple[Record, SaveFile], pace: Pace = Pace()
    ) -> None:
        super().__init__()
        self._game, self._pace = game, pace

    @property
    def controller(self) -> TableController | None:
        return self._game if isinstance(self._game, TableController) else None

    def on_mount(self) -> None:
        if isinstance(self._game, TableController):
            self.push_screen(TableScreen(self._game, self._pace))
        else:
            self.push_screen(StartScreen(*self._game, begin=self._begin))

    def _begin(self, record: Record, save_file: SaveFile) -> None:
        async def deal() -> None:
            self._game = await in_background(functools.partial(_seated, record, save_file))
            self.pop_screen()
            self.push_screen(TableScreen(self._game, self._pace))

        start_task(self, deal)


class ReviewApp(_CardRoom):
    def __init__(self, review: Review) -> None:
        super().__init__()
        self._review = review

    def on_mount(self) -> None:
        self.push_screen(ReviewScreen(self._review.record, self._review), lambda _: self.exit())


def run_table(record: Record, save_file: SaveFile, start_screen: bool) -> TableController | None:
    """Play until the people quit. `None` if they left from the start screen."""
    if start_screen:
        warm_up(record.seats)
    app = TableApp((record, save_file) if start_screen else _seated(record, save_file))
    if failure := app.run():
        raise failure
    return app.controller


def _seated(record: Record, save_file: SaveFile) -> TableController:
    warm_up(record.seats)
    return TableController(record, save_file, LONGEST_NAME)
