"""The coach's advice on the felt, and what has to make way for it."""

from rich.text import Text

from ....table.hints import Hint, move_lines
from .art import bright, muted
from .base import Spot


class HintPanel(Spot):
    def show(self, hint: Hint) -> int:
        """Returns the rows that it takes."""
        heading, best, *others = move_lines(hint.moves)
        reason = Text(hint.reason).wrap(self.app.console, min(self.app.size.width - 2, 100))
        for line in reason:
            line.rstrip()
        moves = [muted(heading), bright(best), *others]
        self.draw([*moves, *reason])
        return len(moves) + len(reason)


def parts_that_fit(heights: dict[str, int], rows: int) -> set[str]:
    """Each part in turn is kept if the `rows` that are left can hold it."""
    kept = set()
    for part, height in heights.items():
        if height <= rows:
            kept.add(part)
            rows -= height
    return kept
