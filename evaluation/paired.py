"""Playing each deal once from every seat, in batches where the agents allow it."""

import dataclasses

import numpy as np

from ..agents import Agent, checked_action
from ..agents.base import BatchAgent, agent_key, for_game
from ..agents.driver import Driver
from ..env import Game, Rules
from ..env.core.chance import key_from
from ..env.core.state import NOBODY
from ..env.stepping.arena import Arena


@dataclasses.dataclass(frozen=True)
class Pairing:
    """One agent against `players` - 1 copies of another."""

    agent: Agent
    opponent: Agent
    names: tuple[str, str]
    players: int
    rules: Rules
    seed: int

    @property
    def batched(self) -> bool:
        return isinstance(self.agent, BatchAgent) and isinstance(self.opponent, BatchAgent)

    def deal_seed(self, deal: int) -> int:
        return key_from(self.seed, f"match deal {deal}")

    def seat_seed(self, deal: int, seat: int) -> int:
        return key_from(self.seed, f"match player {deal} {seat}")

    def wins(self, deals: range) -> np.ndarray:
        """For each deal, from how many of the seats the agent won it."""
        winners = self.winners_in_batch(deals) if self.batched else self.winners_one_by_one(deals)
        return (winners == np.arange(self.players)).sum(axis=1, dtype=np.int8)

    def winners_one_by_one(self, deals: range) -> np.ndarray:
        """[deal, the agent's seat]: the seat that won, or NOBODY once the agent is out."""
        return np.array(
            [[self._winner(each, seat) for seat in range(self.players)] for each in deals]
        )

    def _winner(self, deal: int, agent_seat: int) -> int:
        game = Game(self.players, self.rules, self.deal_seed(deal))
        seated = [
            for_game(
                self.agent if seat == agent_seat else self.opponent, self.seat_seed(deal, seat)
            )
            for seat in range(self.players)
        ]
        while not game.over and game.lives[agent_seat]:
            seat = game.to_move
            game.step(checked_action(seated[seat], game.view(seat), self.names[seat != agent_seat]))
        return NOBODY if game.winner is None else game.winner

    def winners_in_batch(self, deals: range) -> np.ndarray:
        """The same games as `winners_one_by_one`, all at once."""
        seats = range(self.players)
        deal_keys = np.array([key_from(self.deal_seed(each), "deal") for each in deals], np.int64)
        seat_keys = [[agent_key(self.seat_seed(each, seat)) for seat in seats] for each in deals]
        keys = np.repeat(np.array(seat_keys, np.int64), self.players, axis=0)
        arena = Arena(len(keys), self.players, self.rules, "compact", "win", "raise")
        arena.begin(arena.rows, deal_keys.repeat(self.players))
        driver = Driver(arena)
        agent, opponent = map(driver.add, (self.agent, self.opponent), self.names)
        driver.followed[:] = arena.rows % self.players
        driver.seating[:] = opponent
        driver.seating[arena.rows, driver.followed] = agent

        def next_keys(rows: np.ndarray) -> np.ndarray:
            """Each seat counts up from its own key, as an agent does in a single game."""
            movers = rows * self.players + arena.movers(rows)
            keys.flat[movers] = counted = keys.take(movers) + 1
            return counted

        driver.play_on(next_keys)
        return arena.states["table"]["winner"].reshape(-1, self.players)
