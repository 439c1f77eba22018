"""Which of the moves in a reply is its answer. In doubt it refuses, so the model is asked again."""

from collections.abc import Iterable

from ...env import DRAW, KNOCK, SHOW, THROW, View, action_name, card_name
from ...env.support.checks import shown
from .markup import plain_lines, without_thinking
from .phrases import mentioned, read_move, starts_with_verb
from .prompts import legal_moves
from .sentences import Kind, Sentence, sentences_of
from .words import CORRECTING, RETRACTING, pattern

_CORRECTION = pattern(rf"\W*+(?:(?:but|oh) )?(?:{CORRECTING})(?!\w)")
_RETRACTION = pattern(rf"\W*+(?:(?:but|oh|actually|hmm+)\W++)?(?:{RETRACTING})(?!\w)")
_STILL_THINKING = pattern(r"\?|\b(?:let me(?! know)|let's|but|however|hmm+|unless)\b")
_CLOSING = 3
"""An answer without a label opens the reply, or is among this many sentences at its end."""


def parse_move(reply: str, view: View) -> int:
    """The legal action that a reply gives as its last answer.

    Otherwise a `ValueError`, whose message says what was wrong and can go back to the model.
    """
    legal = ", ".join(legal_moves(view))
    if not isinstance(reply, str):
        raise ValueError(f"A reply must be text, not {shown(reply)}. Legal moves: {legal}.")
    try:
        return _legal(_answer(reply, view), view)
    except ValueError as error:
        raise ValueError(
            f'{error}. Legal moves: {legal}. End with a line that has "Move:" and one of them.'
        ) from None


def _answer(reply: str, view: View) -> int:
    if not reply.strip():
        raise ValueError("The reply is empty")
    said, unfinished = without_thinking(reply)
    sentences = sentences_of(plain_lines(said))
    at = _labelled(sentences, view)
    if at is None and not unfinished:
        at = _unlabelled(sentences)
    if at is None:
        cut = " ends inside its thinking, and" if unfinished else ""
        raise ValueError(f"The reply{cut} states no move as its answer")
    action = read_move(sentences[at].move, view)
    if any(_RETRACTION.match(each.text) for each in sentences[at + 1 :]):
        raise ValueError(f"The reply is ambiguous: it goes back on {_name(action)}")
    if others := _contenders(sentences, at, view) & set(view.legal_actions) - {action}:
        raise ValueError(f"The reply is ambiguous: {_name(action)}, or {_name(min(others))}")
    return action


def _labelled(sentences: list[Sentence], view: View) -> int | None:
    """The last answer with a label, unless a closing one without a label replaces it."""
    at = _last(sentences, Kind.LABELLED)
    if at is None:
        return None
    closing = _unlabelled(sentences)
    if closing is None or closing < at:
        return at
    corrected = any(_CORRECTION.match(each.text) for each in sentences[at + 1 : closing + 1])
    stands = not (corrected or sentences[at].listed) and _actions([sentences[at]], view)
    return at if stands else closing


def _unlabelled(sentences: list[Sentence]) -> int | None:
    """An answer that opens or closes the reply. A move that is declared elsewhere is reasoning."""
    at = _last(sentences, Kind.DECLARED, Kind.BARE)
    if at is None:
        return None
    answer, later = sentences[at], sentences[at + 1 :]
    if answer.kind is Kind.BARE:
        if answer.listed or not starts_with_verb(answer.move):  # An option, or just a card.
            return at if len(sentences) == 1 else None
        placed = at == 0 or not later
    else:
        placed = at == 0 or len(later) < _CLOSING
    return at if placed and not any(_STILL_THINKING.search(each.text) for each in later) else None


def _last(sentences: list[Sentence], *kinds: Kind) -> int | None:
    return max((at for at, each in enumerate(sentences) if each.kind in kinds), default=None)


def _contenders(sentences: list[Sentence], at: int, view: View) -> set[int]:
    """The moves that the reply may mean as much as its answer."""
    answer, later = sentences[at], sentences[at + 1 :]
    found = _actions((each for each in later if each.kind is Kind.DECLARED), view)
    if (closing := _unlabelled(sentences)) and closing > at:
        found |= _actions([sentences[closing]], view)
    if answer.kind is Kind.LABELLED:  # It may go on to explain, until it starts to correct itself.
        doubt = next((n for n, each in enumerate(later) if _CORRECTION.match(each.text)), None)
        later = [] if doubt is None else later[doubt:]
    found |= mentioned(" ".join(each.text for each in later))
    if answer.listed:
        found |= _actions((each for each in sentences if each.listed and each.move), view)
    if answer.kind is Kind.BARE and not _CORRECTION.match(answer.text):
        found |= _actions((each for each in sentences if each.kind is Kind.BARE), view)
    return found


def _actions(sentences: Iterable[Sentence], view: View) -> set[int]:
    found = set()
    for words in {each.move for each in sentences}:
        try:
            found.add(read_move(words, view))
        except ValueError:
            continue
    return found


def _legal(action: int, view: View) -> int:
    if action in view.legal_actions:
        return action
    if view.legal_actions[0] < THROW:
        why = {
            DRAW: "the stock is empty",
            KNOCK: "somebody has already knocked",
            SHOW: "the stock is not empty",
        }.get(action, "you must draw or take a card first")
    elif action < THROW:
        why = "you hold four cards, and must throw one"
    else:
        card = card_name(action - THROW, ascii=True)
        why = f"you {'have just taken' if action - THROW in view.hand else 'do not hold'} {card}"
    raise ValueError(f"{_name(action)} is not legal now: {why}")


def _name(action: int) -> str:
    return repr(action_name(action, ascii=True))
