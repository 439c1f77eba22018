"""Flags that several commands share, and the ways in which a flag's value is read."""

import functools
import os
import re
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

import typer

AGENT_NAMES = (
    "random, easy, medium, hard, expert, net, coach, a policy or .onnx file, a run's folder, "
    "a .py file, or module:name"
)
_MULTIPLES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}
_COUNT = re.compile(
    r"(?P<digits>[+-]?(?:\d{1,3}(?:[, ]\d{3})+|\d+(?:_\d+)*)(?P<fraction>\.\d+)?)"
    r"(?:(?P<exponent>e[+-]?\d{1,2})| ?(?P<multiple>[kmbg]))?"
)


def parse_count(text: str | int) -> int:
    """A whole number, as in 10000, 10,000, 10_000, 10k, 1.5M or 1e7."""
    found = _COUNT.fullmatch(" ".join(str(text).lower().split()))
    # A bare 10.000 is ten to some people and ten thousand to others.
    if found and (found["exponent"] or found["multiple"] or not found["fraction"]):
        number = Decimal(re.sub("[, _]", "", found["digits"]) + (found["exponent"] or ""))
        above, below = number.as_integer_ratio()
        whole, rest = divmod(above * _MULTIPLES[found["multiple"] or ""], below)
        if not rest:
            return whole
    raise typer.BadParameter(f"{text!r} is not a whole number, such as 2, 10,000, 10k or 1e7")


def parse_seconds(text: str | float) -> float:
    """As in 2, 0.5, 2s or 500ms."""
    found = re.fullmatch(r"(\d+\.?\d*|\.\d+)(e-?\d)? ?(s|ms)?", str(text).strip().lower())
    if not found:
        raise typer.BadParameter(f"{text!r} is not a number of seconds, such as 2, 0.5 or 500ms")
    return float(found[1] + (found[2] or "")) / (1000 if found[3] == "ms" else 1)


def parse_path(text: str | Path) -> Path:
    """A file or a folder. A shell leaves the `~` of `--out=~/runs` to the program."""
    if not str(text):
        raise typer.BadParameter("the path is empty")
    return Path(os.path.expanduser(text))


def parse_file(text: str | Path) -> Path:
    """A file's path. `Path` alone would drop the slash of `games/`, and make that a file."""
    path = parse_path(text)
    if os.path.basename(text) in ("", ".") and not path.is_dir():
        example = os.path.join(text, "NAME")
        raise typer.BadParameter(f"{text} names a folder: give a file, as in {example}")
    return path


count_option = functools.partial(typer.Option, parser=parse_count, metavar="N")
file_option = functools.partial(typer.Option, parser=parse_file, metavar="FILE")
folder_option = functools.partial(typer.Option, parser=parse_path, metavar="FOLDER")
name_option = functools.partial(typer.Option, parser=os.path.expanduser)
"""An agent, rules or a game: a name, or a path that may start with `~`."""


def agent_option(help: str) -> Any:
    return name_option(metavar="AGENT", help=help)


def rules_option(help: str) -> Any:
    return name_option("--rules", metavar="RULES", help=help)


def name_argument(metavar: str, help: str) -> Any:
    return typer.Argument(parser=os.path.expanduser, metavar=metavar, help=help)


RulesOption = Annotated[str, rules_option("county, three-lives, tiny, small, or a rules file.")]
SeedOption = Annotated[int, count_option("--seed", help="The same seed gives the same result.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
PlayersOption = Annotated[int, count_option("--players", help="Seats at the table, 2 to 9.")]
WorkersOption = Annotated[
    int | None, count_option(help="Cores to use; all by default. Results do not change.")
]
ForfeitOption = Annotated[
    bool, typer.Option("--forfeit", help="An agent's fault loses it one game, and play goes on.")
]
MoveSecondsOption = Annotated[
    float | None,
    typer.Option(
        "--move-seconds",
        parser=parse_seconds,
        metavar="S",
        help="Run each of your agents in a process of its own, with S seconds for a move.",
    ),
]
SaveGamesOption = Annotated[
    Path | None,
    folder_option("--save", help="Keep each game here. Run it again to play only what is missing."),
]
