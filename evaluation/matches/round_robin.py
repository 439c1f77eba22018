"""A tournament: each agent meets each other, and the field is ranked."""

import contextlib
import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from rich.cells import cell_len

from thirtyone.tables import WIDTH, Reported, Section, Table, as_text
from thirtyone.text import counted, percent_range, printable

from ...agents.loading import AgentLike
from ...env.core.chance import key_from
from ...env.rules import RulesLike
from ...env.support.checks import items, whole_number
from ...env.support.cores import one_thread_each
from ...env.support.files import PathLike
from ..games import PlayedGame
from .conduct import Conduct, conduct_report
from .match import Progress, checked_match, evaluate
from .names import named
from .playing.entrants import entered
from .playing.executor import MOST_PROCESSES
from .ratings import Rating, conduct_of, mirrored, rate
from .results import MatchResult, reuse_note
from .saving.folder import Folder, claimed, subfolder
from .saving.kept import AnotherAgent

Pair = tuple[str, str]
MAX_ENTRANTS = 64


@dataclasses.dataclass(frozen=True)
class Tournament(Reported):
    ratings: tuple[Rating, ...]
    """Best first."""
    results: tuple[MatchResult, ...]
    """One for each agent against each other, both ways round."""
    replaced: int = dataclasses.field(default=0, compare=False)
    """The kept matches that no longer count, and were moved to `replaced/`."""

    @property
    def matches(self) -> tuple[MatchResult, ...]:
        """Each once, as it was played."""
        return self.results[: len(self.results) // 2 if self.results[0].players == 2 else None]

    @property
    def reused(self) -> int:
        return sum(each.reused for each in self.matches)

    def result(self, agent: str, opponent: str) -> MatchResult:
        return next(r for r in self.results if (r.agent, r.opponent) == (agent, opponent))

    def conduct(self, agent: str) -> Conduct:
        """Over all of its matches."""
        return conduct_of(agent, self.matches)

    def to_dict(self) -> dict[str, Any]:
        ratings = [
            vars(each) | {"ci95": tuple(None if math.isinf(end) else end for end in each.ci95)}
            for each in self.ratings
        ]
        results = [result.to_dict() for result in self.results]
        return {"ratings": ratings, "results": results, "reused": self.reused}

    def report(self) -> list[Section]:
        places = len(str(len(self.ratings)))
        rows = [
            [
                f"{place:>{places}} {each.agent}",
                *(f"{round(each.rating):+}", _elo_range(*each.ci95)),
                *(f"{each.win_rate:.1%}", percent_range(each.win_ci95), f"{each.faults:,}"),
            ]
            for place, each in enumerate(self.ratings, 1)
        ]
        ranking = Table(["Agent", "Elo", "95% interval", "Wins", "95% interval", "Faults"], rows)
        total, each_match = self.ratings[0].games, self.results[0].games
        sections = [ranking, f"Wins are of {total:,} games, {each_match:,} against each rival."]
        sections += reuse_note(self.matches)
        if self.replaced:
            moved = counted(self.replaced, "kept match", "kept matches")
            sections += [f"{moved} moved to replaced/."]
        cross = _cross_table(self, [row[0] for row in rows])
        if len(rows) > 2 and cell_len(as_text(cross).partition("\n")[0]) <= WIDTH:
            sections += ["", cross, "Wins in percent, with 95% intervals."]
        conduct = [(each.agent, self.conduct(each.agent)) for each in self.ratings]
        return [*sections, *conduct_report(conduct)]


def tournament(
    agents: Sequence[AgentLike] | Mapping[str, AgentLike],
    games: int = 2000,
    players: int = 2,
    rules: RulesLike = "county",
    seed: int = 0,
    *,
    workers: int | None = None,
    progress: Progress | None = None,
    on_match: Callable[[MatchResult], None] = lambda result: None,
    forfeit: bool = False,
    move_seconds: float | None = None,
    save: PathLike | None = None,
    on_game: Callable[[PlayedGame], None] | None = None,
) -> Tournament:
    """Play `games` games between each pair. The order of `agents` changes nothing.

    A dict gives their names. `on_match` gets each result as it is finished, and `progress` counts
    in matches. The other options are `evaluate`'s; under `save`, each match has its own folder.
    """
    field = named(agents)
    whole_number(len(field), "the number of agents", 2, MAX_ENTRANTS)
    players, _, rules, seed = checked_match(players, games, rules, seed, workers)
    names, played, replaced = sorted(field), {}, 0
    # A large field plays in blocks, so that few entrants need their processes at once.
    pairs, awake = _pairs(names, players), max(2, MOST_PROCESSES // (players * (players - 1)))
    options: dict[str, Any] = {"workers": workers, "on_game": on_game}
    options |= {"forfeit": forfeit, "move_seconds": move_seconds}
    if progress:
        options["progress"] = lambda done, total: progress(len(played) + done / total, len(pairs))
    with contextlib.ExitStack() as stack:
        loading = entered([*map(field.get, names)], players, forfeit, move_seconds, names, awake)
        entrants, folder = dict(zip(names, stack.enter_context(loading), strict=True)), None
        stack.enter_context(one_thread_each())
        if save is not None:
            folder = stack.enter_context(claimed(save, {"entrants": names}, players, rules, seed))
        seeds = _seeds(pairs, players, seed, folder)
        if folder:
            sound = (pair for pair in pairs if not any(entrants[name].failure for name in pair))
            for match in set(folder.matches()) - {subfolder(folder.path, *pair) for pair in sound}:
                replaced += 1
                folder.retire(match)
        for pair, needed in _in_blocks(names, players, awake - 1):
            for name in set(names) - needed if len(names) > awake else ():
                entrants[name].rest()
            options["save"] = folder and subfolder(folder.path, *pair)
            match = *(entrants[name] for name in pair), players, games, rules, seeds[pair]
            play = functools.partial(evaluate, *match, **options)
            try:
                played[pair] = play()
            except AnotherAgent:
                assert folder
                replaced += 1
                folder.retire(subfolder(folder.path, *pair))
                played[pair] = play()
            on_match(played[pair])
        results = [played[pair] for pair in pairs]
        others = [mirrored(result) for result in results if players == 2]
        return Tournament(rate(results, seed), tuple(results + others), replaced)


def _pairs(names: Sequence[str], players: int) -> list[Pair]:
    """With two players, one match tells both sides of the story."""
    return list((itertools.combinations if players == 2 else itertools.permutations)(names, 2))


def _in_blocks(names: list[str], players: int, size: int) -> Iterator[tuple[Pair, set[str]]]:
    """Each pair, and who is awake for it: a block of entrants, and one who meets them all."""
    for start in range(0, len(names), size):
        block = names[start : start + size]
        for place, visitor in enumerate(names[start:]):
            for host in block[:place]:
                yield from ((pair, {*block, visitor}) for pair in _pairs([host, visitor], players))


def _seeds(pairs: list[Pair], players: int, seed: int, folder: Folder | None) -> dict[Pair, int]:
    """Each match has its own deals, so that the matches are independent of each other.

    Version 1 of the folder numbered its matches instead, and the field that it had keeps those.
    """
    numbered = []
    if folder:
        key = "entrants" if folder.kept.get("version") == 1 else "numbered"
        numbered = list(map(str, items(folder.kept.get(key, []), "the folder's entrants")))
        folder.record(numbered=numbered)
    numbers = {pair: number for number, pair in enumerate(_pairs(numbered, players))}
    labels = {
        pair: numbers.get((printable(pair[0]), printable(pair[1])), ascii(pair)) for pair in pairs
    }
    return {pair: key_from(seed, f"tournament match {label}") for pair, label in labels.items()}


def _elo_range(low: float, high: float) -> str:
    if math.isinf(low):
        return "unbounded" if math.isinf(high) else f"below {high:+z.0f}"
    return f"above {low:+z.0f}" if math.isinf(high) else f"{low:+z.0f} to {high:+z.0f}"


def _cross_table(event: Tournament, titles: list[str]) -> Table:
    names = [each.agent for each in event.ratings]
    cells = {
        (each.agent, each.opponent): f"{100 * each.win_rate:.1f} ({low}-{high})"
        for each in event.results
        for low, high in [(math.floor(100 * each.ci95[0]), math.ceil(100 * each.ci95[1]))]
    }
    rows = [
        [title, *(cells.get((agent, opponent), "") for opponent in names)]
        for title, agent in zip(titles, names, strict=True)
    ]
    return Table(["Agent", *(f"v {place}" for place in range(1, len(names) + 1))], rows)
