"""What each legal move is worth."""

import dataclasses
from typing import Any

import numpy as np

from ...agents.search.coach import Findings, examine
from ...agents.search.comparison import Estimate
from ...agents.search.rivals import network
from ...env import TAKE, View, action_name, card_name
from ...env.core.chance import key_from
from ...env.support.checks import shown, whole_number
from ..intervals import Z95, around

MAX_SAMPLES = 50_000


@dataclasses.dataclass(frozen=True)
class MoveValue:
    action: int
    move: str
    """Such as "take Q♥"."""
    win_chance: float
    """Of winning the game, if strong players play on for you and for your rivals."""
    ci95: tuple[float, float]
    life_risk: float
    """The chance of losing at least one life in this hand."""
    life_risk_ci95: tuple[float, float]
    cost: float
    """The best move's winning chance, less this one's."""
    equal_to_best: bool
    """Whether that cost is within the noise. True for the best move itself."""
    makes_31: float = 0.0
    """The chance of making 31 in this hand."""
    catches_knock: float = 0.0
    """The chance that a rival knocks in this hand, and pays for it."""

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


def analyse(view: View, seed: int | None = 0, samples: int | None = None) -> tuple[MoveValue, ...]:
    """Every legal move, best first. It knows only what the view knows.

    Each move is played out on the same `samples` deals; the default takes up to a second.
    """
    if not isinstance(view, View):
        raise ValueError(f"analyse needs a View from game.view(seat), not {shown(view)}")
    if not view.legal_actions:
        raise ValueError(f"it is not seat {view.seat}'s turn, so there is no move to analyse")
    key, usual = key_from(seed, "analyse") >> 1, network().act(view)
    return ranked(view, examine(view, view.legal_actions, usual, checked_samples(samples), key))


def top_hint(view: View, seed: int | None = 0) -> int:
    """The action of `analyse(view, seed)[0]`, found without valuing the other moves closely."""
    key, usual = key_from(seed, "analyse") >> 1, network().act(view)
    return ranked(view, examine(view, view.legal_actions, usual, None, key, True))[0].action


def checked_samples(samples: int | None) -> int | None:
    return None if samples is None else whole_number(samples, "samples", 2, MAX_SAMPLES)


def move_name(view: View, action: int, ascii: bool = False) -> str:
    taken = f" {card_name(view.pile[-1], ascii)}" if action == TAKE else ""
    return action_name(action, ascii) + taken


def _mean(values: np.ndarray) -> tuple[float, float]:
    """The mean and its standard error, over the deals on which a move was tried."""
    return Estimate.of(values[~np.isnan(values)])


def ranked(view: View, found: Findings) -> tuple[MoveValue, ...]:
    """Sum up a trial of every legal action. `usual` is the network's move."""
    liked = network().preferences(view)
    trial, usual, _ = found
    outcomes, gains = trial.outcomes, {a: trial.gain(a, usual).mean for a in trial.actions}
    for a, mean in gains.items():
        gains[a] = (
            mean if mean < -1e-9 or (a in found.candidates and found._holds(a, liked)) else 0.0
        )
    order = sorted(trial.actions, key=lambda a: (-gains[a], a != usual, -liked[a]))
    base, moves = _mean(outcomes.win_chance[trial.actions.index(usual)])[0], []
    for action in order:
        (_, error), risk, made_31, caught = (
            _mean(o[trial.actions.index(action)]) for o in outcomes
        )
        chance, cost = min(max(base + gains[action], 0.0), 1.0), gains[order[0]] - gains[action]
        gap, noise = trial.gain(order[0], action)
        moves.append(
            MoveValue(
                action=action,
                move=move_name(view, action),
                win_chance=chance,
                ci95=around(chance, error),
                life_risk=risk[0],
                life_risk_ci95=around(*risk),
                cost=cost,
                equal_to_best=min(cost, gap) <= Z95 * noise + 1e-9,
                makes_31=made_31[0],
                catches_knock=caught[0],
            )
        )
    return tuple(moves)
