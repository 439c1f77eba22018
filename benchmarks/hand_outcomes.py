"""How hands end between copies of one policy: the figures behind `env/core/win_chance.py`."""

import argparse

import numpy as np

from thirtyone.agents import load_agent
from thirtyone.agents.base import BatchAgent
from thirtyone.env.core.state import MADE_31, MAX_PLAYERS, NARROW
from thirtyone.env.stepping.arena import Arena, tables_of


def outcomes(agent: BatchAgent, players: int, hands: int) -> np.ndarray:
    """[place after the dealer]: makes 31, pays one life, pays two."""
    arena = Arena(hands, tables_of(players, "county"), "compact", "lives", "raise", episode="hand")
    arena.seed(players)
    arena.begin(rows := arena.rows)
    generator = np.random.default_rng(players)
    while len(rows):
        keys = generator.integers(2**62, size=len(rows))
        arena.play(rows, agent.act_rows(arena.states, rows, keys))
        rows = rows[~arena.done[rows]]
    table = arena.states["table"]
    seats = (table["dealt_by"][:, None] + 1 + np.arange(players)) % players
    lost = np.take_along_axis(table["lost"], seats, axis=1)
    by_31 = (table["ending"] == MADE_31)[:, None]
    kinds = by_31 & (lost == 0), ~by_31 & (lost == 1), lost == 2
    return np.stack([kind.mean(axis=0) for kind in kinds], axis=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policy")
    parser.add_argument("--hands", type=int, default=100_000)
    arguments = parser.parse_args()
    network = load_agent(arguments.policy)
    for size in range(2, MAX_PLAYERS + 1):
        found = outcomes(network, size, arguments.hands)
        print(size, "players:", (found if size <= NARROW else found.mean(axis=0)).round(4).tolist())
