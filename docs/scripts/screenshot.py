"""Photograph the full-screen table for the README: `python docs/scripts/screenshot.py`.

It plays the real app without a terminal, and draws its cells in DejaVu Sans Mono, the font that
comes with matplotlib (the `plot` extra).
"""

import asyncio
import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import matplotlib
from PIL import Image, ImageDraw, ImageFont
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from thirtyone.cli.screens.app import TableApp
from thirtyone.env import Rules, parse_cards
from thirtyone.env.record import Record, Seat
from thirtyone.table.controller import Pace, Stage, TableController
from thirtyone.table.saves import SaveFile

TARGET = Path(__file__).parents[1] / "images" / "table.png"
COLUMNS, ROWS = 112, 40
CELL_WIDTH, CELL_HEIGHT, FONT_SIZE = 12, 24, 20
SEATS = (Seat("You"), Seat("Ada", "net"), Seat("Bruno", "expert"), Seat("Cleo", "hard"))
# Ada is dealt 31 in the first hand, so that the second shows coins that have been paid.
# She then takes the pile card, which stays face up in her hand.
TOPS_OF_DECKS = ("2C AS 3C 4C 5C KS 6C 7C 8C QS", "8D 9S 4C AH 6D 5S 2H 9H 3C 4H 7S KC QD 5D 3S 8S")
# Terminals draw block characters themselves, so that they meet. These are the quarters filled.
QUARTERS = {"▗": "0001", "▄": "0011", "▖": "0010", "▐": "0101", "▌": "1010", "█": "1111"}
QUARTERS |= {"▝": "0100", "▀": "1100", "▘": "1000"}


def picture(lines: Sequence[Iterable[Segment]], columns: int) -> Image.Image:
    fonts = Path(matplotlib.get_data_path(), "fonts", "ttf")
    regular, bold = (
        ImageFont.truetype(fonts / f"DejaVuSansMono{weight}.ttf", FONT_SIZE)
        for weight in ("", "-Bold")
    )
    image = Image.new("RGB", (columns * CELL_WIDTH, len(lines) * CELL_HEIGHT))
    pen = ImageDraw.Draw(image)
    for row, line in enumerate(lines):
        left, top = 0, row * CELL_HEIGHT
        for text, style, _ in line:
            style = style or Style()
            ink = style.color.get_truecolor().hex if style.color else "black"
            paper = style.bgcolor.get_truecolor(foreground=False).hex if style.bgcolor else "white"
            if style.reverse:
                ink, paper = paper, ink
            for character in text:
                width = cell_len(character) * CELL_WIDTH
                pen.rectangle((left, top, left + width, top + CELL_HEIGHT), paper)
                if character in QUARTERS:
                    _fill_quarters(pen, left, top, QUARTERS[character], ink)
                else:
                    pen.text((left, top), character, ink, bold if style.bold else regular)
                left += width
    return image


def _fill_quarters(pen: ImageDraw.ImageDraw, left: int, top: int, filled: str, ink: str) -> None:
    width, height = CELL_WIDTH // 2, CELL_HEIGHT // 2
    for quarter in (number for number, bit in enumerate(filled) if bit == "1"):
        x, y = left + quarter % 2 * width, top + quarter // 2 * height
        pen.rectangle((x, y, x + width - 1, y + height - 1), ink)


async def photograph() -> Image.Image:
    tops = map(parse_cards, TOPS_OF_DECKS)
    decks = tuple((*top, *(card for card in range(52) if card not in top)) for top in tops)
    controller = TableController(Record(Rules(), SEATS, dealer=3, seed=0, decks=decks), SaveFile())
    controller.leave_showdown()
    while controller.stage is Stage.COMPUTER:
        controller.play(controller.computer_move())
    async with TableApp(controller, Pace(0, 0, 0)).run_test(size=(COLUMNS, ROWS)) as pilot:
        await pilot.pause()
        return picture(pilot.app.screen._compositor.render_strips(), COLUMNS)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            THIRTYONE_DATA=folder, PYTHONIOENCODING="utf-8", THIRTYONE_THINK_AHEAD="0"
        )
        os.environ.pop("NO_COLOR", None)
        asyncio.run(photograph()).quantize(128).save(TARGET, optimize=True)
    print(TARGET)
