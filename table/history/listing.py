"""Saved games in words, for the command and the screen."""

import os

from thirtyone.text import counted, printable

from .catalogue import SavedGame

HEADINGS = ("Played", "Result", "Table")
NO_GAMES = "There is no saved game yet."


def cells_of(game: SavedGame) -> tuple[str, str, str]:
    """One for each of the `HEADINGS`."""
    return game.date[:16].replace("T", " "), printable(_result(game)), printable(table_of(game))


def table_of(game: SavedGame) -> str:
    """Such as "Sam v expert, hard"."""
    people = ", ".join(game.seats[seat][0] for seat in game.people)
    return " v ".join(filter(None, (people, ", ".join(map(os.path.basename, game.opponents)))))


def _result(game: SavedGame) -> str:
    if game.winner is None:
        return f"unfinished, hand {game.hands + 1}"
    if len(game.people) == 1:
        outcome = "won" if game.winner in game.people else "lost"
    else:
        outcome = f"{game.seats[game.winner][0]} won"
    return f"{outcome} in {counted(game.hands, 'hand')}"
