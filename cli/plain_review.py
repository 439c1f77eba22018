"""A game's review line by line, for pipes and screen readers."""

import contextlib
from collections.abc import Sequence

from ..env.record import Record
from ..table.history.reviews import KeptReview
from ..table.report import decision_lines, summary_lines
from ..table.wording import Narrator
from .ascii import say


def print_review(record: Record, seats: Sequence[int] | None = None) -> None:
    """Each decision as soon as it is judged, and then the summary, which stays on the screen."""
    kept, narrator = KeptReview(record, seats), Narrator(record.seats, record.rules)
    with contextlib.closing(kept.each_decision()) as decisions:
        for line in decision_lines(decisions, narrator):
            say(line)
    say("\n".join(summary_lines(kept.review(), narrator)))
