"""Rewrite the manual's tables that come from the code: observation layouts and settings."""

import dataclasses
import json
from collections.abc import Iterable
from pathlib import Path

from thirtyone.env.core.state import NARROW
from thirtyone.env.encodings import ENCODINGS, full_state, history
from thirtyone.env.encodings.layout import Layout
from thirtyone.env.support.files import write_atomic
from thirtyone.training import Config


def markdown(headings: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


def fill_in(page: Path, tables: dict[str, str]) -> None:
    """Put each table between `<!-- its name -->` and `<!-- end -->`."""
    text = page.read_text("utf-8")
    for name, table in tables.items():
        start = text.index(f"<!-- {name} -->")
        text = (
            f"{text[:start]}<!-- {name} -->\n{table}\n\n{text[text.index('<!-- end -->', start) :]}"
        )
    write_atomic(page, text)


def layout_table(layout: Layout) -> str:
    rows = []
    for block in layout.blocks:
        index = f"{block.start}–{block.stop - 1}" if block.stop > block.start + 1 else block.start
        shape = f" {'×'.join(map(str, block.shape))}" if len(block.shape) > 1 else ""
        rows.append([index, f"`{block.name}`{shape}", block.meaning])
    return markdown(["Index", "Block", "Meaning"], rows)


def settings_table() -> str:
    defaults, rows = Config().to_dict() | {"steps": None}, []
    for field in dataclasses.fields(Config):
        value = defaults.get(field.name)
        default = "a mixture" if field.name == "rules" else f"`{json.dumps(value)}`"
        rows.append(
            [f"`{field.name}`", "unset" if value is None else default, field.metadata["meaning"]]
        )
    return markdown(["Key", "Default", "Meaning"], rows)


def pages() -> dict[str, dict[str, str]]:
    layouts = {name: encoding.layout for name, encoding in ENCODINGS.items() if "-" not in name}
    layouts |= {"event": history.EVENT, "state": full_state.layout_for(NARROW)}
    return {
        "environment.md": {name: layout_table(layout) for name, layout in layouts.items()},
        "training.md": {"settings": settings_table()},
    }


if __name__ == "__main__":
    for file_name, page_tables in pages().items():
        fill_in(Path(__file__).parents[1] / file_name, page_tables)
