"""One seat's knowledge as text."""

from ..core.cards import SUIT_NAMES, card_name, card_names, card_value
from ..core.state import NARROW
from ..game import View
from ..rules import Rules
from ..scores import score
from ..view import HandResult, Move

_ENDINGS = {
    "knock": "a knock",
    "show": "a show",
    "thirty_one": "a 31",
    "dealt_31": "a dealt 31",
    "turn_limit": "the turn limit",
    "void": "a void hand",
}
PAST_TENSE = {"draw": "drew", "take": "took", "throw": "threw", "knock": "knocked"}


def seat_name(seat: int) -> str:
    return f"player_{seat}"


def lives_text(lives: int, rules: Rules) -> str:
    if lives == 0:
        return "out"
    if not rules.county:
        return "1 life" if lives == 1 else f"{lives} lives"
    return {1: "on the county", 2: "1 coin"}.get(lives, f"{lives - 1} coins")


def score_text(hand: tuple[int, ...], rules: Rules) -> str:
    """Such as "21 in hearts"."""
    totals = [sum(card_value(card) for card in hand if card // 13 == suit) for suit in range(4)]
    worth = score(hand, rules)
    if worth > max(totals):
        return f"{worth} for three of a kind"
    return f"{worth} in {SUIT_NAMES[totals.index(max(totals))]}"


def move_text(move: Move, ascii: bool = False) -> str:
    card = "" if move.card is None else f" {card_name(move.card, ascii)}"
    return f"{seat_name(move.seat)} {PAST_TENSE[move.kind]}{card}"


def result_text(result: HandResult, ascii: bool = False) -> str:
    """One line, or at a wide table a line for each hand."""
    shown = [
        f"{seat_name(seat)} {card_names(hand, ascii)} = {result.scores[seat]}"
        + (f", paid {result.lost[seat]}" if result.lost[seat] else "")
        for seat, hand in enumerate(result.hands)
        if hand
    ]
    heading = f"Last hand ({_ENDINGS[result.ending]}):"
    if len(result.hands) > NARROW:
        return "\n  ".join([heading, *shown])
    return f"{heading} {'; '.join(shown)}"


def seat_marks(view: View, seat: int) -> list[str]:
    if sum(map(bool, view.lives)) == 1:
        return ["winner"] if view.lives[seat] else []
    roles = {"dealer": view.dealer, "knocked": view.knocker, "to move": view.to_move}
    return [role for role, holder in roles.items() if holder == seat]


def describe(view: View, ascii: bool = False) -> str:
    """The table as `view`'s seat sees it."""
    top = card_names(view.pile[-1:], ascii) or "empty"
    lines = [f"Seen by {seat_name(view.seat)}. Stock: {view.stock_size}. Pile: {top}."]
    for seat, lives in enumerate(view.lives):
        cards = ""
        if seat == view.seat and view.hand:
            cards = f": {card_names(view.hand, ascii)} ({score_text(view.hand, view.rules)})"
        elif lives and view.known[seat]:
            cards = f": known to hold {card_names(view.known[seat], ascii)}"
        notes = ", ".join([lives_text(lives, view.rules), *seat_marks(view, seat)])
        lines.append(f"  {seat_name(seat)} [{notes}]{cards}")
    if latest := view.history[-2 * max(len(view.lives) - 1, 3) :]:  # Each rival's last turn.
        lines.append("Latest: " + ", ".join(move_text(move, ascii) for move in latest))
    if view.results:
        lines.append(result_text(view.results[-1], ascii))
    return "\n".join(lines)
