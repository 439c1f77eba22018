"""Card and action numbers, and their names."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from ..support.checks import shown, whole_number

SUITS = "♠♥♦♣"
SUIT_LETTERS = "SHDC"
SUIT_NAMES = ("spades", "hearts", "diamonds", "clubs")
RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
RANK_VALUES = (11, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10)

DRAW, TAKE, KNOCK, SHOW = range(4)
THROW = 4  # THROW + card throws that card.
NUM_ACTIONS = 56
MOVE_KINDS = ("draw", "take", "knock", "show")

_RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king"
_RANK_OF = {"t": 9, "deuce": 1, "knave": 10} | {
    name: rank
    for names in (map(str.lower, RANKS), _RANK_WORDS.split())
    for rank, name in enumerate(names)
}
_SUIT_OF = {"❤": 1} | {
    name: suit
    for names in (SUITS, "♤♡♢♧", "shdc", SUIT_NAMES, [name[:-1] for name in SUIT_NAMES])
    for suit, name in enumerate(names)
}
_USUAL = {RANKS[card % 13] + SUIT_LETTERS[card // 13]: card for card in range(52)}
_INVISIBLE = str.maketrans("", "", "\ufe0e\ufe0f\u200b\ufeff")  # They come with pasted suits.


def _any_of(names: Iterable[str]) -> str:
    """A pattern. A word must end where it should, or "kings" would be the king of spades."""
    longest_first = sorted(names, key=len, reverse=True)
    return "|".join(name + "(?![a-z])" * (len(name) > 2) for name in longest_first)


_RANK, _SUIT = f"(?:{_any_of(_RANK_OF)})", f"(?:{_any_of(_SUIT_OF)})"
_FLAGS = re.IGNORECASE | re.ASCII
_BETWEEN = re.compile(
    rf"(?:[\s,;&]|(?:and|an|the)\b|a\s+(?={_any_of(_RANK_WORDS.split())}))*", _FLAGS
)
_SPELLINGS = [
    re.compile(spelling, _FLAGS)
    for spelling in (
        rf"(?P<ranks>{_RANK}(?:(?:,? +and +|, *){_RANK})*)[ -]+of[ -]+(?P<suit>{_SUIT})",
        rf"(?P<ranks>{_RANK})[ -]*(?P<suit>{_SUIT})",
        rf"(?P<suit>{_SUIT})[ -]*(?P<ranks>{_RANK})",
    )
]


def parse_cards(text: str) -> tuple[int, ...]:
    """Read cards as people type or say them: "AS 10h, Q♦", "♥A" or "ace and king of hearts"."""
    if not isinstance(text, str):
        raise ValueError(f"cards must be text such as 'AH KH 9C', not {shown(text)}")
    try:
        cards = tuple(map(_USUAL.__getitem__, text.split()))  # Saved games hold thousands.
    except KeyError:
        plain = unicodedata.normalize("NFKC", text).translate(_INVISIBLE)
        cards = tuple(_spelled_cards(" ".join(plain.split())))
    if len(set(cards)) < len(cards):
        mask_of(cards)  # Names the card that is given twice.
    return cards


def _spelled_cards(text: str) -> Iterator[int]:
    at = 0
    while (gap := _BETWEEN.match(text, at)) and (at := gap.end()) < len(text):
        found = next(filter(None, (each.match(text, at) for each in _SPELLINGS)), None)
        if found is None:
            word = re.split("[ ,;]", text[:at])[-1] + re.split("[,;]", text[at:])[0]
            raise ValueError(
                f"{shown(_first_card_of(word))} is not a card: give a rank (A, 2 to 10, J, Q, K) "
                'and a suit (S, H, D, C), as in QH or "queen of hearts"'
            )
        for rank in re.findall(r"\w+", found["ranks"].lower()):
            if rank != "and":
                yield 13 * _SUIT_OF[found["suit"].lower()] + _RANK_OF[rank]
        at = found.end()


def _first_card_of(text: str) -> str:
    """What was meant as one card: a word, or such as "ace of harts"."""
    words = text.split()
    return " ".join(words[: 3 if [word.lower() for word in words[1:2]] == ["of"] else 1])


def card_name(card: int, ascii: bool = False) -> str:
    """`"Q♥"`, or `"QH"` in ASCII."""
    suit, rank = divmod(whole_number(card, "a card", 0, 51), 13)
    return RANKS[rank] + (SUIT_LETTERS if ascii else SUITS)[suit]


def card_names(cards: Iterable[int], ascii: bool = False) -> str:
    return " ".join(card_name(card, ascii) for card in cards)


def card_value(card: int) -> int:
    return RANK_VALUES[whole_number(card, "a card", 0, 51) % 13]


def throw(card: int) -> int:
    """The action that throws `card`."""
    return THROW + whole_number(card, "a card", 0, 51)


def action_name(action: int, ascii: bool = False) -> str:
    """`"draw"`, `"take"`, `"knock"`, `"show"`, or such as `"throw Q♥"`."""
    action = whole_number(action, "an action", 0, NUM_ACTIONS - 1)
    return MOVE_KINDS[action] if action < THROW else f"throw {card_name(action - THROW, ascii)}"


def members(mask: int) -> tuple[int, ...]:
    """The cards or actions in a bit mask, ascending."""
    found = []
    while mask:
        lowest = mask & -mask
        found.append(lowest.bit_length() - 1)
        mask ^= lowest
    return tuple(found)


def mask_of(cards: Iterable[int]) -> int:
    """Cards as a bit mask. Refuses a card that is out of range or given twice."""
    mask = 0
    for card in cards:
        bit = 1 << whole_number(card, "a card", 0, 51)
        if mask & bit:
            raise ValueError(f"{card_name(card)} is given twice")
        mask |= bit
    return mask
