"""Playing each deal once from every seat, in batches where the agents allow it."""

import dataclasses

import numpy as np

from ..agents import Agent, checked_action
from ..agents.base import BatchAgent, agent_key, for_game
from ..env import Game, Rules
from ..env.core.chance import key_from
from ..env.core.engine import deal, deal_on, shuffle, start, step
from ..env.core.state import NOBODY, STATE, States
from ..env.support.jit import compiled, int64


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
        assert isinstance(self.agent, BatchAgent) and isinstance(self.opponent, BatchAgent)
        seats = range(self.players)
        deal_keys = np.array([key_from(self.deal_seed(each), "deal") for each in deals], np.int64)
        seat_keys = [[agent_key(self.seat_seed(each, seat)) for seat in seats] for each in deals]
        keys = np.repeat(np.array(seat_keys, np.int64), self.players, axis=0)
        states = np.zeros(len(keys), dtype=STATE)
        _start(states, deal_keys, self.players, self.rules.lives, self.rules.triple)
        rows, moving_keys = np.empty((2, len(states)), dtype=np.int64)
        playing = True
        while playing:
            playing = False
            for side, player in enumerate((self.agent, self.opponent)):
                if waiting := _to_move(states, side == 0, keys, rows, moving_keys):
                    playing = True
                    chosen = player.act_rows(states, rows[:waiting], moving_keys[:waiting])
                    _step(states, rows, chosen)
        return states["table"]["winner"].reshape(-1, self.players)


@compiled
def _start(states: States, keys: np.ndarray, players: int, lives: int, triple: int) -> None:
    for row in range(len(states)):
        state = states[row]
        for seat in range(players):
            state.table.lives[seat] = lives
        start(state, players, triple, int64(NOBODY), keys[row // players])
        shuffle(state)
        deal(state)
        deal_on(state)


@compiled
def _to_move(
    states: States, agent: bool, keys: np.ndarray, rows: np.ndarray, moving_keys: np.ndarray
) -> int:
    """List the games in which one side is to move. Row r seats the agent at r % players."""
    found = 0
    for row in range(len(states)):
        table = states[row].table
        own_seat = row % table.players
        if table.winner != NOBODY or table.lives[own_seat] == 0:
            continue  # Once the agent is out, it does not matter who wins.
        if (table.to_move == own_seat) == agent:
            keys[row, table.to_move] += 1
            rows[found], moving_keys[found] = row, keys[row, table.to_move]
            found += 1
    return found


@compiled
def _step(states: States, rows: np.ndarray, actions: np.ndarray) -> None:
    for index in range(len(actions)):
        step(states[rows[index]], actions[index])
        deal_on(states[rows[index]])
