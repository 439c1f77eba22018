"""A game's review, in words."""

from ...env import card_names
from ...env.record import Record
from ...evaluation.review import WORST_FEW, Decision, Performance, Review, review_game
from ..output import progress_bar
from .wording import Narrator, counted

LUCK = "Skill is what clear mistakes cost. Luck is the rest: the cards, and the others' play."


def review_with_progress(record: Record) -> Review:
    with progress_bar("Reviewing") as report:
        return review_game(record, report)


def review_lines(review: Review) -> list[str]:
    """Every decision, and then the summary, which is what stays on the screen."""
    narrator = Narrator(review.record.seats, review.record.rules)
    lines, hand = [], 0
    for made in review.decisions:
        if made.hand != hand:
            hand = made.hand
            lines.append(f"Hand {hand}")
        name = narrator.names[made.view.seat]
        lines.append(f"  {name}: {_position(made):<22} {made.played.move:<9}  {grade(made)}")
    lines += ["", result_text(review, narrator)]
    for person in review.people:
        lines += ["", *performance_lines(person, narrator)]
        lines += [f"  {mistake_text(made)}" for made in person.mistakes[:WORST_FEW]]
    return [*lines, "", LUCK]


def result_text(review: Review, narrator: Narrator) -> str:
    hands = counted(review.hands, "hand")
    if review.winner is None:
        return f"The game is unfinished after {hands}. The hand in play is left out."
    return f"{narrator.names[review.winner]} won in {hands}."


def performance_lines(person: Performance, narrator: Narrator) -> list[str]:
    decisions = counted(len(person.decisions), "decision")
    mistakes = counted(len(person.mistakes), "clear mistake")
    return [
        f"{narrator.names[person.seat]}: {decisions}, {mistakes}.",
        f"Chance of winning: start {person.start:.1%}, skill {person.skill:+.1%}, "
        f"luck {person.luck:+.1%}, end {person.end:.1%}.",
    ]


def mistake_text(made: Decision) -> str:
    return f"Hand {made.hand}, {_position(made)}: {made.played.move} {grade(made)}"


def grade(made: Decision) -> str:
    best = made.moves[0]
    if made.cost:
        return f"cost {made.cost:.1%}; better: {best.move}"
    return "best" if best.action == made.action else f"as good as {best.move}"


def _position(made: Decision) -> str:
    cards, pile = card_names(made.view.hand), card_names(made.view.pile[-1:])
    return cards if len(made.view.hand) == 4 else f"{cards}, pile {pile}"
