"""The `thirtyone` command, and the one place where an error becomes a line of text."""

import io
import os
import sys
from typing import Annotated

import typer

from thirtyone import __version__

from .commands.advise import advise
from .commands.evaluate import evaluate
from .commands.exploit import exploit
from .commands.play import play
from .commands.review import review
from .commands.tournament import tournament
from .commands.train import train
from .output import notice

app = typer.Typer(
    help="Thirty-One (Scat): play it, study it, and train agents for it.",
    epilog="Example: thirtyone play --vs expert",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
for command, example in [
    (play, "--vs expert --vs hard --name Sam"),
    (advise, '--hand "AH KH 9C" --pile QH --coins 3,1 --turns 4'),
    (review, "game.json"),
    (evaluate, "net --vs expert --games 10000"),
    (tournament, "easy medium hard expert net"),
    (train, "--steps 10000000 --out runs/first"),
    (exploit, "medium --steps 5000000"),
]:
    name = command.__name__
    app.command(name, epilog=f"\b\nExample: thirtyone {name} {example}")(command)


@app.callback(invoke_without_command=True)
def _top_level(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        print(f"thirtyone {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = app(prog_name="thirtyone", standalone_mode=False)
        sys.stdout.flush()
    except (BrokenPipeError, SystemExit) as error:
        if isinstance(error, SystemExit) and not isinstance(error.__context__, BrokenPipeError):
            raise  # Typer turns a broken pipe into an exit of its own.
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except (KeyboardInterrupt, typer.Abort):
        status = 130
    except Exception as error:
        message = _explain(error)
        if message is None or os.environ.get("THIRTYONE_DEBUG"):
            raise
        notice(f"Error: {message}")
        status = getattr(error, "exit_code", 1)
    sys.exit(status)


def _explain(error: Exception) -> str | None:
    """The line for a fault that the user can mend; `None` for a bug."""
    if hasattr(error, "format_message"):  # Typer's usage errors.
        message = error.format_message()  # pyright: ignore[reportAttributeAccessIssue]
        if message.startswith("No such command"):
            names = (str(command.name) for command in app.registered_commands)
            message += f" The commands are {', '.join(names)}."
        return message
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    if isinstance(error, MemoryError):
        return "there is not enough memory for that"
    return str(error) if isinstance(error, ValueError) else None
