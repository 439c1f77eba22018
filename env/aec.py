"""The PettingZoo AEC environment. It checks the order of calls itself: wrappers are slow."""

import copy
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from .encodings import full_state
from .game import Game
from .render.description import seat_name
from .rules import RulesLike
from .stepping.episode import RENDER_MODES, Episode
from .support.checks import one_of, shown


class ThirtyOneAEC(AECEnv):
    """A whole game. Players who go out stay in `agents`, and everyone terminates together."""

    metadata = {  # noqa: RUF012
        "name": "thirtyone_v0",
        "render_modes": RENDER_MODES,
        "render_fps": 2,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        num_players: int = 2,
        rules: RulesLike = "county",
        encoding: str = "cards",
        reward: str = "win",
        illegal: str = "forfeit",
        max_cycles: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        self._episode = Episode(
            num_players, rules, encoding, reward, illegal, max_cycles, render_mode
        )
        self.render_mode = render_mode
        self.encoding = self._episode.encoding
        self.possible_agents = [seat_name(seat) for seat in range(self._episode.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        actions = self.encoding.num_actions
        observation = spaces.Dict(
            observation=spaces.Box(0, 1, (self.encoding.layout.size,), np.float32),
            action_mask=spaces.Box(0, 1, (actions,), np.int8),
        )
        self.observation_spaces = {agent: copy.deepcopy(observation) for agent in self._seats}
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self._seats}
        state_size = full_state.layout_for(self.encoding.layout.seats).size
        self.state_space = spaces.Box(0, 1, (state_size,), np.float32)
        self.agents = []

    @property
    def game(self) -> Game:
        return self._episode.game

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[one_of(agent, "agent", self._seats)]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[one_of(agent, "agent", self._seats)]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """`options` may hold `dealer`, `lives` and `decks`, as `Game` takes them."""
        self._episode.reset(seed, options)
        self.agents = agents = self.possible_agents.copy()
        self.agent_selection = agents[self.game.to_move]
        self.rewards = dict.fromkeys(agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(agents, 0.0)
        self.terminations = dict.fromkeys(agents, False)
        self.truncations = dict.fromkeys(agents, False)
        self.infos = {agent: {} for agent in agents}
        if self.render_mode == "human":
            self.render()

    def step(self, action: Any) -> None:
        episode = self._episode
        game = episode.game
        if episode.terminated or episode.truncated:
            self._retire(action)
            return
        episode.play(action)
        agents = self.possible_agents
        self._cumulative_rewards[self.agent_selection] = 0.0
        if (rewards := episode.rewards()) is None:
            self.rewards = dict.fromkeys(agents, 0.0)
        else:
            self.rewards = dict(zip(agents, rewards, strict=True))
            self._accumulate_rewards()
        self.agent_selection = agents[game.to_move]
        if episode.terminated or episode.truncated:
            self.terminations = dict.fromkeys(agents, episode.terminated)
            self.truncations = dict.fromkeys(agents, episode.truncated)
        if self.render_mode == "human":
            self.render()

    def _retire(self, action: Any) -> None:
        if not self.agents:
            raise RuntimeError("the episode is over; call reset()")
        if action is not None:
            raise ValueError(
                f"the episode is over, so the action must be None, not {shown(action)}"
            )
        self._was_dead_step(None)

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        """Fresh arrays. Off turn the mask is all zeros."""
        if type(agent) is not str or agent not in self._seats:
            one_of(agent, "agent", self._seats)
        observation, mask = self._episode.observe(self._seats[agent])
        return {"observation": observation, "action_mask": mask}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise RuntimeError("no episode is in play; call reset()")
        agent = self.agent_selection
        return (
            self.observe(agent) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self.game  # noqa: B018 (raises before a reset, where an empty loop would hide the mistake)
        return super().agent_iter(max_iter)

    def state(self) -> np.ndarray:
        """Every card, for a central critic. Never give it to an agent that plays."""
        return full_state.of(self.game.states, self.encoding)[0]

    def render(self) -> str | np.ndarray | None:
        """The table as the selected agent sees it."""
        self.game  # noqa: B018 (raises before a reset)
        return self._episode.render(self._seats[self.agent_selection])

    def close(self) -> None:
        pass


aec_env = ThirtyOneAEC
