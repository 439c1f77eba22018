"""Cutting a reply into sentences, and telling those that state a move from those that do not."""

import enum
import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from .phrases import LONGEST, is_bare_move, is_move, starts_with_verb
from .words import CONCLUDING, CORRECTING, HEDGING, LABEL, pattern


class Kind(enum.Enum):
    LABELLED = enum.auto()  # "Move: draw"
    DECLARED = enum.auto()  # "I will draw."
    BARE = enum.auto()  # "Draw.", which may be only a heading.
    OTHER = enum.auto()


class Sentence(NamedTuple):
    text: str
    kind: Kind = Kind.OTHER
    move: str = ""
    """The words from the move onwards."""
    listed: bool = False


_BULLET = pattern(r"(?:[-+•]|\d{1,2}[.)]|\(?[a-d]\)) ")
_BREAK = pattern(  # After a full stop, before a turn of thought, or between two answers.
    r"""(?<=[.!?]) |(?<=[.!?]["')]) """
    r"|(?<=[,;—–-]) ?(?=(?:so|therefore|but I|(?:but )?actually|no,? wait|wait)\b(?! until| for))"
    r"|(?:(?<=draw|take|show)|(?<=knock)|(?-i:(?<=[\dAJQK][SHDC♠♥♦♣]))) (?=move:)"
)
_LABEL = pattern(  # With what follows it: a colon, a dash, "is" or the end of the line.
    rf"""\b(?P<name>{LABEL})["']?(?: \(\w{{1,12}}\)| here| now| to make)? ?"""
    r"(?:(?:(?:is|will be) ?)?(?P<colon>[:=]>?)|->|[-–—→|]|$|(?P<verb>is|will be)\b) ?"
)
_MOST_LABELS = 20  # Of one sentence. A model that is stuck in a loop can write thousands.
_BINDING = pattern("move|action|answer")
_LEAD = pattern(rf"(?:\W*+(?:{CONCLUDING}|{CORRECTING})(?!\w))*+\W*+")
"""What may come before an answer in its sentence, as "OK, so" does."""
_HEDGE = pattern(rf"\b(?:{HEDGING})\b")
_REASON = pattern(  # Hedging words do not count inside these.
    "^(?:since |because |as |given |(?:after )?(?:consider|weigh|careful))[^,]*+,"
    "|,? (?:because|since) .*|would like"
)
_SUPPOSING = pattern(r"\W*+(?:suppose|imagine|what if|(?:for )?example|alternat|rejected|if .*:$)")
_CLAUSE_END = pattern(r"[,;:—–]| - |\bso\b")
_FIRST_PERSON = pattern(r"(?:^|, |\bso |\btherefore )(?=(?:I|we|let's)\b)")


def sentences_of(lines: list[str]) -> list[Sentence]:
    found = [Sentence("")]
    for line in _joined(lines):
        text, listed = _without_bullet(line)
        for each in filter(None, _BREAK.split(text)):
            sentence = _classified(each, listed)
            found.append(Sentence(each) if _is_supposed(sentence, found[-1].text) else sentence)
    return found[1:]


def _is_supposed(sentence: Sentence, before: str) -> bool:
    """As in "Suppose they draw. I knock.", and "For example:" on the line above a label."""
    introduced = sentence.kind is not Kind.LABELLED or before.endswith(":")
    return introduced and bool(_SUPPOSING.match(before))


def _joined(lines: list[str]) -> Iterator[str]:
    """Joins a label to the moves below it, and the lines on either side of an "or"."""
    parts: list[str] = []
    listing = False
    for line in lines:
        text, listed = _without_bullet(line.lstrip("> "))
        last = parts[-1] if parts else ""
        if listing and (is_bare_move(text) or (listed and is_move(text))):
            parts[-1] = last.split(".")[0]
            parts += "or", text
        elif listing := _is_lone_label(last) and is_move(text):
            parts[-1] = "Move:"
            parts.append(text)
        elif last.lower() == "or" or re.match(r"(?i)or\b", text):
            parts.append(text)
        else:
            yield " ".join(parts)
            parts = [line]
    yield " ".join(parts)


def _without_bullet(line: str) -> tuple[str, bool]:
    bullet = _BULLET.match(line)
    return (line[bullet.end() :], True) if bullet else (line, False)


def _is_lone_label(line: str) -> bool:
    ending = _BREAK.split(_without_bullet(line)[0][-LONGEST:])[-1]
    label = _LABEL.search(ending)
    return bool(label and label.end() == len(ending) and _LEAD.fullmatch(ending, 0, label.start()))


def _classified(text: str, listed: bool) -> Sentence:
    for label in deque(_LABEL.finditer(text), _MOST_LABELS):
        before = text[max(0, label.start() - LONGEST) : label.start()]
        # In "Answer: Move: draw" and "Move: draw or Move: take", the first label covers the rest.
        move = _LABEL.sub(_unless_colon, text[label.end() : label.end() + LONGEST])
        if kind := _kind_of_label(label, before, move):
            return Sentence(text, kind, move, listed)
    for person in _FIRST_PERSON.finditer(text[:LONGEST]):
        move = text[person.end() : person.end() + LONGEST]
        if is_move(move) and not _HEDGE.search(_REASON.sub("", text[: person.end()] + move)):
            return Sentence(text, Kind.DECLARED, move, listed)
    lead = _LEAD.match(text)
    move = text[lead.end() if lead else 0 :][:LONGEST]
    if is_bare_move(_REASON.sub("", move)) and not text.startswith("#"):
        return Sentence(text, Kind.BARE, move, listed)
    return Sentence(text)


def _unless_colon(label: re.Match[str]) -> str:
    return "" if label["colon"] else label[0]


def _kind_of_label(label: re.Match[str], before: str, move: str) -> Kind | None:
    """`None` for a label that is only talked about, as in "Their last move: knock"."""
    firm = not label["verb"] or "final" in label["name"].lower()
    kind = Kind.LABELLED if firm else Kind.DECLARED
    if _LEAD.fullmatch(before):
        # After "Move:", even words that are no move are the answer, and so get their refusal.
        binding = label["colon"] and _BINDING.search(label["name"]) and move.strip()
        return kind if binding or is_move(move) else None
    if before.lower() == "your ":  # Some models keep the prompt's way of speaking.
        return Kind.DECLARED if is_move(move) else None
    attempted = is_move(move) or (label["colon"] and starts_with_verb(move))
    if not attempted or _HEDGE.search(re.split("[;—]", before)[-1]):
        return None
    if _LEAD.fullmatch(_CLAUSE_END.split(before)[-1]):
        return kind
    quoted = before.endswith(('"', "'"))
    return Kind.DECLARED if label["colon"] and label[0][0].isupper() and not quoted else None
