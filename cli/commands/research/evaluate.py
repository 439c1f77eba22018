"""`thirtyone evaluate`"""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...output import announce_compiling, notice, print_json, print_report
from .. import options
from .grading import described, grading_bar, with_command, with_files
from .matches import add_unfinished, agents_at_play, games_bar

if TYPE_CHECKING:
    from ....env import Rules
    from ....evaluation import MatchResult


def evaluate(
    agent: Annotated[
        str, options.name_argument("AGENT", f"One of: {options.AGENT_NAMES}.")
    ] = "net",
    vs: Annotated[
        list[str] | None,
        options.agent_option("An opponent; repeat for more. The four levels by default."),
    ] = None,
    players: options.PlayersOption = 2,
    games: Annotated[int, options.count_option(help="Games in each match.")] = 2000,
    rules: options.RulesOption = "county",
    seed: options.SeedOption = 0,
    workers: options.WorkersOption = None,
    json: options.JsonOption = False,
    behaviour: Annotated[
        bool, typer.Option("--behaviour", "--behavior", help="Also show how each side plays.")
    ] = False,
    forfeit: options.ForfeitOption = False,
    move_seconds: options.MoveSecondsOption = None,
    save: options.SaveGamesOption = None,
    grade: Annotated[
        bool,
        typer.Option(
            "--grade",
            help="Also give the win rate with less luck in it, where the agent loses, and its "
            "worst decisions. Try it with --games 100.",
        ),
    ] = False,
) -> None:
    """Measure an agent's win rate. Each deal is played once from every seat."""
    from .... import evaluation
    from ....agents import LEVELS
    from ....evaluation.grading.grade import playable
    from ....evaluation.matches.match import checked_match
    from ....evaluation.matches.playing.entrants import entered
    from ....evaluation.matches.saving.folder import claimed, subfolder

    announce_compiling()
    in_play, opponents = checked_match(players, games, rules, seed, workers)[2], vs or LEVELS
    settings: dict[str, Any] = {"workers": workers, "behaviour": behaviour, "save": save}
    settings |= {"forfeit": forfeit, "move_seconds": move_seconds, "grade": grade}
    results, stopped = [], ""
    try:
        with agents_at_play(), contextlib.ExitStack() as stack:
            # A wrong name should not wait for the matches before it.
            entrant, *rivals = stack.enter_context(
                entered([agent, *opponents], players, forfeit, move_seconds)
            )
            for rival in rivals if grade else ():
                playable(rival.agent, rival.name)
            if save and len(rivals) > 1:
                sides = {"agent": agent, "opponents": sorted(opponents)}
                stack.enter_context(claimed(save, sides, players, in_play, seed)).record()
            for rival in rivals:
                if save and len(rivals) > 1:
                    settings["save"] = subfolder(save, rival.name)
                with contextlib.ExitStack() as bars:
                    bar = bars.enter_context(games_bar(title := f"{agent} v {rival.name}", forfeit))
                    bar["grading_progress"] = grading_bar(bars, f"Grading {title}")
                    match = entrant, rival, players, games, in_play, seed
                    results.append(with_files(evaluation.evaluate(*match, **bar, **settings)))
    except KeyboardInterrupt as interrupt:
        stopped = add_unfinished(results, interrupt, save)
        if grade and stopped and not hasattr(interrupt, "ended"):
            stopped = f"{agent} v {results[-1].opponent} was played in full, but not graded."
        raise
    finally:  # Whatever stopped a later match, the finished ones are not lost.
        if results:
            print_results(results, in_play, seed, json)
        if stopped or 0 < len(results) < len(opponents):
            notice(stopped or f"Stopped after {len(results)} of {len(opponents)} matches.")


def print_results(
    results: list[MatchResult], rules: Rules, seed: int, json: bool, **more: Any
) -> None:
    """`more` adds keys to the JSON."""
    from ....evaluation.matches.results import match_report

    if json:
        listed = [result.to_dict() for result in results]
        for each in listed:
            if "graded" in each:
                each["graded"]["worst"] = list(map(with_command, each["graded"]["worst"]))
        print_json({"rules": rules.to_dict(), "seed": seed, "results": listed, **more})
        return
    players, (table, *rest) = results[0].players, match_report(results, described)
    setting = f"{players} players, {rules} rules, seed {seed}."
    print_report([table, f"{setting} An equal player wins {1 / players:.1%}.", *rest])
