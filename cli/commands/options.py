"""Flags that several commands share."""

from typing import Annotated

import typer

AGENT_NAMES = (
    "random, easy, medium, hard, expert, net, coach, a policy file, a run's folder, or module:name"
)

RulesOption = Annotated[
    str, typer.Option("--rules", help="county, three-lives, or the path of a rules file.")
]
SeedOption = Annotated[int, typer.Option("--seed", help="The same seed gives the same result.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
PlayersOption = Annotated[int, typer.Option("--players", help="Seats at the table, 2 to 4.")]
WorkersOption = Annotated[
    int | None,
    typer.Option("--workers", help="Cores to use; all by default. Results do not change."),
]
