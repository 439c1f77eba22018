"""`thirtyone review`."""

from pathlib import Path
from typing import Annotated

import typer

from ..output import announce_compiling, notice, print_json
from ..terminal import has_terminal
from .options import JsonOption, parse_path


def review(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE", parser=parse_path, help="A saved game; by default, the one last played."
        ),
    ] = None,
    as_json: JsonOption = False,
    plain: Annotated[
        bool, typer.Option("--plain", help="Print the review, without the full screen.")
    ] = False,
) -> None:
    """Go through a saved game: what each decision cost, and how much was luck."""
    announce_compiling()
    from ...env.record import load_record
    from ..table.plain import say
    from ..table.report import review_lines, review_with_progress
    from ..table.saves import recent_games

    found = (file, load_record(file)) if file else next(recent_games(), None)
    if found is None:
        raise ValueError("there is no saved game yet: play one, or name a file")
    path, record = found
    if file is None:
        notice(f"The game last played is {path}")
    reviewed = review_with_progress(record)
    if as_json:
        print_json(reviewed.to_dict())
    elif has_terminal() and not plain:
        from ..screens.app import ReviewApp

        ReviewApp(reviewed).run()
    else:
        say("\n".join(review_lines(reviewed)))
