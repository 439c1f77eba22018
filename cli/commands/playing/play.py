"""`thirtyone play`."""

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ....table.history.catalogue import latest_game, path_of
from ...interrupts import tidy_on_sigterm
from ...output import announce_compiling, notice
from ...streams import stdout_is_gone
from ...terminal import command_line, has_terminal
from ..options import AGENT_NAMES, count_option, file_option, name_option, rules_option

if TYPE_CHECKING:
    from ....env.record import Record
    from ....table.controller import TableController
    from ....table.saves import SaveFile


def play(
    vs: Annotated[
        list[str] | None,
        name_option(metavar="AGENT", help=f"An opponent; repeat for more. One of {AGENT_NAMES}."),
    ] = None,
    humans: Annotated[int | None, count_option(help="People at this keyboard, 1 to 9.")] = None,
    name: Annotated[
        list[str] | None,
        typer.Option("--name", metavar="NAME", help="A person's name; repeat for more."),
    ] = None,
    rules: Annotated[
        str | None, rules_option("county (the default), three-lives, or a rules file.")
    ] = None,
    seed: Annotated[int | None, count_option(help="The same seed deals the same cards.")] = None,
    plain: Annotated[
        bool, typer.Option("--plain", help="Play line by line, without the full screen.")
    ] = False,
    save: Annotated[Path | None, file_option(help="Save here, not in your data folder.")] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the last unfinished game, or --game.")
    ] = False,
    game: Annotated[
        str | None,
        name_option(metavar="ID", help="The game to resume: an id from `games`, or a file."),
    ] = None,
) -> None:
    """Play against the computer, or with friends at one keyboard."""
    announce_compiling()
    from ....env import load_rules
    from ....table.saves import SaveFile
    from ....table.seating import FIRST_OPPONENT, resumed, seats_from_flags
    from ....table.setup import Setup, suggested_setup

    full_screen, resume = has_terminal() and not plain, resume or game is not None
    if resume:
        fixed = {"--humans": humans, "--name": name or None, "--rules": rules, "--seed": seed}
        if given := [flag for flag, value in fixed.items() if value is not None]:
            raise ValueError(f"a resumed game keeps its seats, rules and cards: drop {given[0]}")
        table, save_file = resumed(_path_to_resume(game, save), vs or [])
    else:
        start_screen = full_screen and not vs and humans is None
        opponents = [FIRST_OPPONENT] if start_screen else vs or []
        seats = seats_from_flags(1 if humans is None else humans, name or [], opponents)
        table = Setup(seats, load_rules("county" if rules is None else rules), seed)
        save_file = SaveFile.create(save)
        if start_screen:
            table = suggested_setup(table, keep_name=bool(name), keep_rules=rules is not None)
        else:
            table = table.deal()
    with tidy_on_sigterm():
        if isinstance(table, Setup) or full_screen:
            from ...screens.app import play_full_screen

            controller = play_full_screen(table, save_file)
        else:
            controller = _run_plain(table, save_file)
    if controller:
        _say_goodbye(controller)


def _path_to_resume(game: str | None, save: Path | None) -> Path:
    if game is not None and save is not None:
        raise ValueError("a resumed game stays in its own file: give --game or --save, not both")
    if game is not None:
        return path_of(game)
    if save is not None:
        return save
    if found := latest_game(lambda saved: not saved.finished):
        return Path(found.path)
    raise ValueError("there is no unfinished game to resume; to name a file, add --game FILE")


def _run_plain(record: "Record", save_file: "SaveFile") -> "TableController":
    from ....table.controller import TableController
    from ...plain_game import play_plain

    if sum(seat.agent is None for seat in record.seats) > 1 and not has_terminal():
        raise ValueError("several people need a terminal, so that their cards can be hidden")
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    controller = TableController(record, save_file)
    try:
        play_plain(controller)
    except KeyboardInterrupt:
        print()
        _say_goodbye(controller)
        raise
    return controller


def _say_goodbye(controller: "TableController") -> None:
    from ....table.seating import imported_agents

    controller.save_file.release()
    if controller.save_file.problem:
        notice(controller.save_file.problem)
        return
    if stdout_is_gone():
        return
    path = str(controller.save_file.path)
    if controller.game.over:
        notice(f"Saved. To go through the game: {command_line('review', path)}")
    else:
        again = (word for agent in imported_agents(controller.record) for word in ("--vs", agent))
        notice(f"Saved. To go on: {command_line('play', '--resume', '--save', path, *again)}")
