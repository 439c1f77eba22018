"""Each group's learning curves, from the win rates that its runs logged and the policies kept."""

import textwrap
from typing import Any

import numpy as np

from ...env.support.files import PathLike
from ...evaluation import exploitability
from ...evaluation.charts import chart
from ...evaluation.exploits.exact import Progress
from ...evaluation.intervals import Z95
from ..runtime.run_folder import RunFolder
from ..runtime.tensorboard import logged_win_rates
from .groups import Run
from .results import Comparison, seed_margin, shares

Curves = dict[str, np.ndarray]
"""Each is [2, points]: the decisions so far, and what was measured then."""


def band(curves: list[np.ndarray], games: int = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Decisions, the mean, and half of its 95% interval. Win rates come with their `games`.

    Each run logged games of its own, so the runs' spread holds their luck too. The band is never
    narrower than that luck alone, which is all that one run can show.
    """
    steps = max((each[0] for each in curves), key=lambda steps: steps[0])
    steps = np.unique(steps.clip(max=min(each[0, -1] for each in curves)))
    rates = np.array([np.interp(steps, *each) for each in curves])
    mean, played = rates.mean(axis=0), games * len(curves)
    centre = (mean * played + Z95**2 / 2) / (played + Z95**2)
    luck = Z95 * np.sqrt(centre * (1 - centre) / (played + Z95**2)) if games else 0
    return steps, mean, np.maximum(seed_margin(rates), luck)


def draw_comparison(
    comparison: Comparison, path: PathLike, progress: Progress | None = None
) -> list[str]:
    """A panel for exploitability, and one for each opponent. It returns what it could not draw."""
    groups = comparison.groups
    logs = {run.path: _whole_curves(run) for group in groups for run in group.runs if run.config}
    missing = [f"{run} logged no win rates, or its log is damaged" for run in logs if not logs[run]]
    solved = _solve_kept(comparison, progress, missing)
    opponents = [each.opponent for each in groups[0].results]
    logged = list(dict.fromkeys(name for curves in logs.values() for name in curves))
    if logged and not set(opponents) & set(logged):
        opponents = logged
    count = len(opponents) + bool(groups[0].exploitability)
    size = 3 + 4 * count, 4 + 0.2 * len(groups)
    with chart(path, *size, [*opponents, *(each.name for each in groups)]) as (figure, labels):
        panels = figure.subplots(1, count, sharex=True, squeeze=False)[0]
        against = panels[count - len(opponents) :]
        for number, group in enumerate(groups):
            paths, style = [run.path for run in group.runs], _style(number)
            curves = [solved[each] for each in paths if each in solved]
            _draw(panels[0], curves, 0, group.exploitability, style)
            counts = (run.config.eval_games for run in group.runs if run.config)
            games = min(filter(None, counts), default=1)
            finals = {each.opponent: (each.win_rate, each.ci95) for each in group.results}
            for panel, name in zip(against, opponents, strict=True):
                curves = [logs[each][name] for each in paths if name in logs.get(each, ())]
                _draw(panel, curves, games, finals.get(name), style)
        for panel, opponent in zip(against, opponents, strict=True):
            panel.set_title(f"Against {labels[opponent]}")
            panel.yaxis.set_major_formatter(lambda rate, _: f"{100 * rate:.4g}")
        against[0].set_ylabel("Wins in %, with a 95% band")
        if groups[0].exploitability:
            panels[0].set(title="Exact exploitability", ylabel="Lives a hand, with a 95% band")
            panels[0].set_yscale("log", subs=(2, 5))
            panels[0].yaxis.set(major_formatter="{x:g}", minor_formatter="{x:g}")
        for panel in panels:
            panel.set(xlabel="Million decisions", xlim=(0, None))
            panel.grid(alpha=0.3, which="both")
        lines = [panels[0].plot([], **_style(number))[0] for number in range(len(groups))]
        names = [f"{labels[each.name]} ({_counted(len(each.runs))})" for each in groups]
        names = [textwrap.fill(each, 10 * size[0]) for each in names]
        figure.legend(lines, names, loc="outside lower center", frameon=False)
    return missing


def _solve_kept(comparison: Comparison, progress: Progress | None, missing: list[str]) -> Curves:
    """By run that kept policies: their exploitability, and then that of its last."""
    runs = {
        run.path: (run.steps, last, RunFolder(run.path).kept())
        for group in comparison.groups
        if group.exploitability
        for run, last in zip(group.runs, group.exploitability.values, strict=True)
        if run.config
    }
    job, curves = shares(progress, sum(len(kept) for _, _, kept in runs.values())), {}
    for path, (steps, last, kept) in runs.items():
        try:
            if not (earlier := [at for at in kept if at < steps]):
                raise ValueError(f"{path} kept no earlier policy; train with keep_every")
            values = [exploitability(kept[at], comparison.rules, job(1)) for at in earlier]
            curves[path] = np.array([[*earlier, steps], [*values, last]])
        except (ValueError, OSError) as error:
            missing.append(str(error))
    return curves


def _whole_curves(run: Run) -> Curves:
    curves = logged_win_rates(RunFolder(run.path).path)
    return {name: each for name, each in curves.items() if each[0, -1] >= run.steps}


def _style(number: int) -> dict[str, Any]:
    dashes = ("-", "--", ":")[number // 10 % 3]
    return {"color": f"C{number}", "linestyle": dashes, "marker": "os^Dv"[number % 5], "ms": 3.5}


def _counted(runs: int) -> str:
    return f"{runs} runs" if runs > 1 else "1 run, so no spread between seeds"


def _draw(panel: Any, curves: list[np.ndarray], games: int, final: Any, style: Any) -> None:
    """A group that has no curves is drawn as a level: its `final` mean and interval, if any."""
    if curves:
        steps, mean, margin = band(curves, games)
        low, high = (mean - margin).clip(min=0), (mean + margin).clip(max=1 if games else np.inf)
        shade, alpha = (panel.fill_between, 0.2) if len(steps) > 1 else (panel.vlines, 1)
        shade(steps / 1e6, low, high, color=style["color"], alpha=alpha)
        panel.plot(steps / 1e6, mean, **style)
    elif final:
        panel.axhspan(*final[1] or [final[0]] * 2, color=style["color"], alpha=0.1)
        panel.axhline(final[0], **style)
