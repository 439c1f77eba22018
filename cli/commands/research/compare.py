"""`thirtyone compare`"""

from pathlib import Path
from typing import Annotated

import typer

from ...output import announce_compiling, notice, print_json, print_report
from .. import options
from .matches import working


def compare(
    runs: Annotated[
        list[str],
        options.name_argument("RUN...", "Runs, a folder of runs, or any agents as LABEL=PATTERN."),
    ],
    vs: Annotated[
        list[str] | None,
        options.name_option(
            metavar="AGENT", help="An opponent; repeat for more. Medium by default."
        ),
    ] = None,
    games: Annotated[
        int, options.count_option(help="Games for each run against each opponent.")
    ] = 2000,
    players: options.PlayersOption = 2,
    rules: Annotated[
        str | None, options.rules_option("By default the runs' own, or else county.")
    ] = None,
    seed: options.SeedOption = 0,
    plot: Annotated[
        Path | None,
        options.file_option(help="Also draw the learning curves, to a .png, .svg or .pdf file."),
    ] = None,
    workers: options.WorkersOption = None,
    json: options.JsonOption = False,
    exact: Annotated[
        bool, typer.Option("--exact", help="Also give exact exploitability, on a small pack.")
    ] = False,
) -> None:
    """Compare training runs or other agents, across seeds."""
    from .... import training
    from ....env.support.extras import need_extra
    from ....evaluation import charts

    announce_compiling()
    if plot:
        charts.new_figure(plot, 1, 1)
        need_extra("train", "reading a run's log", "tensorboard")
    with working("Comparing") as report:
        matches = runs, tuple(dict.fromkeys(vs or ["medium"])), games, players, rules, seed
        found = training.compare(*matches, workers=workers, progress=report, exact=exact)
    for reason in found.left_out.values():
        notice(f"Left out: {reason}")
    if json:
        print_json(found.to_dict())
    else:
        print_report(found.report())
    if plot:
        from ....training.comparison.curves import draw_comparison

        with working("Drawing") as report:
            missing = draw_comparison(found, plot, report)
        for reason in missing:
            notice(f"No curve: {reason}")
        notice(f"The picture is in {plot}")
