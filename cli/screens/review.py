"""Stepping through a review: a summary, then each decision and each showdown in order."""

import asyncio
import functools
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll

from ...env.record import Record
from ...env.render.text import lives_text
from ...evaluation import explain
from ...evaluation.review import Decision, Review, review_game
from ..table.hints import move_lines
from ..table.report import grade, performance_lines, result_text
from ..table.scene import Card, Scene, Tabletop
from ..table.wording import Narrator
from .art import ALARM, CREAM, GOLD, MUTED, badge
from .base import KeyScreen, Spot, in_background, key_spot, start_task
from .board import Hand, Opponents

LONGEST_NAME = 16
_STEPS = {"left": -1, "←": -1, "right": 1, "→": 1, " ": 1, "enter": 1}


class Page(NamedTuple):
    """A decision, or a showdown if it has none."""

    scene: Scene
    story: str
    decision: Decision | None = None


def pages_of(review: Review, narrator: Narrator) -> list[Page]:
    top, pages, hands_shown = Tabletop(review.record), [], 0
    decisions = {made.number: made for made in review.decisions}
    for number, action in enumerate([*review.record.moves, None]):
        for hand in range(hands_shown, top.game.hands_played):
            result = top.game.results[hand]
            verdict = narrator.verdict(result, top.lives_after(hand))
            pages.append(Page(top.showdown(hand), f"{narrator.headline(result)}\n{verdict}"))
        hands_shown = top.game.hands_played
        if made := decisions.get(number):
            news = narrator.since_turn_of(made.view.seat, made.view.history)
            pages.append(Page(top.scene(made.view.seat), news, made))
        if action is not None:
            top.step(action)
    return pages


class ReviewScreen(KeyScreen):
    """Given only a record, it makes the review first."""

    def __init__(self, record: Record, review: Review | None = None) -> None:
        super().__init__()
        self._record, self._review = record, review
        self._narrator = Narrator(record.seats, record.rules, LONGEST_NAME)
        self._pages: list[Page] = []
        self._at = 0  # The summary; the pages count from 1.
        self._progress = ""
        self._left = False

    def compose(self) -> ComposeResult:
        yield Horizontal(Spot("title"), Spot("tally"), classes="bar top")
        yield VerticalScroll(Spot("summary"), id="pages")
        with Vertical(id="board"):
            yield Opponents()
            yield Spot("story")
            yield Horizontal(Spot("offered"), Spot("moves"), id="choice")
            yield Spot("reason")
            yield Hand()
        with Horizontal(classes="bar"):
            yield from (key_spot("previous", "←", "Back"), key_spot("next", "→", "Next"))
            yield from (key_spot("worst", "W", "Worst moves"), key_spot("first", "S", "Summary"))
            yield key_spot("leave", "Q", "Leave")

    def on_mount(self) -> None:
        start_task(self, self._prepare)

    def on_unmount(self) -> None:
        self._left = True

    def on_resize(self) -> None:
        self._draw()

    async def _prepare(self) -> None:
        if self._review is None:
            ticker = self.set_interval(0.2, self._draw)
            work = functools.partial(review_game, self._record, self._note_progress)
            self._review = await in_background(work)
            ticker.stop()
        self._pages = pages_of(self._review, self._narrator)
        self._draw()

    def _note_progress(self, done: int, total: int) -> None:
        if self._left:
            raise asyncio.CancelledError
        filled = 30 * done // total
        self._progress = f"{'█' * filled}{'░' * (30 - filled)} {done} of {total}"

    def press(self, key: str) -> None:
        if key in ("q", "escape"):
            self.dismiss()
            return
        if key in _STEPS:
            self._at = min(max(self._at + _STEPS[key], 0), len(self._pages))
        elif key == "s":
            self._at = 0
        elif key == "w" and (worst := self._worst_first()):
            self._at = worst[(worst.index(self._at) + 1) % len(worst) if self._at in worst else 0]
        self._draw()

    def _worst_first(self) -> list[int]:
        costs = {at: page.decision.cost for at, page in enumerate(self._pages, 1) if page.decision}
        return sorted((at for at in costs if costs[at]), key=lambda at: -costs[at])

    def _draw(self) -> None:
        self.query_one("#pages").display = not self._at
        self.query_one("#board").display = bool(self._at)
        where = f" · hand {self._pages[self._at - 1].scene.hand}" if self._at else ""
        self.spot("title").draw([Text.assemble((" Review", f"bold {GOLD}"), where)])
        self.spot("tally").draw([f"{self._at} of {len(self._pages)}" if self._at else ""])
        if self._at:
            self._draw_page(self._pages[self._at - 1])
        elif self._review is None:
            self.spot("summary").draw(["", "The coach is going through the game…", self._progress])
        else:
            self._draw_summary(self._review)

    def _draw_summary(self, review: Review) -> None:
        lines: list[Text | str] = ["", result_text(review, self._narrator)]
        for person in review.people:
            heading, *details = performance_lines(person, self._narrator)
            lines += ["", Text.assemble((heading, f"bold {GOLD}")), *details]
        if self._pages:
            lines += ["", Text.assemble(("→ steps through the game.", MUTED))]
        self.spot("summary").draw(lines)

    def _draw_page(self, page: Page) -> None:
        scene, made, narrator = page.scene, page.decision, self._narrator
        painter = self.painter
        people = (seat for seat, who in enumerate(self._record.seats) if who.agent is None)
        front = made.view.seat if made else next(people, 0)
        self.query_one(Hand).draw(scene.players[front], front, narrator, painter)
        self.query_one(Opponents).draw(scene, front, narrator, painter)
        self.query_one(Opponents).display = made is None
        self.query_one("#choice").display = self.spot("reason").display = made is not None
        if made is None:
            headline, verdict = page.story.split("\n")
            self.spot("story").draw([Text.assemble((headline, f"bold {GOLD}")), verdict])
            return
        others = (
            f"{narrator.title(seat)}: {lives_text(player.lives, narrator.rules)}."
            for seat, player in enumerate(scene.players)
            if seat != front
        )
        table = " ".join([*others, f"Stock: {scene.stock_size}."])
        self.spot("story").draw([Text.assemble((table, MUTED)), page.story])
        pile = (
            painter.empty_place() if scene.pile_top is None else painter.card(Card(scene.pile_top))
        )
        self.spot("offered").draw([*pile, Text.assemble(("Pile", MUTED))])
        heading, *rows = move_lines(made.moves, made.action)
        self.spot("moves").draw(
            [
                Text.assemble((heading, MUTED)),
                *(
                    Text.assemble((row, f"bold {GOLD}" if value is made.played else ""))
                    for row, value in zip(rows, made.moves, strict=True)
                ),
            ]
        )
        verdict = badge(f"{made.played.move}: {grade(made)}", ALARM if made.cost else CREAM)
        self.spot("reason").draw([verdict, explain(made.view, made.moves)])
