"""The replay of a game, as one HTML file."""

import dataclasses
import html
import os
from collections.abc import Sequence

from thirtyone.text import counted

from ..env.record import Record, load_record
from ..env.support.checks import flag, shown, whole_number
from ..env.support.files import PathLike, write_atomic
from ..evaluation import notes_of
from ..evaluation.games import Notes
from ..evaluation.review import seats_to_review
from ..table.history.frames import frames_of
from ..table.history.reviews import KeptReview, Progress
from ..table.wording import Narrator
from .commentary import graph_lines, notes_on
from .drawing import LONGEST_NAME, draw_frames, draw_seats, sparse
from .pages import page
from .watching import Probabilities


@dataclasses.dataclass(frozen=True)
class Page:
    """A replay. As the last value of a notebook's cell, it shows itself."""

    title: str
    html: str = dataclasses.field(repr=False)

    def save(self, path: PathLike) -> None:
        write_atomic(path, self.html)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and keys apart from the notebook's, and from its twins'.
        return (
            f'<div><iframe title="{html.escape(self.title)}" sandbox="allow-scripts" '
            'style="width: 100%; height: 680px; border: 0; border-radius: 12px" '
            f'srcdoc="{html.escape(self.html)}"></iframe></div>'
        )


def replay(record: Record | PathLike, review: bool = False, move: int = 0) -> Page:
    """A page that steps through a game's finished hands. It opens after `move` moves.

    With `review`, the coach judges each decision. Given the path of a game that a match kept, the
    page also shows its forfeit and a language model's replies.
    """
    if isinstance(record, Record):
        return replay_of(record, flag(review, "review"), move=move)
    if not isinstance(record, str | os.PathLike):
        raise ValueError(f"replay needs a Record or a saved game's path, not {shown(record)}")
    return replay_of(load_record(record), flag(review, "review"), notes_of(record), move=move)


def replay_of(
    record: Record,
    review: bool = False,
    notes: Notes = Notes(),  # noqa: B008
    probabilities: Probabilities | None = None,
    move: int = 0,
    seats: Sequence[int] | None = None,
    only: int | None = None,
    progress: Progress | None = None,
) -> Page:
    """`seats` are those to review. With `only`, the page holds just what that seat could see."""
    narrator, game = Narrator(record.seats, record.rules, LONGEST_NAME), record.replay()
    frames = frames_of(record, narrator, notes.forfeit)
    start = whole_number(move, "the move", 0, frames[-1].move)
    seats = seats_to_review(record, seats if only is None else [only])
    judged = KeptReview(record, seats).finish(progress) if review else None
    drawings, players = draw_frames(frames, narrator, only)
    for at, note in notes_on(frames, notes, probabilities or {}, judged):
        drawings[at]["note"] = note
    title = " v ".join(map(narrator.title, range(len(record.seats))))
    hands = counted(game.hands_played, "hand" if game.over else "finished hand")
    data = sparse(
        about=f"{title} · rules: {record.rules} · {hands}",
        seats=draw_seats(record),
        front=seats[0],
        only=only,
        start=start,
        players=players,
        frames=drawings,
        lines=graph_lines(frames, judged, narrator) if judged and judged.decisions else [],
    )
    return Page(title, page("replay/page", f"Thirty-One: {title}", data))
