"""Which move a reply gives as its answer. In doubt it refuses, and the model is asked again.

The answer is what follows the last label. Nothing after it may name another move or take it back.
With no label, the reply must state one move and name no other.
"""

import re
from collections.abc import Sequence

from ...env import DRAW, KNOCK, SHOW, THROW, View, action_name
from ...env.support.checks import shown
from .markup import LABEL, pattern, plain
from .phrases import CARD, PHRASE, VERB, action_in, cards_in, kind_of
from .prompts import legal_moves

_SENTENCE = r"(?:(?<![^\n])|(?<=[.!?;:)] )|\b(?:so|therefore|thus),? )[^\w\n❌✗✘🚫]{0,8}+"
_INTENT = r"I(?:'ll| will| choose to|(?:'m| am) going to)? "
_LABELLED = pattern(  # One label may hold another, as in "Final answer: Move: draw".
    rf"{_SENTENCE}(?:(?:{LABEL}(?: is)?(?: ?[:=→]| -|\n)|(?:my |the )?final answer is )[\s#-]*+)++"
    rf"(?:{_INTENT}|to )?"
)
_UNLABELLED = pattern(
    rf"(?:{_SENTENCE}(?:{_INTENT}|{LABEL} (?:is )?(?:to )?)|\A|\n(?=.*+\Z))(?={VERB})"
    rf"|\A(?={CARD}\.?\Z)"
)
_LISTED = pattern(r"(?m)^(?:[-+•]|#++|\d++[.)]) ")
_SUPPOSED = pattern(
    r"\b(?:if|or\W*+$|suppose|example|e\.g|format|could|otherwise|alternat\w+|other|another|reject\w*"
    r"|option \w|not to|avoid|wrong|worst|next turn|later|backup|opponent|player|their)\b"
)
_COMPLETE = pattern(  # What may follow a move in its own sentence.
    r"[^\w\n.!;(—–-]*+(?:$|[\n.!;(—–-]|(?:because|since|as|so|to|for|with|which|and|\w+ing"
    r"|then (?:throw|discard))\b)"
)
# This need not understand a second thought, only suspect one: a false alarm costs one call.
_SECOND_THOUGHT = pattern(
    r"[?❌✗]|[^\W\x00-\x7f]|\A\W*+(?:or|next|after|when|once)\b|\b(?:no(?! use| help)|nope|nah|oh"
    r"|wait|hold on|hang on|actually|but|however|though|although|instead|rather|maybe|perhaps|if"
    r"|unless|otherwise|later|let|too|bad|risky|back|again|scratch|strike|forget|never\w*|undo|example"
    r"|(?:hm|oops|whoops|sorry|apolog|mis[^s]|wrong|error|incorrect|correction|illegal|invalid|typo"
    r"|kidding|joking|ignor|disregard|cancel|retract|withdraw|rescind|revis|recons|rethink|regret"
    r"|reflect|second thought|chang|switch|prefer|pick|grab|skip|avoid|reject|unwise|blunder)\w*+"
    r"|(?<!because )(?<!since )(?<!as )(?:I|we)(?! (?:have|hold|only|already|hope|need a)\b))\b"
    r"|\b(?:better(?! card| hand| score| chance)|safer|wiser|(?:should|must) go)\b"
    r"|(?:not|n't)\b(?! (?:help|improve|match|fit|add|use|need))"
)
_KEPT = pattern(rf"\b(?:keep|leav|hold)\w*+(?:[ ,]++(?:{CARD}|(?:me|with|the|my|and)\b))++")


class CutOff(str):
    """A reply that ended at the token limit. It is a bad answer, whatever it says."""


def parse_move(reply: str, view: View) -> int:
    """The legal action that a reply gives as its last answer.

    Otherwise a `ValueError`, whose message says what was wrong and can go back to the model.
    """
    legal = ", ".join(legal_moves(view))
    if not isinstance(reply, str):
        raise ValueError(f"A reply must be text, not {shown(reply)}. Legal moves: {legal}.")
    try:
        action = answer_in(reply, view.legal_actions, view.pile[-1] if view.pile else None)
        if action not in view.legal_actions:
            raise ValueError(f"{_name(action)} is not legal now: {_why_not(action, view)}")
    except ValueError as error:
        raise ValueError(
            f'{error}. Legal moves: {legal}. End with a line that has "Move:" and one of them.'
        ) from None
    return action


def answer_in(reply: str, legal: Sequence[int], top: int | None) -> int:
    """The action, legal or not, that a reply settles on. `top` is the pile's top card, if known."""
    if isinstance(reply, CutOff):
        raise ValueError("The reply was cut off at the length limit, so be briefer")
    if not reply.strip():
        raise ValueError("The reply is empty")
    text = plain(reply)
    labels = list(_LABELLED.finditer(text))
    start = labels[-1] if labels else _UNLABELLED.search(text)
    phrase = start and PHRASE.match(text, start.end())
    if not (start and phrase and _COMPLETE.match(text, phrase.end())):
        given = shown(text[start.end() :].partition("\n")[0]) if start and labels else ""
        raise ValueError(f"{given} is not one move" if given else "The reply states no move")
    action, before, after = action_in(phrase, top), text[: start.start()], text[phrase.end() :]
    lines = (text.rfind("\n", 0, each.end()) + 1 for each in labels[-2:])
    if _SUPPOSED.search(_lead(before)) or sum(bool(_LISTED.match(text, at)) for at in lines) > 1:
        raise ValueError(f"The reply is ambiguous: {_name(action)} may be only an option")
    if _names_another(after if labels else f"{before}\n{after}", action, legal, top):
        raise ValueError(f"The reply is ambiguous: it names {_name(action)} and another move")
    if _SECOND_THOUGHT.search(after):
        raise ValueError(f"The reply is ambiguous: what follows {_name(action)} may take it back")
    return action


def _lead(before: str) -> str:
    """The words that introduce an answer, if any: a short heading, or such as "For example:"."""
    lead = re.split(r"[.!?]\s|\n(?=.)", before)[-1].strip()
    return lead if lead.endswith((":", ",", " or")) or len(lead.split()) <= 3 else ""


def _names_another(text: str, action: int, legal: Sequence[int], top: int | None) -> bool:
    """When a card must be thrown, to name one is to name its throw, unless it is being kept."""
    if action - THROW in cards_in(" ".join(_KEPT.findall(text))):
        return True
    for phrase in PHRASE.finditer(_KEPT.sub(" ", text)):
        if (kind_of(phrase) == THROW) == (action >= THROW):
            try:
                other = action_in(phrase, top)
            except ValueError:
                return True
            if other != action and (phrase["verb"] or other in legal):
                return True
    return False


def _why_not(action: int, view: View) -> str:
    if view.legal_actions[0] < THROW:
        return {
            DRAW: "the stock is empty",
            KNOCK: "somebody has already knocked",
            SHOW: "the stock is not empty",
        }.get(action, "you must draw or take a card first")
    if action < THROW:
        return "you hold four cards, and must throw one"
    return f"you {'have just taken' if action - THROW in view.hand else 'do not hold'} that card"


def _name(action: int) -> str:
    return repr(action_name(action, ascii=True))
