"""Draw the win rates that a training run logged."""

import argparse
from pathlib import Path

import numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from thirtyone.evaluation.charts import new_figure, save_figure
from thirtyone.evaluation.intervals import Z95
from thirtyone.training import Config

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("run", type=Path)
parser.add_argument("picture", type=Path)
arguments = parser.parse_args()

config = Config.load(arguments.run / "config.toml")
log = EventAccumulator(str(arguments.run)).Reload()
figure = new_figure(arguments.picture, 3 * max(len(config.eval_against), 2), 3)
panels = figure.subplots(1, len(config.eval_against), squeeze=False)[0]
for panel, name in zip(panels, config.eval_against, strict=True):
    points = [(e.step / 1e6, 100 * e.value) for e in log.Scalars(f"win_rate/{name}")]
    steps, rates = np.array(points).T
    margin = Z95 * np.sqrt(rates * (100 - rates) / config.eval_games)
    panel.fill_between(steps, rates - margin, rates + margin, alpha=0.2)
    panel.plot(steps, rates, "o-", markersize=3)
    panel.set(title=f"v {Path(name).stem}", xlabel="Million decisions", xlim=(0, None))
    panel.grid(alpha=0.3)
panels[0].set_ylabel(f"Wins in % of {config.eval_games:,} games")
save_figure(figure, arguments.picture)
