"""A tournament: each agent meets each other, and the field is ranked."""

import contextlib
import dataclasses
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rich.cells import cell_len

from thirtyone.text import percent_range

from ...agents.loading import AgentLike
from ...env.core.chance import key_from
from ...env.rules import RulesLike
from ...env.support.checks import whole_number
from ...env.support.files import PathLike
from .conduct import Conduct, conduct_report
from .games import Forfeit
from .match import Progress, checked_match, evaluate
from .names import fitted, named
from .playing.entrants import entered
from .ratings import Rating, conduct_of, mirrored, rate
from .results import MatchResult
from .saving.folder import claimed, subfolder
from .tables import WIDTH, Reported, Section, Table, as_text

MAX_ENTRANTS = 64
_MOST_IDLE_PROCESSES = 16  # In a larger field, each match starts its agents' processes again.
_NAME_WIDTH = 30  # The ranking then fits in `WIDTH`.


@dataclasses.dataclass(frozen=True)
class Tournament(Reported):
    ratings: tuple[Rating, ...]
    """Best first."""
    results: tuple[MatchResult, ...]
    """One for each agent against each other, both ways round."""

    def result(self, agent: str, opponent: str) -> MatchResult:
        return next(r for r in self.results if (r.agent, r.opponent) == (agent, opponent))

    def conduct(self, agent: str) -> Conduct:
        """Over all of its matches."""
        twice = self.results[0].players == 2
        return conduct_of(agent, self.results[: len(self.results) // 2 if twice else None])

    def to_dict(self) -> dict[str, Any]:
        return {
            "ratings": [dataclasses.asdict(rating) for rating in self.ratings],
            "results": [result.to_dict() for result in self.results],
        }

    def report(self) -> list[Section]:
        return _report(self)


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
    on_forfeit: Callable[[Forfeit], None] | None = None,
) -> Tournament:
    """Play `games` games between each pair. The order of `agents` changes nothing.

    A dict gives their names. `on_match` gets each result as it is finished, and `progress` counts
    in matches. The other options are `evaluate`'s; under `save`, each match has its own folder.
    """
    field = named(agents)
    whole_number(len(field), "the number of agents", 2, MAX_ENTRANTS)
    players, _, rules, seed = checked_match(players, games, rules, seed, workers)
    names, played = sorted(field), []
    # With two players, one match tells both sides of the story.
    pairs = list((itertools.combinations if players == 2 else itertools.permutations)(names, 2))
    options: dict[str, Any] = {"workers": workers, "on_forfeit": on_forfeit}
    options |= {"forfeit": forfeit, "move_seconds": move_seconds}
    idle = int(len(names) <= _MOST_IDLE_PROCESSES)
    with contextlib.ExitStack() as stack:
        entrants, folder = {}, None
        for name in names:
            entrants[name] = stack.enter_context(entered(field[name], forfeit, move_seconds, name))
            entrants[name].rest(idle)
        if save is not None:
            folder = stack.enter_context(claimed(save, {"entrants": names}, players, rules, seed))
        for number, pair in enumerate(pairs):

            def report(done: float, total: float, number: int = number) -> None:
                if progress:
                    progress(number + done / total, len(pairs))

            # Each match has its own deals, so that the matches are independent.
            match = players, games, rules, key_from(seed, f"tournament match {number}")
            agent, opponent = (entrants[name] for name in pair)
            options["save"] = folder and subfolder(folder, *pair)
            played.append(evaluate(agent, opponent, *match, progress=report, **options))
            agent.rest(idle)
            opponent.rest(idle)
            on_match(played[-1])
    others = [mirrored(result) for result in played if players == 2]
    return Tournament(rate(played, seed), tuple(played + others))


def _report(event: Tournament) -> list[Section]:
    places = len(str(len(event.ratings)))
    names = fitted([each.agent for each in event.ratings], _NAME_WIDTH)
    rows = [
        [
            f"{place:>{places}} {names[place - 1]}",
            *(f"{round(each.rating):+}", " to ".join(f"{round(end):+}" for end in each.ci95)),
            *(f"{each.win_rate:.1%}", percent_range(each.win_ci95), f"{each.faults:,}"),
        ]
        for place, each in enumerate(event.ratings, 1)
    ]
    ranking = Table(["Agent", "Elo", "95% interval", "Wins", "95% interval", "Faults"], rows)
    total, each_match = event.ratings[0].games, event.results[0].games
    sections = [ranking, f"Wins are of {total:,} games, {each_match:,} against each rival."]
    cross = _cross_table(event, [row[0] for row in rows])
    if len(rows) > 2 and cell_len(as_text(cross).partition("\n")[0]) <= WIDTH:
        sections += ["", cross, "Wins in percent, with 95% margins."]
    conduct = [(each.agent, event.conduct(each.agent)) for each in event.ratings]
    return [*sections, *conduct_report(conduct)]


def _cross_table(event: Tournament, titles: list[str]) -> Table:
    names = [each.agent for each in event.ratings]
    cells = {
        (each.agent, each.opponent): f"{100 * each.win_rate:.1f}±{50 * (high - low):.1f}"
        for each in event.results
        for low, high in [each.ci95]
    }
    rows = [
        [title, *(cells.get((agent, opponent), "") for opponent in names)]
        for title, agent in zip(titles, names, strict=True)
    ]
    return Table(["Agent", *(f"v {place}" for place in range(1, len(names) + 1))], rows)
