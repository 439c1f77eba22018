"""Finding the finished runs among some folders, and grouping those that differ only by seed."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ...agents import load_agent
from ...env.support.checks import real_number, whole_number
from ...env.support.files import PathLike, naming
from ..config import Config
from ..runtime.run_folder import CONFIG_FILE, RunFolder


class Run(NamedTuple):
    path: str
    config: Config
    steps: int


def finished_runs(paths: Iterable[PathLike]) -> tuple[list[Run], dict[str, str]]:
    """The runs, and by path why each of the rest is left out. A folder of runs gives them all."""
    runs: dict[tuple[str, bytes], Run] = {}
    left_out = {}
    for path in dict.fromkeys(each for given in paths for each in _runs_in(os.fspath(given))):
        try:
            run = _finished(path)
            digest = hashlib.sha256(RunFolder(path).policy.read_bytes()).digest()
            if (first := runs.setdefault((run.config.to_toml(), digest), run)) is not run:
                raise ValueError(f"{path} has the same settings, seed and weights as {first.path}")
        except (ValueError, OSError) as error:
            left_out[path] = str(error)
    return list(runs.values()), left_out


def _runs_in(path: str) -> list[str]:
    folder = RunFolder(path)
    inside = [] if folder.holds_run() else sorted(folder.path.glob(f"[!.]*/{CONFIG_FILE}"))
    return [os.path.join(path, each.parent.name) for each in inside] or [path]


def _finished(path: str) -> Run:
    folder = RunFolder(path)
    if not folder.path.exists():
        raise ValueError(f"{path} does not exist")
    if not folder.holds_run():
        raise ValueError(f"{path} is not a run's folder, which holds {CONFIG_FILE} and a policy")
    config, saved = folder.config(), folder.load()
    if saved is None:
        raise ValueError(f"{path} has no checkpoint, so it may be unfinished")
    with naming(folder.checkpoint):
        steps = whole_number(saved.header.get("steps"), "steps", 0, 2**62)
        spent = config.share_spent(
            steps, real_number(saved.header.get("seconds"), "seconds", 0, 1e12)
        )
    if spent < 1:
        raise ValueError(f"{path} is unfinished, with {int(100 * spent)}% of its budget spent")
    load_agent(Path(path))
    return Run(path, config, steps)


def grouped(runs: list[Run]) -> list[tuple[str, list[Run]]]:
    """In the order given. A group is named by its values of the settings that differ."""
    settings = [run.config.to_dict() for run in runs]
    keys = [
        key
        for key in vars(runs[0].config)
        if key != "seed" and any(each.get(key) != settings[0].get(key) for each in settings)
    ]
    groups: dict[str, tuple[str, list[Run]]] = {}
    for run, own in zip(runs, settings, strict=True):
        values = {key: own.get(key) for key in keys}
        identity = json.dumps(values, sort_keys=True)
        if "rules" in values and run.config.rules == Config().rules:
            values["rules"] = "mixture"
        groups.setdefault(identity, (_pairs(values) or "all runs", []))[1].append(run)
    return list(groups.values())


def _pairs(values: dict[str, Any]) -> str:
    return ", ".join(f"{key}={_spelled(value)}" for key, value in values.items())


def _spelled(value: Any) -> str:
    match value:
        case None:
            return "unset"
        case str(text) | [str(text)]:
            return text
        case [*items]:
            return f"[{', '.join(map(_spelled, items))}]"
        case dict():
            return f"{{{_pairs(value)}}}"
    return json.dumps(value)
