"""What each legal move is worth."""

import dataclasses
from collections.abc import Callable
from typing import Any

from ...agents.search.coach import Findings, examine
from ...agents.search.comparison import ROUNDING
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
    """The best move's winning chance, less this one's, and never below 0."""
    equal_to_best: bool
    """Whether that cost is within the noise. True for the best move itself."""
    makes_31: float = 0.0
    """The chance of making 31 in this hand."""
    catches_knock: float = 0.0
    """The chance that a rival knocks in this hand, and pays for it."""
    gain_unproven: bool = False
    """It measured above the best move, but not clearly enough, or not against every rival."""
    doubt: str = ""
    """Why such a move is not advised: "luck", "rivals" or "rare"."""

    @property
    def charge(self) -> float:
        """Its cost if that is clear, and otherwise 0."""
        return 0.0 if self.equal_to_best else self.cost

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
    return ranked(view, examined(view, seed, checked_samples(samples)))


def examined(
    view: View,
    seed: int | None = 0,
    samples: int | None = None,
    enough: Callable[[Findings], bool] | None = None,
) -> Findings:
    """What `analyse` finds; or what it has so far, as soon as that is `enough`."""
    key = key_from(seed, "analyse") >> 1
    return examine(view, view.legal_actions, network().act(view), samples, key, enough)


def checked_samples(samples: int | None) -> int | None:
    return None if samples is None else whole_number(samples, "samples", 2, MAX_SAMPLES)


def move_name(view: View, action: int, ascii: bool = False) -> str:
    taken = f" {card_name(view.pile[-1], ascii)}" if action == TAKE else ""
    return action_name(action, ascii) + taken


def ranked(view: View, found: Findings) -> tuple[MoveValue, ...]:
    """The advised move, and then the others by their own chance of winning."""
    liked, comparison = network().preferences(view), found.comparison
    figures = {action: comparison.estimates(action, found.usual) for action in comparison.actions}
    best, moves = found.best(liked), []
    for action, (chance, risk, made_31, caught) in figures.items():
        behind, gap = figures[best][0].mean - chance.mean, comparison.gain(best, action)
        within_noise = min(behind, gap.mean) <= Z95 * gap.error + ROUNDING
        moves.append(
            MoveValue(
                action=action,
                move=move_name(view, action),
                win_chance=chance.mean,
                ci95=around(*chance),
                life_risk=risk.mean,
                life_risk_ci95=around(*risk),
                cost=max(0.0, behind),
                equal_to_best=within_noise and not comparison.dominates(best, action),
                makes_31=made_31.mean,
                catches_knock=caught.mean,
                gain_unproven=behind < -ROUNDING,
                doubt=(found.doubt(action, liked) or "luck") * (behind < -ROUNDING),
            )
        )
    return tuple(sorted(moves, key=lambda m: (m.action != best, -m.win_chance, -liked[m.action])))
