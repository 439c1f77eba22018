"""`thirtyone tournament`"""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

from ...output import announce_compiling, notice, print_json, print_table, progress_bar
from ..options import (
    AGENT_NAMES,
    JsonOption,
    PlayersOption,
    RulesOption,
    SeedOption,
    WorkersOption,
    count_option,
    file_option,
    name_argument,
)
from .evaluate import print_results


def tournament(
    agents: Annotated[list[str], name_argument("AGENTS...", f"Two or more of: {AGENT_NAMES}.")],
    games: Annotated[int, count_option(help="Games between each pair.")] = 2000,
    players: PlayersOption = 2,
    rules: RulesOption = "county",
    seed: SeedOption = 0,
    plot: Annotated[
        Path | None, file_option(help="Also draw the result, to a .png, .svg or .pdf file.")
    ] = None,
    workers: WorkersOption = None,
    json: JsonOption = False,
) -> None:
    """Play a round robin, and rate the agents."""
    from .... import evaluation
    from ....env import load_rules
    from ....evaluation import charts

    announce_compiling()
    in_play = load_rules(rules)
    if plot:
        charts.new_figure(plot, 1, 1)
    finished: list[evaluation.MatchResult] = []
    try:
        with contextlib.redirect_stdout(sys.stderr), progress_bar("Round robin") as report:
            table = agents, games, players, in_play, seed
            event = evaluation.tournament(
                *table, workers=workers, progress=report, on_match=finished.append
            )
    except (KeyboardInterrupt, ValueError):
        if finished:
            print_results(finished, in_play, seed, json)
            notice("The round robin stopped after these matches, so there are no ratings.")
        raise
    if json:
        print_json({"rules": in_play.to_dict(), "seed": seed, **event.to_dict()})
    else:
        names = [rating.agent for rating in event.ratings]
        rows = []
        for place, rating in enumerate(event.ratings, start=1):
            row = [f"{place} {rating.agent}", f"{rating.rating:+.0f} ±{_margin(rating.ci95):.0f}"]
            for opponent in names:
                met = None if opponent == rating.agent else event.result(rating.agent, opponent)
                row.append(f"{100 * met.win_rate:.1f}±{100 * _margin(met.ci95):.1f}" if met else "")
            rows.append(row)
        print_table(["Agent", "Elo", *(f"v {n}" for n in range(1, len(names) + 1))], rows)
        print(f"Wins in percent of {event.results[0].games:,} games, with 95% intervals.")
        print(f"{players} players, {in_play} rules, seed {seed}.")
    if plot:
        charts.draw_tournament(event, plot)
        notice(f"The picture is in {plot}")


def _margin(interval: tuple[float, float]) -> float:
    return (interval[1] - interval[0]) / 2
