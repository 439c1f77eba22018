"""One game among agents, with all that a watcher would like to know about each move."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..agents import AgentError, load_agent
from ..agents.base import blaming, seatable
from ..agents.hosting.players import Player
from ..agents.policy import LogitAgent
from ..env import Rules
from ..env.core.chance import key_from
from ..env.record import Record
from ..evaluation.games import Forfeit, Notes, seats_for
from ..evaluation.matches.names import entrant_names

Probabilities = Mapping[int, Mapping[int, float]]
"""By a move's index in `Record.moves`, and then by action."""


class Watched(NamedTuple):
    record: Record
    notes: Notes
    probabilities: Probabilities


def play_watched(agents: Sequence[str], rules: Rules, seed: int | None) -> Watched:
    """A fault ends the game as a forfeit, so that what led up to it can still be watched."""
    names = entrant_names(agents)
    record = Record.new(rules, seats_for(names), seed)
    loaded = (seatable(load_agent(agent), len(agents), agent) for agent in agents)
    sides = [
        Player(agent, names[seat], key_from(record.seed, f"agent-{seat}"))
        for seat, agent in enumerate(loaded)
    ]
    game, moves, asked, probabilities, forfeit = record.start(), [], {}, {}, None
    while not (game.over or forfeit):
        view, side, number = game.view(game.to_move), sides[game.to_move], len(moves)
        try:
            if isinstance(agent := side.agent, LogitAgent):
                with blaming(side.name, view):
                    probabilities[number] = agent.preferences(view)
            moves.append(side.move(view))
            game.step(moves[-1])
        except AgentError as error:
            forfeit = Forfeit.of(error, view.seat, number)
        if side.asked:
            asked[number] = side.asked
    return Watched(record.extended(moves, game), Notes(forfeit, asked), probabilities)
