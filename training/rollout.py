"""Playing a batch of single hands, and keeping what the learner saw and did."""

from collections.abc import Callable

import numpy as np
import torch

from ..agents.policy import choose
from ..env import DRAW, batch_loops
from ..env.arena import Arena
from ..env.state import NOBODY
from ..env.win_chance import chance_table
from . import referee, targets
from .config import Config
from .network import ENCODING, Network
from .opponents import Opponents

_USUAL_STAKE = 0.3


class Rollout:
    """Its arrays are [step, game], and are filled anew by each `collect`."""

    def __init__(self, config: Config, opponents: Opponents) -> None:
        self.config, self.opponents = config, opponents
        self.arena = Arena(
            config.num_games,
            config.players,
            config.rules,
            ENCODING.name,
            reward="win_chance",
            illegal="forfeit",
            episode="hand",
            random_lives=True,
        )
        shape = config.rollout_steps, config.num_games
        self.observations = np.empty((*shape, ENCODING.layout.size), dtype=np.float32)
        self.masks = np.empty((*shape, ENCODING.num_actions), dtype=np.int8)
        self.logits = np.empty(self.masks.shape, dtype=np.float32)
        self.secrets = np.empty((*shape, referee.SECRETS), dtype=np.float32)
        self.surprises = np.empty((*shape, referee.CARD_FACTS), dtype=np.float32)
        self.seats, self.actions, self.rivals = np.empty((3, *shape), dtype=np.int64)
        self.values, self.advantages, self.luck = np.empty((3, *shape), dtype=np.float32)
        self.stakes = np.full(shape, _USUAL_STAKE, dtype=np.float32)
        self.rewards = np.empty((*shape, max(config.players)), dtype=np.float32)
        self.done = np.empty(shape, dtype=np.bool_)
        self.steps = 0

    @torch.inference_mode()
    def collect(
        self, network: Network, steps: int, rng: np.random.Generator, stop: Callable[[], bool]
    ) -> None:
        """Play `steps` decisions in every game, from new deals, so that no game need be saved."""
        arena, device = self.arena, network.layers[0].weight.device
        states, rows = arena.states, arena.rows
        self.steps, self._rng = steps, rng
        self._seated = self.opponents.draw(len(rows), rng)
        arena.seed(int(rng.integers(2**62)))
        arena.done[:] = True
        self._advance(0)
        self.done[:] = False
        for step in range(steps):
            if stop():
                return
            ENCODING.write(states, rows, NOBODY, self.observations[step], self.masks[step])
            batch_loops.movers(states, rows, self.seats[step])
            targets.rivals(states, self.rivals[step])
            referee.observe(states, self.secrets[step], self.surprises[step])
            if self.config.even_stakes:
                targets.stakes(states, chance_table(), self.stakes[step])
            inputs = self.observations[step], self.secrets[step]
            outputs = network(*(torch.from_numpy(each).to(device) for each in inputs))
            self.logits[step], _, self.values[step], worths = (o.cpu().numpy() for o in outputs)
            choose(self.logits[step], self.masks[step], 1.0, self._keys(rows), self.actions[step])
            self.surprises[step, self.actions[step] != DRAW] = 0
            np.einsum("ij,ij->i", worths, self.surprises[step], out=self.luck[step])
            chosen = self.actions[step].copy()
            ENCODING.translate(states, rows, chosen)
            arena.play(rows, chosen)
            self._advance(step)
        played = self.seats[:steps], self.values, self.rewards, self.stakes, self.done
        targets.advantages(*played, self.luck, self.rivals, self.config.gae_lambda, self.advantages)

    def _keys(self, rows: np.ndarray) -> np.ndarray:
        return self._rng.integers(2**62, size=len(rows))

    def _advance(self, step: int) -> None:
        """Note the hands that ended, deal again, and play on until the learner is to move."""
        arena, moved = self.arena, True
        while moved:
            ended = np.flatnonzero(arena.done)
            # A new hand can end before the learner has moved in it; that one does not count.
            counted = ended[~self.done[step, ended]]
            self.rewards[step, counted], self.done[step, counted] = arena.rewards[counted], True
            arena.rewards[ended], arena.done[ended] = 0, False
            arena.begin(ended)
            moved = False
            for agent, games in self._seated:
                movers = np.empty_like(games)
                batch_loops.movers(arena.states, games, movers)
                if len(rows := games[movers != 0]):
                    arena.play(rows, agent.act_rows(arena.states, rows, self._keys(rows)))
                    moved = True
