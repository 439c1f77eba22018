"""`thirtyone games` and `thirtyone stats`."""

from typing import Annotated

import typer

from thirtyone.tables import Table, lay_out

from ....table.history.catalogue import HEADINGS, NO_GAMES, Listing, list_games
from ...output import announce_compiling, notice, print_json
from ..options import JsonOption, count_option


def games(
    last: Annotated[int | None, count_option("--last", help="List only the newest N.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List your saved games, newest first, with the ids that `review` and `play --game` take."""
    if last is not None and last < 1:
        raise ValueError(f"--last must be 1 or more, not {last}")
    listing = _read_games()
    shown = listing.games[:last]
    if as_json:
        damaged = [{"path": path, "problem": why} for path, why in listing.damaged.items()]
        print_json({"games": [game.to_dict() for game in shown], "damaged": damaged})
    elif shown:
        rows = [(game.id, *game.cells) for game in shown]
        print("\n".join(lay_out(Table(("Id", *HEADINGS), rows, text_columns=4))), flush=True)
        notice("To open one: thirtyone review ID, or thirtyone play --resume --game ID")
    else:
        print(NO_GAMES)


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
    from ....table.history.progress import names_in, progress_of, progress_sections
    from ...ascii import say

    games = _read_games().games
    progress, names = progress_of(games, name), names_in(games)
    if as_json:
        print_json(progress.to_dict())
    else:
        sections = progress_sections(progress).items()
        say("\n\n".join("\n  ".join([heading, *lines]) for heading, lines in sections))
    if names and (not progress.games or (name is None and len(names) > 1)):
        notice(f"--name picks one player: {', '.join(names)}")


def _read_games() -> Listing:
    listing = list_games()
    for problem in listing.damaged.values():
        notice(f"Skipped {problem}")
    return listing
