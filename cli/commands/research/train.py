"""`thirtyone train`"""

import contextlib
import dataclasses
import os
import time
import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer

from thirtyone.text import printable

from ...output import announce_compiling, notice, progress_bar
from ...terminal import command_line
from ..options import count_option, file_option, folder_option, name_option, parse_count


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
    threads: Annotated[int | None, count_option(help="Threads for the games and torch.")] = None,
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
    loss: Annotated[
        str | None, typer.Option(help="Train with your own loss, as module:name.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change any setting. It may be repeated."),
    ] = None,
    trust_code: Annotated[
        bool, typer.Option("--trust-code", help="Import the code that --config or the run names.")
    ] = False,
    players: Annotated[int | None, count_option(help="Train for one size of table.")] = None,
) -> None:
    """Train a network by self-play. Ctrl-C saves and stops."""
    from .... import training
    from ....agents.loading import path_as_name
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
    flags = {"steps": steps, "minutes": minutes, "init": init, "rules": rules, "seed": seed}
    flags |= {"device": device, "threads": threads, "network": network, "encoding": encoding}
    flags |= {"loss": loss, "players": players}
    flags = {key: value for key, value in flags.items() if value is not None}
    typed = dict(_setting(text, vars(training.Config())) for text in changes or ())
    if twice := sorted(typed.keys() & flags):
        raise ValueError(f"give {twice[0]} once, by --{twice[0]} or by --set")
    settings = _changed(settings, typed | flags)
    if not trust_code:
        settings.refuse_code(typed | flags)
    if not leads:
        training.train(settings, out, resume)
        return
    with progress_bar(f"Training {out}") as report:
        result = training.train(settings, out, resume, report)
    folder = path_as_name(out)
    if not result.finished:
        code = settings.named_code()
        again = [word for key, name in code.items() for word in (f"--{key}", name)]
        if code.keys() - {"network", "loss"}:
            again = ["--trust-code"]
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


def _changed(settings: Any, typed: dict[str, Any]) -> Any:
    """A budget that is typed replaces the whole of the file's."""
    budget = {"steps", "minutes"}
    values: dict[str, Any] = dict.fromkeys(budget if budget & typed.keys() else ())
    for path, value in typed.items():
        key, _, entry = path.partition(".")
        if entry:
            table = values.get(key, getattr(settings, key)) or {}
            if key not in ("finish", "loss_options") or not isinstance(table, dict):
                raise ValueError(f"--set cannot change {path}, since {key} is not a table")
            value = {k: v for k, v in (table | {entry: value}).items() if v is not None}
        values[key] = value
    return dataclasses.replace(settings, **values)


def _setting(text: str, defaults: dict[str, Any]) -> tuple[str, Any]:
    """From `KEY=VALUE`. The setting's kind tells the list 256,256 from the number."""
    from ....env.support.checks import known_keys, name_meant, shown

    path, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise ValueError(f"--set needs KEY=VALUE, as in entropy=0.05, not {shown(text)}")
    key, dot, entry = path.partition(".")
    known_keys([key := name_meant(key, defaults) or key], defaults)
    entry = (key == "finish" and name_meant(entry, defaults)) or entry
    found = _value(value)
    if isinstance(defaults.get(entry if key == "finish" else key), tuple):
        if not isinstance(found, list | dict):
            found = [_value(each.strip()) for each in value.strip("[]()").split(",") if each]
    elif key == "init" and not isinstance(found, str | None):
        found = value
    return key + dot + entry, found


def _value(text: str) -> Any:
    """As in TOML, but text needs no quotes, a count may be 2M, and nothing means unset."""
    if text.lower() in ("", "true", "false"):
        return {"true": True, "false": False}.get(text.lower())
    for read in (lambda text: tomllib.loads(f"value = {text}")["value"], parse_count, float):
        with contextlib.suppress(ValueError, RecursionError, typer.BadParameter):
            return read(text)
    return os.path.expanduser(text)
