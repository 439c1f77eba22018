"""A game's review, in words."""

import textwrap
from collections.abc import Iterable, Iterator

from thirtyone.text import counted

from ..env import card_names
from ..evaluation import explain
from ..evaluation.coach.ready import maybe_ready
from ..evaluation.coach.reasons import explain_each
from ..evaluation.review import WORST_FEW, Decision, Performance, Review
from .hints import cost_text
from .wording import Narrator

_MISTAKE_ROW = "  {:>4}  {:<22} {:<10} {:<10} {:>6}"


def decision_lines(decisions: Iterable[Decision], narrator: Narrator) -> Iterator[str]:
    hand = 0
    for made in decisions:
        if made.hand != hand:
            hand = made.hand
            yield f"Hand {hand}"
        name = narrator.names[made.view.seat]
        yield f"  {name}: {_position(made):<22} {made.played.move:<9}  {grade(made)}"
        if not made.obvious:
            yield textwrap.indent(textwrap.fill(reason_for(made), 73), 6 * " ")


def summary_lines(review: Review, narrator: Narrator) -> Iterator[str]:
    yield from ("", result_text(review, narrator))
    for person in review.people:
        yield from ("", *performance_lines(person, narrator))


def result_text(review: Review, narrator: Narrator) -> str:
    hands = counted(review.hands, "hand")
    if review.winner is None:
        return f"The game is unfinished after {hands}. The hand in play is left out."
    return f"{narrator.names[review.winner]} won in {hands}."


def performance_lines(person: Performance, narrator: Narrator, complete: bool = True) -> list[str]:
    """A heading, skill and luck once the review is `complete`, and the worst few moves."""
    decisions = counted(len(person.decisions), "decision")
    mistakes = counted(len(person.mistakes), "clear mistake")
    lines = [
        f"{narrator.names[person.seat]}: {decisions}, {mistakes}{'' if complete else ' so far'}."
    ]
    lines += complete * [
        f"  Start {person.start:>8.1%}  the chance of winning before the first deal",
        f"  Skill {100 * person.skill:>+7.1f}   points that the clear mistakes cost, over the game",
        f"  Luck  {100 * person.luck:>+7.1f}   points from the cards and the others' play",
        *_share_lines(person),
        f"  End   {person.end:>8.1%}",
    ]
    if worst := person.mistakes[:WORST_FEW]:
        lines += ["", _MISTAKE_ROW.format("Hand", "Worst decisions", "Played", "Better", "Cost")]
        lines += map(_mistake_row, worst)
    return lines


def _share_lines(person: Performance) -> Iterator[str]:
    for share, source in (person.cards, "the cards"), (person.others, "the others' play"):
        if share:
            yield f"    of it, {100 * share.chance:+.0f} ± {100 * share.margin:.0f} from {source}"


def _mistake_row(made: Decision) -> str:
    moves = made.played.move, made.moves[0].move
    return _MISTAKE_ROW.format(made.hand, _position(made), *moves, cost_text(made.cost))


def grade(made: Decision) -> str:
    best = made.moves[0]
    if made.cost:
        return f"cost {cost_text(made.cost)}; better: {best.move}"
    return "best" if best.action == made.action else f"as good as {best.move}"


def reason_for(made: Decision) -> str:
    return maybe_ready(explain)(made.view, made.moves, False, made.action)


def reason_for_each(made: Decision) -> dict[int, str]:
    """By action, for a player who tries it. A wrong move's does not name the right one."""
    return maybe_ready(explain_each)(made.view, made.moves)


def _position(made: Decision) -> str:
    cards, pile = card_names(made.view.hand), card_names(made.view.pile[-1:])
    return cards if len(made.view.hand) == 4 else f"{cards}, pile {pile}"
