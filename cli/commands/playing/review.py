"""`thirtyone review`."""

from pathlib import Path
from typing import Annotated

import typer

from ....table.history.catalogue import latest_game, path_of
from ...output import announce_compiling, notice, print_json, progress_bar
from ...terminal import has_terminal
from ..options import JsonOption, count_option, name_argument

GameArgument = Annotated[
    str | None,
    name_argument("GAME", "An id from `games`, or a file; by default, the game last played."),
]


def review(
    game: GameArgument = None,
    as_json: JsonOption = False,
    plain: Annotated[
        bool, typer.Option("--plain", help="Print the review, without the full screen.")
    ] = False,
    seat: Annotated[
        int | None,
        count_option(help="The seat to review, from 0. By default the people, or else every seat."),
    ] = None,
) -> None:
    """Go through a saved game: what each decision cost, and how much was luck."""
    announce_compiling()
    from ....env.record import load_record
    from ....evaluation.review import seats_to_review
    from ....table.history.reviews import KeptReview
    from ...plain_game import print_review

    record = load_record(game_file(game, "Reviewing"))
    seats = seats_to_review(record, None if seat is None else [seat])
    if as_json:
        with progress_bar("Reviewing") as report:
            judged = KeptReview(record, seats).finish(report)
        print_json(judged.to_dict())
    elif has_terminal() and not plain:
        from ...screens.app import ReviewApp

        ReviewApp(record, seats).run_to_the_end()
    else:
        print_review(record, seats)


def game_file(game: str | None, doing: str) -> Path:
    """By default the last played. A rematch that was left at once is passed over."""
    if game is not None:
        return path_of(game)
    found = latest_game(lambda saved: saved.hands > 0) or latest_game(lambda _: True)
    if found is None:
        raise ValueError("there is no saved game yet: play one, or name a file")
    notice(f"{doing} {found.path}")
    return Path(found.path)
