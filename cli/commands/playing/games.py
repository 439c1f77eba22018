"""`thirtyone games`."""

from typing import Annotated

from thirtyone.tables import Table, lay_out

from ....table.history.catalogue import Listing, list_games
from ....table.history.listing import HEADINGS, NO_GAMES, cells_of
from ...output import notice, print_json, progress_bar
from ..options import JsonOption, count_option

_WORTH_A_BAR = 200  # Files to replay.


def games(
    last: Annotated[int | None, count_option("--last", help="List only the newest N.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List your saved games, newest first, with the ids that `review` and `play --game` take."""
    if last is not None and last < 1:
        raise ValueError(f"--last must be 1 or more, not {last}")
    listing = read_games()
    shown = listing.games[:last]
    if as_json:
        damaged = [each._asdict() for each in listing.damaged]
        print_json({"games": [game.to_dict() for game in shown], "damaged": damaged})
    elif shown:
        rows = [(game.id, *cells_of(game)) for game in shown]
        print("\n".join(lay_out(Table(("Id", *HEADINGS), rows, text_columns=4))), flush=True)
        notice("To open one: thirtyone review ID, or thirtyone play --resume --game ID")
    else:
        print(NO_GAMES)


def read_games() -> Listing:
    """Every saved game, with a notice for each damaged file."""
    with progress_bar("Reading new games") as report:

        def on_replay(done: int, total: int) -> None:
            if total >= _WORTH_A_BAR:
                report(done, total)

        listing = list_games(on_replay)
    for damaged in listing.damaged:
        notice(f"Skipped {damaged.problem}")
    return listing
