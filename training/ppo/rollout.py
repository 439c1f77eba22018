"""Playing a batch of games, and keeping what the learner saw and did."""

import functools
import itertools
from collections.abc import Callable

import numpy as np
import torch

from ...agents.driver import CALLER, Driver
from ...agents.policy import choose, probabilities
from ...env.core.state import NOBODY
from ...env.core.win_chance import chance_table
from ...env.stepping.arena import Arena
from ...env.stepping.threads import ThreadPool
from ...env.support.cores import usable_cores
from ..config import Config
from ..cuda_graph import CudaGraph
from . import privileged, returns
from .network import ActorCritic, CompiledNetwork, Network
from .opponents import Opponents

_USUAL_STAKE = 0.3


class Rollout:
    """Its arrays are [step, game], and are filled anew by each `collect`."""

    def __init__(self, config: Config, network: ActorCritic, opponents: Opponents) -> None:
        self.config, self.opponents, self.encoding = config, opponents, network.encoding
        compact, seats = network.compact, self.encoding.layout.seats
        self._slots = compact
        games, device = config.num_games, next(network.parameters()).device
        remembering = self.encoding.remembers or opponents.can_remember
        episode = config.episode or ("game" if remembering else "hand")
        # Single hands start from random lives, to stand for every part of a game.
        self.arena = Arena(
            games, config.tables, compact.name, "win_chance", "forfeit", episode, episode == "hand"
        )
        self._network, self._graph = network, CudaGraph(network, device, network.built_in)
        self._compiles = device.type == "cpu" and network.built_in and bool(network.critic)
        # More would wait for Python. Other agents' moves might depend on how games are shared.
        shares = self._compiles and opponents.built_in
        self._pool = ThreadPool(games, config.threads or (min(usable_cores(), 2) if shares else 1))

        def floats(*shape: int) -> np.ndarray:
            pinned = device.type == "cuda"  # The GPU reads such memory several times faster.
            return torch.zeros(shape, dtype=torch.float32, pin_memory=pinned).numpy()

        shape = config.rollout_steps, games
        self.observations = self.compact = floats(*shape, compact.layout.size)
        self.privileged = floats(*shape, privileged.layout_for(seats).size)
        self.inputs = [self.observations, self.privileged]
        """The network's arguments."""
        if self.encoding is not compact:
            self.observations = np.zeros((*shape, self.encoding.layout.size), self.encoding.dtype)
            self.meanings = np.zeros((*shape, compact.num_actions), dtype=np.int64)
            self._full_masks = self.encoding.buffers(games)[1]
            self.inputs = [self.observations, self.privileged, self.compact, self.meanings]
        self.controls = floats(*shape, privileged.CONTROLS)
        self.masks = np.empty((*shape, compact.num_actions), dtype=np.int8)
        self.logits, self.advantages = floats(2, *self.masks.shape)
        self.actions = np.empty(shape, dtype=np.int64)
        self.seats = np.empty((*shape, seats), dtype=np.int8)
        self.values, self.control_terms, self.returns = floats(3, *self.seats.shape)
        self.stakes = np.full(self.seats.shape, _USUAL_STAKE, dtype=np.float32)
        self.rewards = np.empty((*shape, self.arena.rewards.shape[1]), dtype=np.float32)
        self.done = np.empty(shape, dtype=np.bool_)
        self._coefficients = floats(games, seats, privileged.CONTROLS)
        self.steps = 0

    @torch.no_grad()  # Inference mode would spoil later CUDA graphs.
    def collect(self, steps: int, rng: np.random.Generator, stop: Callable[[], bool]) -> None:
        """Play `steps` decisions in every game, from new deals, so that no game need be saved."""
        arena, games = self.arena, self.config.num_games
        self.steps, self._driver = steps, Driver(arena)
        for agent, theirs in self.opponents.draw(games, rng):
            self._driver.seating[theirs, 1:] = self._driver.add(agent)
            self._driver.followed[theirs] = 0
        self._alone = self._driver.seating[:, 1] != CALLER
        self._keys = rng.integers(2**62, size=(steps + 1, games))
        arena.seed(int(rng.integers(2**62)))
        arena.done[:] = arena.hand_done[:] = True
        self._pool.share_out(self._open)
        if self._compiles and isinstance(self._network, Network):
            self._pool.share_out(functools.partial(self._run, CompiledNetwork(self._network), stop))
        else:
            self._run_in_torch(stop)
        if stop():
            return
        ahead = np.full(self.seats.shape[1:], np.nan, dtype=np.float32)
        critic = self.seats[:steps], self.values, self.control_terms
        outcomes = self.rewards, self.stakes, self.done
        returns.lambda_returns(*critic, *outcomes, self.config.gae_lambda, ahead, self.returns)

    def _open(self, part: slice) -> None:
        self._advance(0, part, self._keys[-1])
        self.done[:, part] = False
        self._observe(0, part)

    def _observe(self, step: int, part: slice) -> None:
        states, rows, at = self.arena.states, self.arena.rows[part], (step, part)
        self._slots.write(states, rows, NOBODY, self.compact[at], self.masks[at])
        if self.encoding is not self._slots:
            self.encoding.write(states, rows, NOBODY, self.observations[at], self._full_masks[part])
            self.meanings[at] = self._slots.meanings(states, rows)
        returns.seating(states[part], self._alone[part], self.seats[at])
        privileged.observe(states[part], self.privileged[at], self.controls[at])
        if self.config.even_stakes:
            chances = chance_table(self.rewards.shape[-1])
            returns.stakes(states[part], self.seats[at], chances, self.stakes[at])

    def _run(self, network: CompiledNetwork, stop: Callable[[], bool], part: slice) -> None:
        for step in itertools.takewhile(lambda _: not stop(), range(self.steps)):
            at = step, part
            found = network(*(each[at] for each in self.inputs))
            self.logits[at], self.values[at], self._coefficients[part] = found
            self._play(step, part)

    def _run_in_torch(self, stop: Callable[[], bool]) -> None:
        for step in itertools.takewhile(lambda _: not stop(), range(self.steps)):
            outputs = self._graph(*(torch.from_numpy(each[step]) for each in self.inputs))
            torch.from_numpy(self.logits[step]).copy_(outputs.logits)
            torch.from_numpy(self.values[step]).copy_(outputs.values)
            torch.from_numpy(self._coefficients).copy_(outputs.coefficients)
            self._pool.share_out(functools.partial(self._play, step))

    def _play(self, step: int, part: slice) -> None:
        arena, rows, at = self.arena, self.arena.rows[part], (step, part)
        options, actions = (self.logits[at], self.masks[at]), self.actions[at]
        choose(*options, 1.0, self._keys[at], actions)
        critic = self._coefficients[part], self.controls[at], self.advantages[at]
        returns.control_terms(probabilities(*options), actions, *critic, self.control_terms[at])
        chosen = actions.copy()
        self._slots.translate(arena.states, rows, chosen)
        arena.play(rows, chosen)
        self._advance(step, part, self._keys[step])
        if step + 1 < self.steps:
            self._observe(step + 1, part)

    def _advance(self, step: int, part: slice, keys: np.ndarray) -> None:
        """Note the hands that ended, deal again, and play on until the learner is to move."""
        arena, moved = self.arena, True
        while moved or arena.done[part].any():
            ended = part.start + np.flatnonzero(arena.hand_done[part])
            # A new hand can end before the learner has moved in it; that one does not count.
            counted = ended[~self.done[step, ended]]
            self.rewards[step, counted], self.done[step, counted] = arena.rewards[counted], True
            over = part.start + np.flatnonzero(arena.done[part])
            arena.rewards[ended] = arena.hand_done[ended] = arena.done[over] = 0
            arena.begin(over)
            keys = keys + 1
            moved = self._driver.play_round(keys.take, part)
