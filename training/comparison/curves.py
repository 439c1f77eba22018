"""Each group's learning curve, from the win rates that its runs logged as they trained."""

import textwrap
from typing import Any

import numpy as np

from ...env.support.files import PathLike
from ...evaluation.charts import chart
from ...evaluation.intervals import Z95
from ..runtime.run_folder import RunFolder
from ..runtime.tensorboard import logged_win_rates
from .groups import Run
from .results import Comparison, Group, seed_margin

Curves = dict[str, np.ndarray]
"""By opponent: [2, points], the decisions so far and the win rates."""


def band(curves: list[np.ndarray], games: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Decisions, the mean win rate, and half of its 95% interval.

    Each run logged games of its own, so the runs' spread holds their luck too. The band is never
    narrower than that luck alone, which is all that one run can show.
    """
    steps = max((each[0] for each in curves), key=lambda steps: steps[0])
    rates = np.array([np.interp(steps, *each) for each in curves])
    mean, played = rates.mean(axis=0), games * len(curves)
    centre = (mean * played + Z95**2 / 2) / (played + Z95**2)
    luck = Z95 * np.sqrt(centre * (1 - centre) / (played + Z95**2))
    return steps, mean, np.maximum(seed_margin(rates), luck)


def draw_comparison(comparison: Comparison, path: PathLike) -> list[str]:
    """A panel for each opponent. It returns the runs that have no whole curve to draw."""
    groups = comparison.groups
    logs = {run.path: _whole_curves(run) for group in groups for run in group.runs}
    opponents = [each.opponent for each in groups[0].results]
    logged = list(dict.fromkeys(name for curves in logs.values() for name in curves))
    if logged and not set(opponents) & set(logged):
        opponents = logged
    size = 3 + 4 * len(opponents), 4 + 0.2 * len(groups)
    with chart(path, *size, [*opponents, *(each.name for each in groups)]) as (figure, labels):
        panels = figure.subplots(1, len(opponents), squeeze=False)[0]
        for panel, opponent in zip(panels, opponents, strict=True):
            for number, group in enumerate(groups):
                curves = [logs[run.path].get(opponent) for run in group.runs]
                drawn = [each for each in curves if each is not None]
                _draw(panel, group, opponent, drawn, _style(number))
            panel.set(title=f"Against {labels[opponent]}", xlabel="Million decisions")
            panel.set_xlim(left=0)
            panel.grid(alpha=0.3)
        panels[0].set_ylabel("Wins in %, with a 95% band")
        lines = [panels[0].plot([], **_style(number))[0] for number in range(len(groups))]
        names = [f"{labels[each.name]} ({_counted(len(each.runs))})" for each in groups]
        names = [textwrap.fill(each, 10 * size[0]) for each in names]
        figure.legend(lines, names, loc="outside lower center", frameon=False)
    return [run for run, curves in logs.items() if not curves]


def _whole_curves(run: Run) -> Curves:
    curves = logged_win_rates(RunFolder(run.path).path)
    return {name: each for name, each in curves.items() if each[0, -1] >= run.steps}


def _style(number: int) -> dict[str, Any]:
    dashes = ("-", "--", ":")[number // 10 % 3]
    return {"color": f"C{number}", "linestyle": dashes, "marker": "os^Dv"[number % 5], "ms": 3.5}


def _counted(runs: int) -> str:
    return f"{runs} runs" if runs > 1 else "1 run, so no spread between seeds"


def _draw(
    panel: Any, group: Group, opponent: str, curves: list[np.ndarray], style: dict[str, Any]
) -> None:
    """A group that logged nothing has one point, for its final result."""
    if curves:
        steps, mean, margin = band(curves, max(group.runs[0].config.eval_games, 1))
        low, high = (mean - margin).clip(min=0), (mean + margin).clip(max=1)
    elif result := next((each for each in group.results if each.opponent == opponent), None):
        final = np.mean([run.steps for run in group.runs]), result.win_rate, *result.ci95
        steps, mean, low, high = np.array(final)[:, None]
    else:
        return
    shade, alpha = (panel.fill_between, 0.2) if len(steps) > 1 else (panel.vlines, 1)
    shade(steps / 1e6, 100 * low, 100 * high, color=style["color"], alpha=alpha)
    panel.plot(steps / 1e6, 100 * mean, **style)
