"""Card and action numbers, and their names."""

import re
import unicodedata
from collections.abc import Iterable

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

_CARD = re.compile(r"(10|[2-9ATJQK])([SHDC])")
# Hollow suits are read too, and the marks that make a pasted suit an emoji are dropped.
_TO_LETTERS = str.maketrans(SUITS + "♤♡♢♧❤", SUIT_LETTERS * 2 + "H", "\ufe0e\ufe0f\u200b\ufeff")


def parse_cards(text: str) -> tuple[int, ...]:
    """Read cards as people type them: `parse_cards("AS 10h, Q♦")` is `(0, 22, 37)`."""
    if not isinstance(text, str):
        raise ValueError(f"cards must be text such as 'AH KH 9C', not {shown(text)}")
    cards: list[int] = []
    plain = unicodedata.normalize("NFKC", text).translate(_TO_LETTERS)
    for word in re.findall(r"[^\s,;]+", plain):
        if _CARD.sub("", word.upper()):
            raise ValueError(
                f"{shown(word)} is not a card: give a rank (A, 2 to 10, J, Q, K) "
                "and then a suit (S, H, D, C), as in QH"
            )
        for rank, suit in _CARD.findall(word.upper()):
            card = 13 * SUIT_LETTERS.index(suit) + RANKS.index("10" if rank == "T" else rank)
            if card in cards:
                raise ValueError(f"{card_name(card)} is given twice")
            cards.append(card)
    return tuple(cards)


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
