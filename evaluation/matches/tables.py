"""A report's tables, which read the same in a terminal, in `str()` and in a notebook."""

import html
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from thirtyone.text import printable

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


def as_text(section: Section) -> str:
    if isinstance(section, str):
        return "\n".join(map(printable, section.split("\n")))
    rows = [list(map(printable, row)) for row in (section.headings, *section.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(column: int, cell: str) -> str:
        gap = " " * (widths[column] - cell_len(cell))
        return cell + gap if column < section.text_columns else gap + cell

    head, *body = (f" {'   '.join(map(padded, range(len(row)), row))} " for row in rows)
    return "\n".join([head, "-" * cell_len(head), *body])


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
