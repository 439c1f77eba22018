"""A plain reason for the best move, drawn from the analysis and from counting cards."""

from collections.abc import Sequence

from ...env import DRAW, KNOCK, SHOW, TAKE, THROW, View, card_name, score
from ...env.render.text import score_text
from .analysis import MoveValue, move_name


def explain(view: View, moves: Sequence[MoveValue], ascii: bool = False) -> str:
    """A few sentences on `moves`, which come from `analyse(view)`."""
    best, by_action = moves[0], {move.action: move for move in moves}
    sentences = [_about_cards(view, best.action, ascii)]
    if knock := by_action.get(KNOCK):
        playing_on = next(move for move in moves if move.action != KNOCK)
        sentences.append(
            f"A knock would fail {knock.life_risk:.0%} of the time here; "
            f"playing on, you pay in {playing_on.life_risk:.0%} of hands."
        )
    elif not moves[1].equal_to_best:
        sentences.append(
            f"You then lose a life {best.life_risk:.0%} of the time, against "
            f"{moves[1].life_risk:.0%} if you {move_name(view, moves[1].action, ascii)}."
        )
    if equal := [move_name(view, move.action, ascii) for move in moves[1:] if move.equal_to_best]:
        sentences.append(f"As good, within the noise: {', '.join(equal)}.")
    return " ".join(sentence for sentence in sentences if sentence)


def _about_cards(view: View, action: int, ascii: bool) -> str:
    hand, rules = view.hand, view.rules
    now = score(hand, rules)
    if action >= THROW:
        kept = tuple(card for card in hand if card != action - THROW)
        return f"Throwing {card_name(action - THROW, ascii)} keeps {score_text(kept, rules)}."
    if action == TAKE:
        top, after = card_name(view.pile[-1], ascii), score((*hand, view.pile[-1]), rules)
        if after > now:
            return f"{top} lifts you from {now} to {after}."
        return f"{top} adds nothing to your {now} yet, but taking it works out best."
    if action == DRAW:
        seen = {*hand, *view.pile, *(card for cards in view.known for card in cards)}
        unseen = [card for card in range(52) if card not in seen]
        helpful = sum(score((*hand, card), rules) > now for card in unseen)
        return f"{helpful} of the {len(unseen)} unseen cards would raise your {now}."
    return f"You hold {score_text(hand, rules)}" + (", so show." if action == SHOW else ".")
