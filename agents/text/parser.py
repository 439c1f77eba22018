"""Which move a reply gives as its answer. In doubt it refuses, and the model is asked again.

The answer is what follows the last label. Nothing after it may name another move or take it back.
With no label, the reply must state one move and name no other.
"""

import re
from collections.abc import Sequence

from ...env import DRAW, KNOCK, SHOW, TAKE, THROW, View, action_name
from ...env.render.knocking import NOT_YET
from ...env.support.checks import shown
from .markup import LABEL, pattern, plain
from .phrases import CARD, PHRASE, PILE, STOCK, VERB, action_in, cards_in, kind_of
from .prompts import legal_moves

_SENTENCE = r"(?:(?<![^\n])|(?<=[.!?;:)] )|\b(?:so|therefore|thus),? )[^\w\n❌✗✘🚫]{0,8}+"
_INTENT = r"I(?:'ll| will| choose to|(?:'m| am) going to)? "
_LABELLED = pattern(  # One label may hold another, as in "Final answer: Move: draw".
    rf"{_SENTENCE}(?:(?:{LABEL}(?: is)?(?: ?[:=→]| -|\n)|(?:my |the )?final answer is )[\s#-]*+)++"
    rf"(?:{_INTENT}|to )?"
)
_UNLABELLED = pattern(
    rf"(?:{_SENTENCE}(?:{_INTENT}|{LABEL} (?:is )?(?:to )?)|\A|\n(?=.*+\Z))(?={VERB})"
    rf"(?!\w+ing)|\A(?={CARD}\.?\Z)"
)
_LISTED = pattern(r"(?m)^(?:[-+•]|#++|\d++[.)]) ")
_SUPPOSED = pattern(
    r"\b(?:if|or$|suppose|example|e\.g|format|could|otherwise|alternat\w+|other|another|option \w"
    r"|not to|do not|\w+n't (?:do|say)|reject\w*|avoid|wrong|worst|next turn|later|previous|backup"
    r"|opponent|player|their|keep:)(?!\w)"
)
_COMPLETE = pattern(  # What may follow a move. A card without its verb must end the line.
    r"[^\w\n.!;(—–-]*+(?:$|[\n.!;(—–-]|(?:because|since|as|so|to|for|with|which|and|\w+ing"
    r"|then (?:throw|discard))\b)"
)
_LINE_END = pattern(r"(?m)[ .]*+$")

# These need not understand a second thought, only suspect one: a false alarm costs one call.
_DOUBTING = (
    "no(?! use| help)|nope|nah|oh|wait|hold on|hang on|actually|but|however|though|although"
    "|instead|rather|maybe|perhaps|if|unless|otherwise|later|let|too|bad|risky|back|again"
    "|scratch|strike|forget|undo|example|edit|update|safer|wiser"
    "|better(?! card| hand| score| chance)|(?:should|must) go|that(?:'s| is| was| would)"
    "|(?<!because )(?<!since )(?<!as )(?:I|we)(?! have| hold| only| already| hope| need a)"
)
_DOUBTING_STEMS = (
    "hm|oops|whoops|never|sorry|apolog|mis[^s]|wrong|error|incorrect|correction|illegal|invalid"
    "|typo|kidding|joking|ignor|disregard|cancel|retract|withdraw|rescind|revis|recons|rethink"
    "|regret|reflect|second thought|chang|switch|prefer|pick|grab|skip|avoid|reject|unwise|blunder"
    r"|on balance|stronger (?:move|play|choice)|(?:play|carry|go)\w* on\b|keep (?:play|go)|continu"
)
_SECOND_THOUGHT = pattern(  # Or a question, a letter from another language, or most denials.
    rf"\b(?:{_DOUBTING})\b|\b(?:{_DOUBTING_STEMS})|\A\W*+(?:or|next|after|when|once)\b"
    r"|[?❌✗]|[^\W\x00-\x7f]|(?:not|n't)\b(?! help| improve| match| fit| add| use| need)"
)
_RANK = pattern(r"\b(?:ace|king|queen|jack|ten)\b(?! of)")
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
    ending = _COMPLETE if phrase and phrase["verb"] else _LINE_END
    if not (start and phrase and ending.match(text, phrase.end())):
        given = shown(text[start.end() :].partition("\n")[0]) if start and labels else ""
        raise ValueError(f"{given} is not one move" if given else "The reply states no move")
    action, before, after = action_in(phrase, top), text[: start.start()], text[phrase.end() :]
    if _is_an_option(text, before, labels):
        raise ValueError(f"The reply is ambiguous: {_name(action)} may be only an option")
    if _names_another(after if labels else f"{before}\n{after}", action, legal, top):
        raise ValueError(f"The reply is ambiguous: it names {_name(action)} and another move")
    if _SECOND_THOUGHT.search(after):
        raise ValueError(f"The reply is ambiguous: what follows {_name(action)} may take it back")
    return action


def _is_an_option(text: str, before: str, labels: list[re.Match[str]]) -> bool:
    """As after "For example:". A later answer in a list, or under a heading, may be one too."""
    lead = re.split(r"[.!?]\s|\n(?=.)", before)[-1].strip()
    led = lead.endswith((":", ",", " or"))
    if (led or len(lead.split()) <= 3) and _SUPPOSED.search(lead):
        return True
    ends = [each.end() for each in labels[-2:] if PHRASE.match(text, each.end())]
    listed = all(_LISTED.match(text, text.rfind("\n", 0, end) + 1) for end in ends)
    return len(ends) == 2 and (listed or (led and not _SECOND_THOUGHT.search(lead)))


def _names_another(text: str, action: int, legal: Sequence[int], top: int | None) -> bool:
    """A move is named by its verb, its source, or its card unless that is being kept."""
    hints = {DRAW: [PILE], TAKE: [STOCK]}.get(action, [PILE, STOCK] if action < THROW else [_RANK])
    kept = cards_in(" ".join(_KEPT.findall(text)))
    if action - THROW in kept or any(hint.search(text) for hint in hints):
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
            KNOCK: NOT_YET if view.knocker is None else "somebody has already knocked",
            SHOW: "the stock is not empty",
        }.get(action, "you must draw or take a card first")
    if action < THROW:
        return "you hold four cards, and must throw one"
    return f"you {'have just taken' if action - THROW in view.hand else 'do not hold'} that card"


def _name(action: int) -> str:
    return repr(action_name(action, ascii=True))
