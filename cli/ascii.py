"""The table's symbols for a terminal that has only ASCII."""

import unicodedata

from rich.cells import cell_len

from ..env.core.cards import SUIT_LETTERS, SUITS
from .output import ascii_only

_STAND_INS = {
    **dict(zip(SUITS, SUIT_LETTERS, strict=True)),
    **dict.fromkeys("╭╮╰╯┌┐└┘", "+"),
    **dict.fromkeys("╔╗╚╝║█", "#"),
    **dict(zip("─│═┄┆░●·…±−–", "-|=.:/O-~~--", strict=True)),
    **dict(zip("▁▂▃▄▅▆▇", "___==##", strict=True)),
    **dict(zip("►◄←→↑↓", "><<>^v", strict=True)),
}


def say(text: str = "", end: str = "\n") -> None:
    """Print, in ASCII if the terminal needs that."""
    print(to_ascii(text) if ascii_only() else text, end=end, flush=True)


def to_ascii(text: str) -> str:
    """The same text, just as wide, so that a layout holds."""
    return text if text.isascii() else "".join(map(_stand_in, text))


def _stand_in(character: str) -> str:
    if character.isascii():
        return character
    plain = _STAND_INS.get(character) or unicodedata.normalize("NFD", character)[0]
    return (plain if plain.isascii() else "?") * cell_len(character)
