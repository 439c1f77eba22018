"""The commands, gathered under `thirtyone`."""

from typing import Annotated

import typer

from thirtyone import __version__

from .commands.pages.replay import replay, watch
from .commands.pages.serve import serve
from .commands.playing.advise import advise
from .commands.playing.games import games, stats
from .commands.playing.play import play
from .commands.playing.review import review
from .commands.research.compare import compare
from .commands.research.dataset import dataset
from .commands.research.evaluate import evaluate
from .commands.research.exploit import exploit
from .commands.research.tournament import tournament
from .commands.research.train import train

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
    (serve, "--host 0.0.0.0"),
    (advise, '--hand "AH KH 9C" --pile QH --coins 3,1 --turns 4'),
    (games, "--last 10"),
    (review, "game.json"),
    (replay, "--review --out game.html"),
    (watch, "net expert --seed 1"),
    (stats, "--name Sam"),
    (evaluate, "net --vs expert --games 10000"),
    (tournament, "easy medium hard expert net"),
    (train, "--steps 10000000 --out runs/first"),
    (compare, "runs/* --vs expert --plot curves.png"),
    (exploit, "medium --steps 5000000"),
    (dataset, "--positions 2000 --out train.jsonl --seed 1"),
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
