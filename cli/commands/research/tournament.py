"""`thirtyone tournament`"""

from pathlib import Path
from typing import Annotated, Any

from ...output import announce_compiling, notice, print_json, print_report
from .. import options
from .evaluate import print_results
from .matches import add_unfinished, games_bar


def tournament(
    agents: Annotated[
        list[str], options.name_argument("AGENTS...", f"Two or more of: {options.AGENT_NAMES}.")
    ],
    games: Annotated[int, options.count_option(help="Games between each pair.")] = 2000,
    players: options.PlayersOption = 2,
    rules: options.RulesOption = "county",
    seed: options.SeedOption = 0,
    plot: Annotated[
        Path | None, options.file_option(help="Also draw the result, to a .png, .svg or .pdf file.")
    ] = None,
    workers: options.WorkersOption = None,
    json: options.JsonOption = False,
    forfeit: options.ForfeitOption = False,
    move_seconds: options.MoveSecondsOption = None,
    save: options.SaveGamesOption = None,
) -> None:
    """Play a round robin, and rate the agents."""
    from .... import evaluation
    from ....evaluation import charts
    from ....evaluation.matches.match import checked_match

    announce_compiling()
    _, deals, in_play, _ = checked_match(players, games, rules, seed, workers)
    if plot:
        charts.new_figure(plot, 1, 1)
    finished: list[evaluation.MatchResult] = []
    settings: dict[str, Any] = {"workers": workers, "on_match": finished.append}
    settings |= {"forfeit": forfeit, "move_seconds": move_seconds, "save": save}
    try:
        with games_bar("Round robin", forfeit, deals * players) as bar:
            event = evaluation.tournament(agents, games, players, in_play, seed, **bar, **settings)
    except (KeyboardInterrupt, ValueError) as stop:
        stopped = add_unfinished(finished, stop, save)
        if finished:
            print_results(finished, in_play, seed, json)
        if finished or stopped:
            notice(f"The round robin did not end, so there are no ratings. {stopped}".rstrip())
        raise
    if json:
        print_json({"rules": in_play.to_dict(), "seed": seed, **event.to_dict()})
    else:
        ranking, *rest = event.report()
        print_report([ranking, f"{players} players, {in_play} rules, seed {seed}.", *rest])
    if plot:
        charts.draw_tournament(event, plot)
        notice(f"The picture is in {plot}")
