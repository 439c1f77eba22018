"""What each legal move is worth."""

import dataclasses
import math
from typing import Any

import numpy as np

from ...agents.policy import PolicyAgent, shipped_policy
from ...agents.search.lookahead import Outcomes, try_moves
from ...env import TAKE, View, action_name, card_name
from ...env.core.chance import key_from
from ...env.support.checks import shown, whole_number
from ..intervals import Z95, around

DEFAULT_PLAYOUTS = 6_000
MAX_SAMPLES = 50_000


@dataclasses.dataclass(frozen=True)
class MoveValue:
    action: int
    move: str
    """Such as "take Q♥"."""
    win_chance: float
    """Of winning the game, if the network plays every seat from here on."""
    ci95: tuple[float, float]
    life_risk: float
    """The chance of losing at least one life in this hand."""
    life_risk_ci95: tuple[float, float]
    cost: float
    """The best move's winning chance, less this one's."""
    equal_to_best: bool
    """Whether that cost is within the noise. True for the best move itself."""

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


def analyse(view: View, seed: int | None = 0, samples: int | None = None) -> tuple[MoveValue, ...]:
    """Every legal move, best first. It knows only what the view knows.

    Each move is played out on the same `samples` deals; the default takes about a second.
    """
    if not isinstance(view, View):
        raise ValueError(f"analyse needs a View from game.view(seat), not {shown(view)}")
    if not view.legal_actions:
        raise ValueError(f"it is not seat {view.seat}'s turn, so there is no move to analyse")
    outcomes = try_moves(
        shipped_policy(), view, view.legal_actions, effort(view, samples), key_from(seed, "analyse")
    )
    return ranked(view, outcomes)


def effort(view: View, samples: int | None) -> int:
    if samples is None:
        return DEFAULT_PLAYOUTS // len(view.legal_actions)
    return whole_number(samples, "samples", 2, MAX_SAMPLES)


def move_name(view: View, action: int, ascii: bool = False) -> str:
    taken = f" {card_name(view.pile[-1], ascii)}" if action == TAKE else ""
    return action_name(action, ascii) + taken


def _mean(values: np.ndarray) -> tuple[float, float]:
    """The mean and its standard error."""
    return float(values.mean()), float(values.std(ddof=1)) / math.sqrt(len(values))


def ranked(view: View, outcomes: Outcomes) -> tuple[MoveValue, ...]:
    """Sum up outcomes that have a row for each legal action, and independent columns."""
    actions, chances = view.legal_actions, outcomes.win_chance
    liked = PolicyAgent(shipped_policy()).preferences(view)  # Orders moves that tie exactly.
    order = sorted(range(len(actions)), key=lambda i: (-chances[i].mean(), -liked[actions[i]]))
    moves = []
    for index in order:
        chance, risk = _mean(chances[index]), _mean(outcomes.lost_life[index])
        cost, noise = _mean(chances[order[0]] - chances[index])
        moves.append(
            MoveValue(
                action=actions[index],
                move=move_name(view, actions[index]),
                win_chance=chance[0],
                ci95=around(*chance),
                life_risk=risk[0],
                life_risk_ci95=around(*risk),
                cost=max(cost, 0.0),
                equal_to_best=cost <= Z95 * noise,
            )
        )
    return tuple(moves)
