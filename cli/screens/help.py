"""The rules in play, worked scores, who pays, the keys, the tips and the common mistakes."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll

from ...env import Rules
from ...table.help import help_sections
from .parts.base import KeyScreen, Spot, key_spot

_MORE_KEYS = ("The arrows choose and Enter confirms, or click. F changes the computers' pace.",)


class HelpScreen(KeyScreen):
    def __init__(self, rules: Rules) -> None:
        super().__init__()
        self._rules = rules

    def compose(self) -> ComposeResult:
        with VerticalScroll(id="pages"):
            for heading, points in help_sections(self._rules, _MORE_KEYS).items():
                yield Spot(text=Text(heading)).add_class("heading")
                rows = [point for point in points if not isinstance(point, str)]
                width = 2 + max((len(left) for left, _ in rows), default=0)
                for point in points:
                    left, right = ("·", point) if isinstance(point, str) else point
                    first = Spot(text=Text(left, "bold" if rows else ""))
                    first.styles.width = width
                    yield Horizontal(first, Spot(text=right))
        with Horizontal(classes="bar"):
            yield key_spot("back", "Esc", "Back")
            yield from (key_spot("less", "↑", "Up"), key_spot("more", "↓", "More"))

    def press(self, key: str) -> None:
        pages = self.query_one(VerticalScroll)
        if key in ("escape", "esc", "enter", "?", "q"):
            self.dismiss()
        elif key in ("↓", " "):
            pages.scroll_page_down(animate=False)
        elif key == "↑":
            pages.scroll_page_up(animate=False)
