"""One seat's knowledge as a picture. Suits are drawn as shapes, so no system font is needed."""

import functools
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..core.cards import RANKS
from ..core.state import NARROW
from ..game import View
from .description import lives_text, move_text, result_text, score_text, seat_marks, seat_name

WIDTH, HEIGHT = 720, 480
_CARD = 58, 82
_SHARP = 3  # Cards are drawn this much larger and scaled down, for smooth edges.
_FELT, _RAIL, _CHALK, _GOLD = "#17603f", "#0d3a26", "#eef5ef", "#ffd45e"
_RED, _BLACK, _BACK = "#c62828", "#1b1b1f", "#2b4c8c"


@functools.cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)


def _draw_suit(pen: ImageDraw.ImageDraw, suit: int, x: float, y: float, size: float) -> None:
    colour = _RED if suit in (1, 2) else _BLACK

    def polygon(points: Any) -> None:
        pen.polygon([(x + size * across, y + size * down) for across, down in points], fill=colour)

    turn = np.linspace(0, 2 * np.pi, 60)
    wide = np.sin(turn) ** 3
    tall = (13 * np.cos(turn) - 5 * np.cos(2 * turn) - 2 * np.cos(3 * turn) - np.cos(4 * turn)) / 16
    if suit == 0:
        polygon(zip(0.9 * wide, 0.85 * tall - 0.1, strict=True))
    elif suit == 1:
        polygon(zip(0.95 * wide, -tall - 0.1, strict=True))
    elif suit == 2:
        polygon([(0, -1), (0.75, 0), (0, 1), (-0.75, 0)])
    else:
        for across, down in [(0, -0.5), (-0.47, 0.18), (0.47, 0.18)]:
            polygon(zip(across + 0.45 * np.cos(turn), down + 0.45 * np.sin(turn), strict=True))
    if suit in (0, 3):
        polygon([(0, -0.4), (0.1, 0.6), (0.35, 1), (-0.35, 1), (-0.1, 0.6)])


@functools.cache
def _card(card: int | None) -> Image.Image:
    """A card's face, or its back for `None`."""
    width, height = (side * _SHARP for side in _CARD)
    image = Image.new("RGBA", (width, height))
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle((0, 0, width - 1, height - 1), 18, "white", "#9aa3a0", 2)
    if card is None:
        pen.rounded_rectangle((12, 12, width - 13, height - 13), 10, _BACK)
        pen.rounded_rectangle((26, 26, width - 27, height - 27), 6, outline="#8fa9dc", width=3)
        pen.text((width / 2, height / 2), "31", "#8fa9dc", _font(60), "mm")
    else:
        suit, rank = divmod(card, 13)
        colour = _RED if suit in (1, 2) else _BLACK
        pen.text((16, 8), RANKS[rank], colour, _font(66), stroke_width=1)
        _draw_suit(pen, suit, width * 0.56, height * 0.64, 52)
    return image.resize(_CARD, Image.Resampling.LANCZOS)


def _lay(image: Image.Image, cards: list[int | None], centre: int, top: int, gap: int) -> None:
    left = centre - (gap * (len(cards) - 1) + _CARD[0]) // 2
    for place, card in enumerate(cards):
        image.paste(_card(card), (left + gap * place, top), _card(card))


def _write(
    image: Image.Image, text: str, x: int, y: int, size: int = 15, ink: str = _CHALK
) -> None:
    while size > 8 and _font(size).getlength(text) > WIDTH - 16:
        size -= 1
    ImageDraw.Draw(image).text((x, y), text, ink, _font(size), "mm")


def _seat(image: Image.Image, view: View, seat: int, centre: int, top: int) -> None:
    lives, marks = view.lives[seat], seat_marks(view, seat)
    ink = _GOLD if {"to move", "winner"} & set(marks) else _CHALK
    label = f"{seat_name(seat)}: {lives_text(lives, view.rules)}"
    if len(view.lives) > NARROW and seat != view.seat:
        _write(image, ", ".join([label, *marks]), centre, top + 91, 13, ink)
    else:
        _write(image, label, centre, top + 96, 16, ink)
        _write(image, ", ".join(marks), centre, top + 115, 13, _GOLD)
    cards: list[int | None] = list(view.hand if seat == view.seat else view.known[seat])
    if seat == view.seat and cards:
        _write(image, score_text(view.hand, view.rules), centre, top - 14, 16)
    mid_turn = view.history[-1:] and view.history[-1].kind in ("draw", "take")
    held = 4 if mid_turn and seat == view.to_move else 3
    if lives:
        cards += [None] * (held - len(cards))
        _lay(image, cards, centre, top, 64 if seat == view.seat else 46)


def _place_of(place: int, players: int) -> tuple[int, int]:
    """A rival's centre and top: along the far edge, or at a wide table up one side and down."""
    if players <= NARROW:
        return WIDTH * (2 * place - 1) // (2 * players - 2), 22
    if place <= (left := players // 2):
        return 128, 16 + 104 * (left - place)
    return WIDTH - 128, 16 + 104 * (place - left - 1)


def draw(view: View) -> np.ndarray:
    """[HEIGHT, WIDTH, 3] bytes. Another seat's card is face up only if everyone saw it taken."""
    image = Image.new("RGB", (WIDTH, HEIGHT), _RAIL)
    ImageDraw.Draw(image).rounded_rectangle((8, 8, WIDTH - 9, HEIGHT - 46), 28, _FELT)
    players = len(view.lives)
    for place in range(1, players):
        _seat(image, view, (view.seat + place) % players, *_place_of(place, players))
    _seat(image, view, view.seat, WIDTH // 2, 304)
    heaps: list[tuple[list[int | None], str, int]] = [
        ([None] * min(view.stock_size, 3), f"stock: {view.stock_size}", WIDTH // 2 - 50),
        (list(view.pile[-3:]), "pile", WIDTH // 2 + 50),
    ]
    for cards, caption, centre in heaps:
        _lay(image, cards, centre, 162, 3)
        _write(image, caption, centre, 256, 13)
    latest = ", ".join(move_text(move, ascii=True) for move in view.history[-4:])
    _write(image, latest, WIDTH // 2, HEIGHT - 32, 14)
    if view.results:
        top = HEIGHT - 13 if players <= NARROW else 21
        for row, line in enumerate(result_text(view.results[-1], ascii=True).splitlines()):
            _write(image, line, WIDTH // 2, top + 14 * row, 13)
    return np.array(image)
