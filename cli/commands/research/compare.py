"""`thirtyone compare`"""

from __future__ import annotations

import contextlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from thirtyone.text import percent_range

from ...output import announce_compiling, notice, print_json, print_table, progress_bar
from ..options import (
    JsonOption,
    PlayersOption,
    RulesOption,
    SeedOption,
    WorkersOption,
    count_option,
    file_option,
    name_argument,
    name_option,
)

if TYPE_CHECKING:
    from ....training.comparison.results import Group, GroupResult


def compare(
    runs: Annotated[
        list[str], name_argument("RUN...", "Training runs' folders, or a folder that holds them.")
    ],
    vs: Annotated[
        list[str] | None,
        name_option(metavar="AGENT", help="An opponent; repeat for more. Medium by default."),
    ] = None,
    games: Annotated[int, count_option(help="Games for each run against each opponent.")] = 2000,
    players: PlayersOption = 2,
    rules: RulesOption = "county",
    seed: SeedOption = 0,
    plot: Annotated[
        Path | None,
        file_option(help="Also draw the learning curves, to a .png, .svg or .pdf file."),
    ] = None,
    workers: WorkersOption = None,
    json: JsonOption = False,
) -> None:
    """Compare training runs' settings, across seeds."""
    from .... import training
    from ....env import load_rules
    from ....env.support.extras import need_extra
    from ....evaluation import charts

    announce_compiling()
    in_play = load_rules(rules)
    if plot:
        charts.new_figure(plot, 1, 1)
        need_extra("train", "reading a run's log", "tensorboard")
    with contextlib.redirect_stdout(sys.stderr), progress_bar("Playing the runs") as report:
        matches = runs, tuple(dict.fromkeys(vs or ["medium"])), games, players, in_play, seed
        found = training.compare(*matches, workers=workers, progress=report)
    for reason in found.left_out.values():
        notice(f"Left out: {reason}")
    if json:
        print_json(
            {"rules": in_play.to_dict(), "seed": seed, "players": players, **found.to_dict()}
        )
    else:
        _print_groups(found.groups, f"{players} players, {in_play} rules, seed {seed}")
    if plot:
        from ....training.comparison.curves import draw_comparison

        for run in draw_comparison(found, plot):
            notice(f"No curve: {run} logged no win rates, or its log is damaged")
        notice(f"The picture is in {plot}")


def _print_groups(groups: list[Group], table: str) -> None:
    headings = ["Group", "Opponent", "Runs", "Wins", "95% interval"]
    headings += ["Gain"] * (len(groups) > 1)
    rows = [
        _row(group, group.results[place])[: len(headings)]
        for place in range(len(groups[0].results))
        for group in groups
    ]
    print_table(headings, rows, text_columns=2)
    print(f"Each run played the same {groups[0].results[0].games:,} games: {table}.")
    if len(groups) > 1:
        print("A gain is in points over the first group.")
    if any(len(group.runs) > 1 for group in groups):
        print("An interval covers the spread between seeds, and the luck of the games.")
    if any(len(group.runs) == 1 for group in groups):
        print("* One run cannot show the spread between seeds, so this covers only the games.")


def _row(group: Group, result: GroupResult) -> list[str]:
    gain = ""
    if result.gain is not None:
        interval = result.gain_ci95
        margin = f"± {50 * (interval[1] - interval[0]):.1f}" if interval else "± ?"
        gain = f"{100 * result.gain:+.1f} {margin}"
    return [
        group.name,
        result.opponent,
        str(len(group.runs)),
        f"{result.win_rate:.1%}",
        percent_range(result.ci95) + ("" if result.covers_seeds else "*"),
        gain,
    ]
