"""`thirtyone stats`."""

from typing import Annotated

import typer

from ...output import announce_compiling, notice, print_json
from ..options import JsonOption
from .games import read_games


def stats(
    name: Annotated[
        str | None,
        typer.Option(
            "--name", metavar="NAME", help="Whose games; by default, all that had one person."
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show your wins against each opponent, and what your mistakes cost."""
    announce_compiling()
    from ....table.history.progress import names_in, progress_of
    from ....table.history.progress_report import progress_sections
    from ...ascii import say

    games = read_games().games
    progress, names = progress_of(games, name), names_in(games)
    if as_json:
        print_json(progress.to_dict())
    else:
        sections = progress_sections(progress).items()
        say("\n\n".join("\n  ".join([heading, *lines]) for heading, lines in sections))
    if names and (not progress.games or (name is None and len(names) > 1)):
        notice(f"--name picks one player: {', '.join(names)}")
