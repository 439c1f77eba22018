"""Stepping through a review: a summary, then each decision and each showdown in order."""

import contextlib
import itertools
from collections.abc import Sequence
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll

from thirtyone.text import printable

from ...env.record import Record, load_record
from ...evaluation.review import Decision, Review
from ...table.background import in_background
from ...table.hints import move_lines
from ...table.history.frames import Frame, frames_of
from ...table.history.reviews import KeptReview
from ...table.report import grade, performance_lines, reason_for, result_text
from ...table.wording import Narrator
from .parts.art import ALARM, CREAM, badge, bright, muted
from .parts.base import KeyScreen, Spot, key_spot, start_task, top_bar
from .parts.board import Felt, Hand, Opponents

LONGEST_NAME = 16
_STEPS = {"left": -1, "←": -1, "right": 1, "→": 1, " ": 1, "enter": 1}


def pages_of(review: Review, narrator: Narrator) -> list[Frame]:
    """Each decision as its seat saw it, judged yet or not, and each showdown, with no `view`."""
    frames, pages = frames_of(review.record, narrator) if review.hands else [], []
    for at, frame in enumerate(frames):
        if (view := frame.view) and view.seat in [person.seat for person in review.people]:
            news = narrator.since_turn_of(view.seat, view.history)
            pages.append(frame._replace(open=frames[at - 1].seen_by(view.seat), says=news))
        if frame.headline:
            pages.append(frame._replace(view=None))
    return pages


class ReviewScreen(KeyScreen):
    """The pages open one by one as the coach judges them."""

    def __init__(self, game: Record | Path, seats: Sequence[int] | None = None) -> None:
        super().__init__()
        self._game, self._seats = game, seats
        self._kept: KeptReview | None = None
        self._all_pages: list[Frame] = []
        self._reasons: dict[int, str] = {}
        self._at = 0  # The summary; the pages count from 1.
        self._waiting = "Opening the game…"
        self._left = False

    def compose(self) -> ComposeResult:
        yield top_bar()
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

    async def _prepare(self) -> None:
        ticker = self.set_interval(0.3, self.redraw)
        await in_background(self._go_through)
        ticker.stop()
        self.redraw()

    def _go_through(self) -> None:
        """In a thread. The screen draws what it leaves in `_kept`."""
        try:
            record = load_record(self._game) if isinstance(self._game, Path) else self._game
        except ValueError as error:  # The file has changed since it was listed.
            self._waiting = printable(error)
            return
        kept = KeptReview(record, self._seats)
        self._all_pages, self._kept = pages_of(kept.review(), _narrator_of(record)), kept
        with contextlib.closing(kept.each_decision()) as decisions:
            for _ in decisions:
                if self._left:
                    return

    @property
    def _decisions(self) -> dict[int | None, Decision]:
        return {made.number: made for made in self._kept.decisions} if self._kept else {}

    @property
    def _pages(self) -> list[Frame]:
        """Up to the first decision that is not judged yet."""
        ready = {None, *self._decisions}
        return list(itertools.takewhile(lambda page: page.number in ready, self._all_pages))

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
        self.redraw()

    def _worst_first(self) -> list[int]:
        judged, pages = self._decisions, enumerate(self._pages, 1)
        costs = {at: judged[page.number].cost for at, page in pages if page.number is not None}
        return sorted((at for at in costs if costs[at]), key=lambda at: -costs[at])

    def redraw(self) -> None:
        self.query_one("#pages").display = not self._at
        self.query_one("#board").display = bool(self._at)
        where = f" · hand {self._pages[self._at - 1].open.hand}" if self._at else ""
        self.spot("title").draw([bright(" Review") + where])
        self.spot("tally").draw([f"{self._at} of {len(self._all_pages)}" if self._at else ""])
        if self._kept is None:
            self.spot("summary").draw(["", self._waiting])
        elif self._at:
            self._draw_page(self._kept, self._pages[self._at - 1])
        else:
            self._draw_summary(self._kept.review())

    def _draw_summary(self, review: Review) -> None:
        narrator, done = _narrator_of(review.record), len(review.decisions)
        total = sum(page.number is not None for page in self._all_pages)
        lines: list[Text | str] = ["", result_text(review, narrator)]
        if done < total:
            bar = ("█" * (30 * done // total)).ljust(30, "░")
            lines += ["", "The coach is going through the game…", f"{bar} {done} of {total}"]
        for person in review.people:
            heading, *details = performance_lines(person, narrator, complete=done == total)
            lines += ["", bright(heading), *details]
        if self._pages:
            lines += ["", muted("→ steps through the game.")]
        self.spot("summary").draw(lines)

    def _draw_page(self, kept: KeptReview, page: Frame) -> None:
        made, narrator = self._decisions.get(page.number), _narrator_of(kept.record)
        scene, front = page.open, made.view.seat if made else kept.seats[0]
        felt = Felt(scene, front, narrator, painter := self.painter)
        self.query_one(Hand).draw(felt)
        self.query_one(Opponents).draw(felt, cards=made is None)
        self.spot("story").display = made is None or not narrator.crowded
        self.query_one("#choice").display = self.spot("reason").display = made is not None
        if made is None:
            self.spot("story").draw([bright(page.headline), page.verdict])
            return
        self.spot("story").draw([page.says])
        self.spot("offered").draw([*painter.pile(scene.pile), muted(f"Stock: {scene.stock_size}")])
        heading, *rows = move_lines(made.moves, made.action)
        at = made.moves.index(made.played)
        self.spot("moves").draw([muted(heading), *rows[:at], bright(rows[at]), *rows[at + 1 :]])
        verdict = badge(f"{made.played.move}: {grade(made)}", ALARM if made.cost else CREAM)
        self.spot("reason").draw([verdict, self._reason_for(made)])

    def _reason_for(self, made: Decision) -> str:
        """Empty until it has been worked out, which is done once and off the screen's thread."""

        async def fetch() -> None:
            self._reasons[made.number] = await in_background(reason_for, made)
            self.redraw()

        if made.number not in self._reasons:
            self._reasons[made.number] = ""
            start_task(self, fetch)
        return self._reasons[made.number]


def _narrator_of(record: Record) -> Narrator:
    return Narrator(record.seats, record.rules, LONGEST_NAME)
