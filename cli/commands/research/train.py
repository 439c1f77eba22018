"""`thirtyone train`"""

import dataclasses
import os
import time
from pathlib import Path
from typing import Annotated

import typer

from thirtyone.text import printable

from ...output import announce_compiling, notice, progress_bar
from ...terminal import command_line
from ..options import count_option, file_option, folder_option, name_option


def train(
    steps: Annotated[
        int | None, count_option(help="Decisions to learn from; 10,000,000 by default.")
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="A budget in time instead.")] = None,
    out: Annotated[
        Path | None, folder_option(help="The run's folder; a new one under runs/ by default.")
    ] = None,
    config: Annotated[
        Path | None, file_option(help="A TOML file of settings. Flags override it.")
    ] = None,
    init: Annotated[
        str | None, name_option(metavar="AGENT", help="Fine-tune this policy file, run or net.")
    ] = None,
    rules: Annotated[
        str | None,
        name_option(metavar="RULES", help="Train for one preset or rules file, not a mixture."),
    ] = None,
    device: Annotated[str | None, typer.Option(help="cpu, cuda, cuda:N, mps or auto.")] = None,
    threads: Annotated[
        int | None, count_option(help="Threads for the games and the network; 1 by default.")
    ] = None,
    seed: Annotated[int | None, count_option(help="The same seed gives the same run.")] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the run in --out, or the latest in runs/.")
    ] = False,
    network: Annotated[
        str | None, typer.Option(help="Train your own torch module, as module:Class.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="What the network observes: compact, cards or history.")
    ] = None,
) -> None:
    """Train a network by self-play. Ctrl-C saves and stops."""
    from .... import training
    from ....agents.loading import path_as_name
    from ....training.config import refuse_unrepeated
    from ....training.runtime.run_folder import RunFolder, latest_run

    announce_compiling()
    leads = os.environ.get("RANK", "0") == "0"
    if out is None:
        new = Path("runs", time.strftime("%Y%m%d-%H%M%S"))
        out = latest_run(Path("runs")) if resume and leads else new
    if config:
        settings = training.Config.load(config)
    elif resume and (leads or RunFolder(out).holds_run()):  # Other machines hear from rank 0.
        settings = RunFolder(out).config()
    else:
        settings = training.Config()
    device, encoding = device and device.lower(), encoding and encoding.lower()
    flags = {"init": init, "rules": rules, "device": device, "threads": threads, "seed": seed}
    refuse_unrepeated(settings.network, network)
    flags |= {"network": network, "encoding": encoding}
    flags = {key: value for key, value in flags.items() if value is not None}
    if steps is not None or minutes is not None:
        flags |= {"steps": steps, "minutes": minutes}
    settings = dataclasses.replace(settings, **flags)
    if not leads:
        training.train(settings, out, resume)
        return
    with progress_bar(f"Training {out}") as report:
        result = training.train(settings, out, resume, report)
    folder = path_as_name(out)
    if not result.finished:
        again = ("--network", network) if network else ()
        notice(f"Stopped and saved after {result.steps:,} decisions. To go on:")
        notice(f"  {command_line('train', '--out', folder, '--resume', *again)}")
        raise typer.Exit(130)
    print(f"Trained on {result.steps:,} decisions in {result.seconds:.0f} s. Next:")
    for command in (
        command_line("evaluate", folder),
        command_line("play", "--vs", folder),
        command_line("--logdir", folder, program="tensorboard"),
    ):
        print(printable(f"  {command}"))
