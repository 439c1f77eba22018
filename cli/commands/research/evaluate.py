"""`thirtyone evaluate`"""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...output import announce_compiling, notice, print_json, print_report
from ..options import (
    AGENT_NAMES,
    ForfeitOption,
    JsonOption,
    MoveSecondsOption,
    PlayersOption,
    RulesOption,
    SaveGamesOption,
    SeedOption,
    WorkersOption,
    agent_option,
    count_option,
    name_argument,
)
from .grading import described, grading_bar, with_command, with_files
from .matches import add_unfinished, agents_at_play, games_bar

if TYPE_CHECKING:
    from ....env import Rules
    from ....evaluation import MatchResult


def evaluate(
    agent: Annotated[str, name_argument("AGENT", f"One of: {AGENT_NAMES}.")] = "net",
    vs: Annotated[
        list[str] | None, agent_option("An opponent; repeat for more. The four levels by default.")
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
    forfeit: ForfeitOption = False,
    move_seconds: MoveSecondsOption = None,
    save: SaveGamesOption = None,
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
    options: dict[str, Any] = {"workers": workers, "behaviour": behaviour, "save": save}
    options |= {"forfeit": forfeit, "move_seconds": move_seconds, "grade": grade}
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
                    options["save"] = subfolder(save, rival.name)
                with contextlib.ExitStack() as bars:
                    bar = bars.enter_context(games_bar(title := f"{agent} v {rival.name}", forfeit))
                    bar["grading_progress"] = grading_bar(bars, f"Grading {title}")
                    match = entrant, rival, players, games, in_play, seed
                    results.append(with_files(evaluation.evaluate(*match, **bar, **options)))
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
