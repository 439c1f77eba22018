"""The words for one move, such as "knock" or "discard the queen of hearts"."""

import re

from ...env import DRAW, KNOCK, SHOW, TAKE, THROW, card_name, parse_cards
from ...env.support.checks import shown
from .markup import pattern

_RANK = "(?:ace|two|three|four|five|six|seven|eight|nine|ten|jack|queen|king|10|[2-9atjqk])"
_SUIT = "(?:spades?|hearts?|diamonds?|clubs?|[♠♥♦♣♤♡♢♧❤])"
CARD = (
    rf"(?!(?-i:a) {_SUIT}|(?-i:[Aa]s) \w)"  # No ace is in "a spade", or in "as it is alone".
    rf"(?:\b{_RANK}(?:[ -]of[ -]{_SUIT}|[ -]?(?:{_SUIT}|[shdc]))|(?<!\w){_SUIT} ?{_RANK})(?![\w'])"
)
_CARDS = pattern(CARD)
VERB = r"\b(?:draw|tak|knock|show|throw|discard)(?:e|ing)?\b(?! pile)"
_KINDS = {"dra": DRAW, "tak": TAKE, "kno": KNOCK, "sho": SHOW}

_GAP = "[ :(-]*+"
_LINK = "a|the|my|top|new|from|of|off|draw(?= pile)|discard(?= pile)|face.up|face.down"
_THING = "card|it|hand|stock|stockpile|deck|pile|(?<=the )discard|away|now"
PHRASE = pattern(
    rf"(?P<verb>{VERB}|(?={CARD}))"
    rf"(?P<object>(?:{_GAP}(?:(?:{_LINK}) ){{0,6}}(?:{CARD}|\b(?:{_THING})\b)){{0,6}}+)"
)
STOCK = pattern("stock|deck|draw pile|face.down|\\bnew|fresh")
PILE = pattern("(?<!stock)(?<!stock )(?<!draw )pile|face.up|visible|discard(?! \\w)")


def cards_in(text: str) -> set[int]:
    return {parse_cards(name)[0] for name in set(_CARDS.findall(text))}


def kind_of(phrase: re.Match[str]) -> int:
    return _KINDS.get(phrase["verb"][:3].lower(), THROW)


def action_in(phrase: re.Match[str], top: int | None) -> int:
    """The action that a `PHRASE` names, legal or not. `top` is the pile's top card, if known."""
    kind, named, quoted = kind_of(phrase), phrase["object"], shown(phrase[0])
    cards, stock, pile = cards_in(named), STOCK.search(named), PILE.search(named)
    if kind == THROW and not cards:
        raise ValueError(f"{quoted} does not name a card by its rank and suit")
    if len(cards) > 1 or (kind in (KNOCK, SHOW) and (cards or stock or pile)):
        raise ValueError(f"{quoted} is ambiguous: give just one move")
    if kind == THROW:
        return THROW + cards.pop()
    # Rummy players "draw from the discard pile", so a source that is named outranks the verb.
    if stock and not (pile or cards):
        return DRAW
    if stock or (kind == DRAW and (cards or pile) and "discard" not in named.lower()):
        raise ValueError(f"{quoted} is ambiguous: draw is from the stock, and take from the pile")
    if cards and top is not None and cards != {top}:
        raise ValueError(f"{quoted} is not legal: only {card_name(top, ascii=True)} can be taken")
    return TAKE if pile else kind
