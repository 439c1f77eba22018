"""Playing each deal once from every seat, in batches where the agents allow it."""

import dataclasses
from collections import Counter

import numpy as np

from ...agents import Agent, checked_action
from ...agents.adapters.models import ChoosingAgent, ModelAgent
from ...agents.base import BatchAgent, agent_key, for_game
from ...agents.driver import Driver, count_up
from ...env import Game, Rules
from ...env.core.chance import key_from
from ...env.core.state import NOBODY
from ...env.stepping.arena import Arena
from .behaviour import Tally, tally_game


@dataclasses.dataclass(frozen=True)
class Pairing:
    """One agent against `players` - 1 copies of another."""

    agent: Agent
    opponent: Agent
    names: tuple[str, str]
    players: int
    rules: Rules
    seed: int
    behaviour: bool = False

    @property
    def batched(self) -> bool:
        return isinstance(self.agent, BatchAgent) and isinstance(self.opponent, BatchAgent)

    def deal_seed(self, deal: int) -> int:
        return key_from(self.seed, f"match deal {deal}")

    def seat_seed(self, deal: int, seat: int) -> int:
        return key_from(self.seed, f"match player {deal} {seat}")

    def play(self, deals: range) -> tuple[np.ndarray, Tally]:
        """[deal, the agent's seat]: whether it won. And how each side played, if wanted."""
        sides, tally = (self.agent, self.opponent), Counter()
        # A model gains from a batch even if the other side must be asked about each view.
        at_once = self.batched or any(isinstance(s, ModelAgent | ChoosingAgent) for s in sides)
        winners = self.winners_in_batch if at_once else self.winners_one_by_one
        return winners(deals, tally if self.behaviour else None) == np.arange(self.players), tally

    def winners_one_by_one(self, deals: range, tally: Tally | None = None) -> np.ndarray:
        """[deal, the agent's seat]: the seat that won, or NOBODY once the agent is out."""
        seats = range(self.players)
        return np.array([[self._winner(each, seat, tally) for seat in seats] for each in deals])

    def _winner(self, deal: int, agent_seat: int, tally: Tally | None) -> int:
        game = Game(self.players, self.rules, self.deal_seed(deal))
        sides = [
            self.agent if seat == agent_seat else self.opponent for seat in range(self.players)
        ]
        seated = [
            for_game(side, self.seat_seed(deal, seat), alone=sum(side is s for s in sides) == 1)
            for seat, side in enumerate(sides)
        ]
        while not game.over and game.lives[agent_seat]:
            seat = game.to_move
            game.step(checked_action(seated[seat], game.view(seat), self.names[seat != agent_seat]))
        if tally is not None:
            tally_game(tally, game.results, game.view(agent_seat).histories, agent_seat)
        return NOBODY if game.winner is None else game.winner

    def winners_in_batch(self, deals: range, tally: Tally | None = None) -> np.ndarray:
        """The same games as `winners_one_by_one`, all at once."""
        seats = range(self.players)
        deal_keys = np.array([key_from(self.deal_seed(each), "deal") for each in deals], np.int64)
        seat_keys = [[agent_key(self.seat_seed(each, seat)) for seat in seats] for each in deals]
        keys = np.repeat(np.array(seat_keys, np.int64), self.players, axis=0)
        arena = Arena(len(keys), [(self.players, self.rules)], "compact", "win", "raise")
        driver = Driver(arena)
        agent, opponent = map(driver.add, (self.agent, self.opponent), self.names)
        driver.followed[:] = arena.rows % self.players
        driver.seating[:] = opponent
        driver.seating[arena.rows, driver.followed] = agent
        if tally is not None:
            arena.keep_finished_hands()
        arena.begin(arena.rows, deal_keys.repeat(self.players))
        driver.play_on(lambda rows: count_up(keys, arena, rows))
        if tally is not None:
            for row, (results, histories) in arena.finished.items():
                tally_game(tally, results, histories, row % self.players)
        return arena.states["table"]["winner"].reshape(-1, self.players)
