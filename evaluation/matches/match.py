"""Win rates from paired matches."""

import contextlib
import dataclasses
import itertools
from collections.abc import Callable, Iterator

from thirtyone.text import counted

from ...agents import AgentError
from ...agents.hosting.faults import Fault
from ...agents.loading import AgentLike
from ...env import Rules, load_rules
from ...env.core.state import MAX_PLAYERS
from ...env.rules import RulesLike
from ...env.support.checks import flag, whole_number
from ...env.support.cores import one_thread_each
from ...env.support.files import PathLike
from ..games import Fixture, PlayedGame
from ..grading.grade import grade_games, playable
from .playing import executor
from .playing.entrants import Entrant, entered
from .playing.loop import Pairing, Wins
from .results import MatchResult
from .saving.kept import check_terms, kept_match
from .scorecard import Scorecard

MAX_MATCH_GAMES = 10**9
Progress = Callable[[float, float], None]


def evaluate(
    agent: AgentLike | Entrant,
    opponent: AgentLike | Entrant,
    players: int = 2,
    games: int = 10_000,
    rules: RulesLike = "county",
    seed: int = 0,
    *,
    workers: int | None = None,
    progress: Progress | None = None,
    behaviour: bool = False,
    forfeit: bool = False,
    move_seconds: float | None = None,
    save: PathLike | None = None,
    grade: bool = False,
    on_game: Callable[[PlayedGame], None] | None = None,
    grading_progress: Progress | None = None,
) -> MatchResult:
    """Seat `agent` against `players` - 1 copies of `opponent`.

    Each deal is played once from every seat, so `games` is rounded up to a multiple of `players`.
    No option changes how a sound agent's games go. `workers` defaults to all cores.

    With `forfeit`, a fault loses one game instead of stopping the match. With `move_seconds`, each
    of the user's agents runs in a process of its own, and has that long for a move. With `save`,
    games are kept in that folder, and those that are there already are not played again. With
    `grade`, the games are then played over by `net`, which gives the result its `graded`.

    `on_game` gets every game, kept ones first and the others as they end. A `KeyboardInterrupt`
    leaves with a `result` of the finished deals, or `None`.
    """
    players, deals, in_play, seed = checked_match(players, games, rules, seed, workers)
    with contextlib.ExitStack() as stack:
        entrants = stack.enter_context(entered([agent, opponent], players, forfeit, move_seconds))
        rival = playable(entrants[1].agent, entrants[1].name) if flag(grade, "grade") else None
        fixture = Fixture((entrants[0].name, entrants[1].name), players, in_play, seed)
        with_moves = save is not None or bool(on_game or behaviour or rival or forfeit)
        pairing = Pairing(fixture, entrants, forfeit, move_seconds, with_moves)
        card, kept, played = Scorecard(pairing, deals, bool(behaviour), save is not None), None, []

        def count(game: PlayedGame | Wins, reused: bool = False) -> None:
            card.add(game, reused)
            if isinstance(game, PlayedGame):
                if rival:
                    played.append(game)
                if on_game:
                    on_game(game)
            if progress:
                progress(card.ended, len(card.done))

        stack.enter_context(_explaining_a_stop(card))
        stack.enter_context(one_thread_each())
        # An agent that could not be loaded plays nothing, so once mended it finds nothing kept.
        if save is not None and not any(each.failure for each in entrants):
            kept = stack.enter_context(kept_match(save, pairing))
            pairing.folder = kept.folder.absolute()
            for game in kept.games(len(card.done)):
                check_terms(game, pairing)
                count(game, reused=True)
        with contextlib.closing(executor.play(pairing, card.done, workers)) as pieces:
            for game in itertools.chain.from_iterable(pieces):
                count(kept.keep(game) if kept else game)
        card.mark_idle_sides(trial=True)
        for entrant in entrants:
            entrant.rest(keep=players - 1)
    result = card.result()
    assert result
    if not rival:
        return result
    if result.conduct[0].idle:
        played = [dataclasses.replace(game, won=False) for game in played]
    try:
        graded = grade_games(played, rival, seed, workers, grading_progress)
    except KeyboardInterrupt as interrupt:
        _leave_with(interrupt, result)
        raise
    except AgentError as error:
        raise AgentError(f"grading stopped, since {error}. As counted, {result.summary}") from error
    return dataclasses.replace(result, graded=graded)


def checked_match(
    players: int, games: int, rules: RulesLike, seed: int, workers: int | None
) -> tuple[int, int, Rules, int]:
    """The players, the number of deals, the rules and the seed."""
    players = whole_number(players, "players", 2, MAX_PLAYERS)
    deals = -(-whole_number(games, "games", 1, MAX_MATCH_GAMES) // players)
    if workers is not None:
        whole_number(workers, "workers", 1, 1024)
    in_play = load_rules(rules)
    in_play.check_table(players)
    return players, deals, in_play, whole_number(seed, "the seed")


@contextlib.contextmanager
def _explaining_a_stop(card: Scorecard) -> Iterator[None]:
    try:
        yield
    except AgentError as error:
        crashed = isinstance(error, Fault) and error.kind == "crash"
        flags = "--forfeit and --move-seconds" if crashed else "--forfeit (forfeit=True)"
        error.args = (f"{error}. With {flags}, that would lose only one game",)
        raise
    except KeyboardInterrupt as interrupt:
        vars(interrupt)["ended"] = card.ended
        card.mark_idle_sides(trial=False)
        _leave_with(interrupt, card.result())
        raise


def _leave_with(interrupt: KeyboardInterrupt, result: MatchResult | None) -> None:
    vars(interrupt)["result"] = result
    if result:
        interrupt.add_note(f"Stopped after {counted(result.games, 'game')}:\n{result}")
