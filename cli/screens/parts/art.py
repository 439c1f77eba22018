"""Cards and buttons, drawn as lines of text."""

import enum
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich.text import Text

from ....env import card_name
from ....env.core.cards import RANKS, SUITS
from ....table.scene import NEW, Card

GOLD, CREAM, MUTED, ALARM, BLUE = "#ffd75f", "#fffdf5", "#a9d1bb", "#ff9d8f", "#a5d2ff"
CHOSEN = f"bold reverse {GOLD} on #1a1a1a"
_BLACK, _RED, _SHADE, _BACK = "#16161a", "#c00f20", "#062e18", "#7d1526"
_GREY, _DULL_BLUE = "#b0bab4", "#86aede"

# Where the pips stand on a large card, row by row: two, one or none.
_PIPS = {
    "A": "00100",
    "2": "10001",
    "3": "10101",
    "4": "20002",
    "5": "20102",
    "6": "20202",
    "7": "21202",
    "8": "21212",
    "9": "22122",
    "10": "22222",
}


class Edge(enum.Enum):
    """A frame's corners and sides where there is no colour to tell them apart."""

    PLAIN = "╭─╮││╰─╯"
    LIT = "╔═╗║║╚═╝"
    FAINT = "╭┄╮┆┆╰┄╯"


_SOLID = "▗▄▖▐▌▝▀▘"


class Painter(NamedTuple):
    """Draws at one size: with `outlines`, or as solid shapes, which need colour and Unicode."""

    width: int
    height: int
    outlines: bool

    @classmethod
    def fitting(cls, columns: int, rows: int, outlines: bool) -> "Painter":
        if columns >= 110 and rows >= 40:
            return cls(13, 9, outlines)
        return cls(9, 7, outlines) if columns >= 84 and rows >= 30 else cls(7, 5, outlines)

    def smaller(self) -> "Painter":
        return self._replace(width=min(self.width - 2, 9), height=max(self.height - 2, 4))

    def card(self, card: Card, lit: bool = False) -> list[Text]:
        if card.number is None:
            return self.back(lit=lit)
        suit, rank = SUITS[card.number // 13], RANKS[card.number % 13]
        width, between = self.width - 2, self.height - 4
        if between == 5:
            middle = [line.replace("*", suit) for line in _large_face(rank)]
        else:
            middle = [suit if row == between // 2 else "" for row in range(between)]
        rows = [
            (rank + suit).ljust(width),
            *(row.center(width) for row in middle),
            (rank + suit if between > 1 else rank).rjust(width),
        ]
        bright, dimmed = (BLUE, _DULL_BLUE) if card.mark == NEW else (CREAM, _GREY)
        fill = bright if card.counts else dimmed
        ink = f"bold {_RED if suit in '♥♦' else _BLACK}"
        edge = Edge.PLAIN if card.counts else Edge.FAINT
        return self._framed(rows, ink, fill, Edge.LIT if lit else edge)

    def back(self, label: str = "", lit: bool = False) -> list[Text]:
        width, height = self.width - 2, self.height - 2
        rows = ["░" * width] * height
        if label:
            rows[height // 2] = label.center(width)
        return self._framed(rows, "bold #f3c9cf", _BACK, Edge.LIT if lit else Edge.PLAIN)

    def empty_place(self, *words: str, lit: bool = False) -> list[Text]:
        return self._worded(words, MUTED, _SHADE, Edge.LIT if lit else Edge.FAINT)

    def pile(self, cards: Sequence[int], lit: bool = False) -> list[Text]:
        return self.card(Card(cards[-1]), lit) if cards else self.empty_place()

    def button(self, label: str, live: bool) -> list[Text]:
        wide = self._replace(width=15, height=5)
        if live:
            return wide._worded([label], f"bold {CREAM}", "#d02c14", Edge.LIT)
        return wide._worded([f"({label.lower()})"], "#5f9c7e", _SHADE, Edge.FAINT)

    def row(self, cards: Iterable[Card], room: int) -> list[Text]:
        """Cards side by side, overlapping if they need more `room` than there is."""
        drawn = [self.card(card) for card in cards]
        if not drawn:
            return [Text()] * self.height
        # A solid card has its own margin; an outline needs a space after it.
        step = min(self.width + self.outlines, (room - self.width) // max(len(drawn) - 1, 1))
        return [
            Text().join([*((line + " ")[:step] for line in lines[:-1]), lines[-1]])
            for lines in zip(*drawn, strict=True)
        ]

    def _worded(self, words: Sequence[str], ink: str, fill: str, edge: Edge) -> list[Text]:
        rows = [""] * (self.height - 2)
        top = (len(rows) - len(words)) // 2
        rows[top : top + len(words)] = words
        return self._framed([row.center(self.width - 2) for row in rows], ink, fill, edge)

    def _framed(self, rows: Sequence[str], ink: str, fill: str, edge: Edge) -> list[Text]:
        inside = f"{ink} on {fill}"
        if self.outlines:
            marks, rim = edge.value, f"{inside} not bold"
        else:
            marks, rim = _SOLID, f"{fill} on {GOLD}" if edge is Edge.LIT else fill
        top, (left, right), bottom = marks[:3], marks[3:5], marks[5:]

        def across(ends: str) -> Text:
            return Text.assemble((ends[0] + ends[1] * (self.width - 2) + ends[2], rim))

        body = (Text.assemble((left, rim), (row, inside), (right, rim)) for row in rows)
        return [across(top), *body, across(bottom)]


def _large_face(rank: str) -> list[str]:
    """Five rows, with a star for each pip."""
    if rank in _PIPS:
        return [("", "*", "*   *")[int(pips)] for pips in _PIPS[rank]]
    return ["╭─────╮", "│*    │", f"│  {rank}  │", "│    *│", "╰─────╯"]


def chip(card: Card) -> Text:
    """A card in three cells of one row."""
    if card.number is None:
        return Text.assemble((" ? ", MUTED))
    name = card_name(card.number)
    ink = _RED if name[-1] in "♥♦" else _BLACK
    return Text.assemble((name.rjust(3), f"bold {ink} on {CREAM if card.counts else _GREY}"))


def bright(text: str) -> Text:
    return Text.assemble((text, f"bold {GOLD}"))


def muted(text: str) -> Text:
    return Text.assemble((text, MUTED))


def badge(text: str, colour: str = CREAM) -> Text:
    """Reversed, so that it stands out without colour too."""
    return Text.assemble((f" {text} ", f"bold reverse {colour} on #1a1a1a"))


def key_label(key: str, meaning: str, chosen: bool = False) -> Text:
    if chosen:
        gap = " " * (1 + len(key + meaning) % 2)  # An odd width centres under a card.
        return Text.assemble((f" ► {key}{gap}{meaning}".rstrip() + " ◄ ", CHOSEN))
    return Text.assemble((f" {key}", f"bold {GOLD}"), f" {meaning}".rstrip(), " ")
