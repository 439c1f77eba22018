"""`thirtyone evaluate`"""

from __future__ import annotations

import contextlib
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from thirtyone.text import percent_range

from ...output import announce_compiling, notice, print_json, print_table, progress_bar
from ..options import (
    AGENT_NAMES,
    JsonOption,
    PlayersOption,
    RulesOption,
    SeedOption,
    WorkersOption,
    count_option,
    name_argument,
    name_option,
)

if TYPE_CHECKING:
    from ....env import Rules
    from ....evaluation import MatchResult

_BEHAVIOUR = {
    "hands": ("Hands", ","),
    "turns_per_hand": ("Turns in a hand, by everyone", ".1f"),
    "take_rate": ("Takes, of its takes and draws", ".1%"),
    "thirty_one_rate": ("Hands in which it had 31", ".1%"),
    "knock_rate": ("Hands in which it knocked", ".1%"),
    "knock_turn": ("  on its turn number", ".1f"),
    "knock_score": ("  with a score of", ".1f"),
    "failed_knock_rate": ("  and then paid", ".1%"),
}


def evaluate(
    agent: Annotated[str, name_argument("AGENT", f"One of: {AGENT_NAMES}.")] = "net",
    vs: Annotated[
        list[str] | None,
        name_option(
            metavar="AGENT", help="An opponent; repeat for more. The four levels by default."
        ),
    ] = None,
    players: PlayersOption = 2,
    games: Annotated[int, count_option(help="Games in each match.")] = 2000,
    rules: RulesOption = "county",
    seed: SeedOption = 0,
    workers: WorkersOption = None,
    json: JsonOption = False,
    behaviour: Annotated[
        bool, typer.Option("--behaviour", "--behavior", help="Also show how each side plays.")
    ] = False,
) -> None:
    """Measure an agent's win rate. Each deal is played once from every seat."""
    from .... import evaluation
    from ....agents import LEVELS, load_agent
    from ....env import load_rules

    announce_compiling()
    in_play, opponents, results = load_rules(rules), vs or LEVELS, []
    options: dict[str, Any] = {"workers": workers, "behaviour": behaviour}
    try:
        with contextlib.redirect_stdout(sys.stderr):  # An agent's prints are not results.
            for name in (agent, *opponents):
                load_agent(name)  # A wrong name should not wait for the matches before it.
            for opponent in opponents:
                with progress_bar(f"{agent} v {opponent}") as report:
                    match = agent, opponent, players, games, in_play, seed
                    results.append(evaluation.evaluate(*match, progress=report, **options))
    finally:  # Whatever stopped a later match, the finished ones are not lost.
        if results:
            print_results(results, in_play, seed, json)
        if 0 < len(results) < len(opponents):
            notice(f"Stopped after {len(results)} of {len(opponents)} matches.")


def print_results(
    results: list[MatchResult], rules: Rules, seed: int, json: bool, **more: Any
) -> None:
    """`more` adds keys to the JSON."""
    if json:
        listed = [result.to_dict() for result in results]
        print_json({"rules": rules.to_dict(), "seed": seed, "results": listed, **more})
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
    for each in results:
        if each.behaviour:
            print()
            print_table(
                ("How they play", each.agent, each.opponent), _behaviour_rows(each.behaviour)
            )


def _behaviour_rows(sides: dict[str, dict[str, Any]]) -> list[list[str]]:
    return [
        [
            title,
            *("-" if side[key] is None else format(side[key], style) for side in sides.values()),
        ]
        for key, (title, style) in _BEHAVIOUR.items()
    ]
