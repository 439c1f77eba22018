"""`thirtyone play`."""

import gc
import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..interrupts import tidy_on_sigterm
from ..output import announce_compiling, notice
from ..streams import stdout_is_gone
from ..terminal import command_line, has_terminal
from .options import AGENT_NAMES, count_option, file_option, name_option

if TYPE_CHECKING:
    from ...env.record import Record
    from ..table.controller import TableController
    from ..table.saves import SaveFile


def play(
    vs: Annotated[
        list[str] | None,
        name_option(
            "--vs", metavar="AGENT", help=f"An opponent; repeat for more. One of {AGENT_NAMES}."
        ),
    ] = None,
    humans: Annotated[
        int | None, count_option("--humans", help="People at this keyboard, 1 to 4.")
    ] = None,
    name: Annotated[
        list[str] | None,
        typer.Option("--name", metavar="NAME", help="A person's name; repeat for more."),
    ] = None,
    rules: Annotated[
        str | None,
        name_option(
            "--rules", metavar="RULES", help="county (the default), three-lives, or a rules file."
        ),
    ] = None,
    seed: Annotated[
        int | None, count_option("--seed", help="The same seed deals the same cards.")
    ] = None,
    plain: Annotated[
        bool, typer.Option("--plain", help="Play line by line, without the full screen.")
    ] = False,
    save: Annotated[
        Path | None,
        file_option("--save", help="Save here, not in your data folder."),
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the last unfinished game, or with FILE.")
    ] = False,
) -> None:
    """Play against the computer, or with friends at one keyboard."""
    gc.set_threshold(100_000)  # Collecting during the imports delays the first hand by a fifth.
    announce_compiling()
    from ...env import load_rules
    from ...env.record import Record
    from ..table.saves import SaveFile
    from ..table.seating import seats_from_flags

    if resume:
        fixed = {"--humans": humans, "--name": name or None, "--rules": rules, "--seed": seed}
        if given := [flag for flag, value in fixed.items() if value is not None]:
            raise ValueError(f"a resumed game keeps its seats, rules and cards: drop {given[0]}")
        record, save_file = _resumed(save, vs or [])
    else:
        seats = seats_from_flags(1 if humans is None else humans, name or [], vs or [])
        record = Record.new(load_rules("county" if rules is None else rules), seats, seed)
        save_file = SaveFile.create(save)
    with tidy_on_sigterm():
        if has_terminal() and not plain:
            from ..screens.app import run_table

            choose = not (resume or vs or humans is not None)
            controller = run_table(record, save_file, start_screen=choose)
        else:
            controller = _run_plain(record, save_file)
    _say_goodbye(controller)


def _resumed(path: Path | None, allowed: list[str]) -> "tuple[Record, SaveFile]":
    from ...env.record import load_record
    from ...env.support.files import naming
    from ..table.saves import SaveFile, latest_unfinished
    from ..table.seating import check_resumable

    found = (path, load_record(path)) if path else latest_unfinished()
    if found is None:
        raise ValueError("there is no unfinished game to resume; to name a file, add --save FILE")
    path, record = found
    with naming(path):
        if record.replay().over:
            raise ValueError("this game is finished; `thirtyone review` goes through it")
        check_resumable(record, allowed)
    return record, SaveFile(path, exists=True)


def _run_plain(record: "Record", save_file: "SaveFile") -> "TableController":
    from ..table.controller import TableController
    from ..table.plain import play_plain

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


def _say_goodbye(controller: "TableController | None") -> None:
    from ..table.seating import imported_agents

    if controller is None:
        return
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
