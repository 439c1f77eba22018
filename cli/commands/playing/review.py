"""`thirtyone review`."""

from pathlib import Path
from typing import Annotated

import typer

from ...output import announce_compiling, notice, print_json, progress_bar
from ...terminal import has_terminal
from ..options import JsonOption, count_option, name_argument


def review(
    game: Annotated[
        str | None,
        name_argument("GAME", "An id from `games`, or a file; by default, the game last played."),
    ] = None,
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
    from ....table.history.catalogue import path_of
    from ....table.history.reviews import KeptReview
    from ...plain_review import print_review

    record = load_record(last_played("Reviewing") if game is None else path_of(game))
    seats = seats_to_review(record, None if seat is None else [seat])
    if as_json:
        kept = KeptReview(record, seats)
        with progress_bar("Reviewing") as report:
            for _ in kept.each_decision():
                report(len(kept.decisions), kept.total)
        print_json(kept.review().to_dict())
    elif has_terminal() and not plain:
        from ...screens.app import ReviewApp

        ReviewApp(record, seats).run_to_the_end()
    else:
        print_review(record, seats)


def last_played(doing: str) -> Path:
    """A rematch that was left at once has nothing to review, so it is passed over."""
    from ....table.history.catalogue import latest_game

    found = latest_game(lambda game: game.hands > 0) or latest_game(lambda _: True)
    if found is None:
        raise ValueError("there is no saved game yet: play one, or name a file")
    notice(f"{doing} {found.path}")
    return Path(found.path)
