"""How likely an agent is to make each move, for the agents of which that can be known."""

from collections.abc import Callable

import numpy as np

from ...env import BatchEnv, Rules
from ...env.core.cards import THROW
from ...env.core.chance import mix
from ...env.core.state import States
from ...env.encodings import get_encoding
from ...env.encodings.compact import card_in, slots, suit_order
from ...env.support.jit import compiled
from ..adapters.guard import guarded
from ..adapters.models import RecurrentAgent
from ..base import Agent, BatchAgent, name_of
from ..policy import LogitAgent, Scorer, probabilities
from ..scripted.levels import Level
from .ranges import OPTIONS, Range, option_for

_AT_ONCE = 8192  # Bounds the memory that states and observations take.
_FEW = 100  # Too few for looking for copies to pay.
_SLOTS = get_encoding("compact")  # Its eight actions list a mover's moves.


class KnownPlayer:
    """A batched agent, as `ActionProbabilities`. Any other gets a refusal that says why."""

    def __init__(self, agent: Agent, rules: Rules, purpose: str) -> None:
        self.name = name_of(agent)
        if reason := _unknowable(agent, rules):
            raise ValueError(
                f"{purpose} needs the probability of each move with every hand, but {self.name} "
                f"{reason}. The method `train` works against any agent"
            )
        assert isinstance(agent, BatchAgent)
        self.agent = guarded(agent)

    def __call__(self, public: np.ndarray, held: Range) -> np.ndarray:
        return in_pieces(public, held, self._chances)

    def _chances(self, states: np.ndarray, rows: np.ndarray) -> np.ndarray:
        agent = self.agent
        if isinstance(agent, LogitAgent):
            return slot_chances(agent.policy, states, rows, agent.policy.temperature)
        if isinstance(agent, Level):  # Only `random` gets this far.
            masks = _SLOTS.observe_rows(states, rows)[1]
            return masks / masks.sum(axis=1, keepdims=True)
        played = _SLOTS.meanings(states, rows) == agent.act_rows(states, rows, rows)[:, None]
        return played.astype(np.float64)

    def act_rows(self, states: np.ndarray, rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
        if isinstance(agent := self.agent, LogitAgent):
            return agent.chosen(distinct_logits(agent.policy, states, rows), states, rows, keys)
        return agent.act_rows(states, rows, keys)


def _unknowable(agent: Agent, rules: Rules) -> str:
    if not isinstance(agent, BatchAgent):
        return (
            "is asked about one view at a time; from_logits and from_policy(batched=True) are not"
        )
    if isinstance(agent, RecurrentAgent):
        return "has a memory, so its moves depend on more than the position"
    if isinstance(agent, Level):
        return "" if agent.name == "random" else "slips or samples by rules of its own"
    if isinstance(player := guarded(agent), LogitAgent):
        return ""
    batch = BatchEnv(128, rules=rules, encoding="compact")
    batch.reset()
    states, rows = batch.arena.states, batch.arena.rows
    for _ in range(6):
        if (
            player.act_rows(states, rows, rows) != player.act_rows(states, rows, rows << 20 | 1)
        ).any():
            return "chooses at random; give its logits and a temperature to from_logits instead"
        batch.step(batch.random_actions())
    return ""


def in_pieces(
    public: np.ndarray, held: Range, by_slot: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> np.ndarray:
    """The answer of `ActionProbabilities`, from the chances of `compact`'s actions."""
    chances = np.zeros((len(held.hands), OPTIONS))
    for start in range(0, len(chances), _AT_ONCE):
        states = held.where(part := slice(start, start + _AT_ONCE)).states(public)
        _sort_into_options(states, by_slot(states, np.arange(len(states))), chances[part])
    return chances


@compiled
def _sort_into_options(states: States, by_slot: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(states)):
        table, hand = states[row].table, states[row].hands[states[row].table.to_move]
        cards = slots(hand, suit_order(table, table.to_move, hand)) if table.throwing else 0
        for slot in range(OPTIONS):
            action = slot if slot < THROW else THROW + card_in(cards, slot - THROW)
            out[row, option_for(hand, action)] += by_slot[row, slot]


def slot_chances(
    policy: Scorer, states: np.ndarray, rows: np.ndarray, temperature: float
) -> np.ndarray:
    """[row, action of `compact`], whichever encoding the policy has."""
    chances = probabilities(*distinct_logits(policy, states, rows), temperature)
    if policy.encoding.num_actions == _SLOTS.num_actions:
        return chances
    return np.take_along_axis(chances, _SLOTS.meanings(states, rows), axis=1)


def distinct_logits(
    policy: Scorer, states: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`rows_logits`, asked once for each observation, since many hands look alike."""
    if len(rows) < _FEW:
        return policy.rows_logits(states, rows)
    encoding = get_encoding(policy.encoding, int(states["table"]["players"][rows[0]]))
    observations, masks = encoding.observe_rows(states, rows)
    digests = np.empty_like(rows)
    _digest(observations.view(np.int32), digests)
    _, firsts, copies = np.unique(digests, return_index=True, return_inverse=True)
    return policy.rows_logits(states, rows[firsts])[0][copies], masks


@compiled
def _digest(values: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(values)):
        total = 0
        for column in range(values.shape[1]):
            if values[row, column]:
                total += mix(values[row, column], column << 32)
        out[row] = total
