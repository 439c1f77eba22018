"""`thirtyone evaluate`"""

from __future__ import annotations

import contextlib
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from ..output import announce_compiling, percent_range, print_json, print_table, progress_bar
from .options import AGENT_NAMES, JsonOption, PlayersOption, RulesOption, SeedOption, WorkersOption

if TYPE_CHECKING:
    from ...env import Rules
    from ...evaluation import MatchResult


def evaluate(
    agent: Annotated[str, typer.Argument(help=f"One of: {AGENT_NAMES}.")] = "net",
    vs: Annotated[
        list[str] | None,
        typer.Option(help="An opponent; repeat for more matches. The four levels by default."),
    ] = None,
    players: PlayersOption = 2,
    games: Annotated[int, typer.Option(help="Games in each match.")] = 2000,
    rules: RulesOption = "county",
    seed: SeedOption = 0,
    workers: WorkersOption = None,
    json: JsonOption = False,
) -> None:
    """Measure an agent's win rate. Each deal is played once from every seat."""
    from ... import evaluation
    from ...agents import LEVELS, load_agent
    from ...env import load_rules

    announce_compiling()
    in_play, opponents, results = load_rules(rules), vs or LEVELS, []
    with contextlib.redirect_stdout(sys.stderr):  # An agent's prints are not results.
        for name in (agent, *opponents):
            load_agent(name)  # A wrong name should not wait for the matches before it.
        for opponent in opponents:
            with progress_bar(f"{agent} v {opponent}") as report:
                match = agent, opponent, players, games, in_play, seed
                results.append(evaluation.evaluate(*match, workers=workers, progress=report))
    print_results(results, in_play, seed, json)


def print_results(results: list[MatchResult], rules: Rules, seed: int, json: bool) -> None:
    if json:
        listed = [result.to_dict() for result in results]
        print_json({"rules": rules.to_dict(), "seed": seed, "results": listed})
        return
    rows = [
        (
            each.agent,
            each.opponent,
            f"{each.games:,}",
            f"{each.win_rate:.1%}",
            percent_range(each.ci95),
        )
        for each in results
    ]
    print_table(("Agent", "Opponent", "Games", "Wins", "95% interval"), rows, text_columns=2)
    players = results[0].players
    print(f"{players} players, {rules} rules, seed {seed}. An equal player wins {1 / players:.1%}.")
