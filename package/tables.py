"""Tables, which read the same in a terminal, in `str()` and in a notebook. For any layer."""

import html
import itertools
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len, chop_cells

from .text import printable

WIDTH = 100


class Table(NamedTuple):
    """The first `text_columns` line up on the left, and the numbers after them on the right."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1


Section = Table | str
"""A table, or lines of text."""


class Reported:
    def report(self) -> list[Section]:
        raise NotImplementedError

    def __str__(self) -> str:
        return "\n".join(map(as_text, self.report()))

    def _repr_html_(self) -> str:
        # The classes keep a notebook from reading dollar signs in a name as mathematics.
        sections = "".join(map(_as_html, self.report()))
        return f'<div class="tex2jax_ignore mathjax_ignore">{sections}</div>'


def lay_out(table: Table, rule: str = "", width: int | None = None) -> list[str]:
    """Its lines. With a `rule` under the headings it is roomier, and cells fold to fit a `width`.

    Rich's own tables take seconds over thousands of rows.
    """
    gap = 3 if rule else 2
    headings, *rows = cells = [list(map(printable, row)) for row in (table.headings, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    while width and sum(widths) + gap * len(widths) - 1 > width and max(widths) > 2:
        widths[widths.index(max(widths))] -= 1

    def padded(column: int, cell: str) -> str:
        space = " " * (widths[column] - cell_len(cell))
        return cell + space if column < table.text_columns else space + cell

    def lines(row: list[str]) -> Iterator[str]:
        for parts in itertools.zip_longest(*map(_folded, row, widths), fillvalue=""):
            line = (" " * gap).join(itertools.starmap(padded, enumerate(parts)))
            yield f" {line} " if rule else line.rstrip()

    head, body = list(lines(headings)), [line for row in rows for line in lines(row)]
    return [*head, rule * cell_len(head[0]), *body] if rule else head + body


def _folded(cell: str, width: int) -> list[str]:
    if cell_len(cell) <= width:
        return [cell]
    return [part for line in textwrap.wrap(cell, width) for part in chop_cells(line, width)]


def as_text(section: Section) -> str:
    if isinstance(section, str):
        return "\n".join(map(printable, section.split("\n")))
    return "\n".join(lay_out(section, "-"))


def _as_html(section: Section) -> str:
    if isinstance(section, str):
        return f"<pre>{html.escape(as_text(section).strip())}</pre>" if section else ""

    def row(tag: str, cells: Sequence[str]) -> Iterator[str]:
        for column, cell in enumerate(cells):
            side = "left" if column < section.text_columns else "right"
            yield f'<{tag} style="text-align: {side}">{html.escape(printable(cell))}</{tag}>'

    body = "".join(f"<tr>{''.join(row('td', cells))}</tr>" for cells in section.rows)
    head = "".join(row("th", section.headings))
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
