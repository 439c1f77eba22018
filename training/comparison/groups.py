"""What is compared: labelled groups of agents, and finished runs that differ only by seed."""

import glob
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ...agents import DESCRIPTIONS, PolicyAgent, load_agent
from ...agents.hosting.digests import digest, file_digest
from ...agents.loading import AgentLike, path_as_name
from ...env.support.checks import real_number, shown, whole_number
from ...env.support.files import PathLike, exists, naming
from ...evaluation.matches.names import label, named
from ..config import Config
from ..runtime.run_folder import CONFIG_FILE, RunFolder
from ..schema import several

Labelled = Mapping[str, AgentLike | list[AgentLike]]
Compared = PathLike | Labelled | Iterable[PathLike | Labelled]
_LABELLED = re.compile(r"([^=/\\]+)=(.+)", re.DOTALL)
_NEVER_MATTER = {"seed", "save_seconds", "save_critic", "keep_every"}
_NEVER_MATTER |= {"eval_every", "eval_games", "eval_against"}


class Run(NamedTuple):
    """A finished run. Any other agent stands as one that has no config."""

    path: str
    agent: AgentLike
    config: Config | None = None
    steps: int = 0
    init_digest: str | None = None


def groups_in(given: Compared) -> tuple[dict[str, list[Run]], dict[str, str]]:
    """The groups by name, in the order given, and by path why each of the rest is left out."""
    found: list[tuple[str | None, Run]] = []
    left_out = {}
    for name, agent in (entries := list(_entries(given))):
        try:
            found.append((name, _member(agent, name is not None)))
        except (ValueError, OSError) as error:
            left_out[label(agent)] = str(error)
    if not found:
        raise ValueError("; ".join(["there is no finished run to compare", *left_out.values()]))
    for name, agent in entries:
        if name is not None and name not in dict(found):
            raise ValueError(f"the group {shown(name)} is empty: {left_out[label(agent)]}")
    by_settings = iter(names_by_settings([run for name, run in found if name is None]))
    groups: dict[str, dict[object, Run]] = {}
    for name, run in found:
        first = groups.setdefault(name or next(by_settings), {}).setdefault(_identity(run), run)
        if first.path != run.path:
            left_out[run.path] = f"{run.path} has the same weights as {first.path}"
    return {name: list(runs.values()) for name, runs in groups.items()}, left_out


def _entries(given: Any) -> Iterator[tuple[str | None, AgentLike]]:
    """Each agent with its label, or a run's path with `None`."""
    if isinstance(given, Mapping):
        for name, agents in named(given).items():
            if not (members := [each for agent in several(agents) for each in _matching(agent)]):
                raise ValueError(f"the group {shown(name)} is empty")
            yield from ((name, each) for each in members)
    elif isinstance(given, str | os.PathLike):
        text, paths = os.fspath(given), list(_paths(given))
        if not paths and (parts := _LABELLED.fullmatch(text)):  # A run may be called `lr=0.1`.
            yield from _entries({parts[1]: parts[2]})
        elif not paths and text.lower() in DESCRIPTIONS:
            yield text, text
        else:
            yield from ((None, path) for path in paths or [text])
    elif isinstance(given, Iterable):
        yield from (entry for each in given for entry in _entries(each))
    else:
        raise ValueError(f"give the agent a label, as in {{'mine': [agent]}}, not {shown(given)}")


def _matching(agent: AgentLike) -> list[AgentLike]:
    if not isinstance(agent, str | os.PathLike) or agent in DESCRIPTIONS:
        return [agent]
    return [*_paths(agent)] or list(named([agent]).values())


def _paths(pattern: PathLike) -> Iterator[str]:
    """Those that it names or matches. A folder of runs stands for them all."""
    text = path_as_name(pattern) if exists(pattern) else os.path.expanduser(pattern)
    for path in [text] if exists(text) else sorted(glob.glob(text)):
        folder = RunFolder(path)
        inside = [] if folder.holds_run() else sorted(folder.path.glob(f"[!.]*/{CONFIG_FILE}"))
        yield from [os.path.join(path, each.parent.name) for each in inside] or [path]


def _member(agent: Any, labelled: bool) -> Run:
    is_path = isinstance(agent, str | os.PathLike) and agent not in DESCRIPTIONS
    if labelled and not (is_path and RunFolder(agent).holds_run()):
        load_agent(agent)
        return Run(label(agent), agent)
    path, folder = os.fspath(agent), RunFolder(agent)
    if not folder.path.exists():
        raise ValueError(f"{path} does not exist")
    if not folder.holds_run():
        raise ValueError(
            f"{path} is not a run's folder, which holds {CONFIG_FILE} and a policy; "
            f"any other agent needs a label, as in mine={path}"
        )
    config, saved = folder.config(), folder.load()
    if saved is None:
        raise ValueError(f"{path} has no checkpoint, so it may be unfinished")
    with naming(folder.checkpoint):
        steps = whole_number(saved.header.get("steps"), "steps", 0, 2**62)
        seconds = real_number(saved.header.get("seconds"), "seconds", 0, 1e12)
    if (spent := config.share_spent(steps, seconds)) < 1:
        raise ValueError(f"{path} is unfinished, with {int(100 * spent)}% of its budget spent")
    load_agent(Path(path))
    return Run(path, Path(path), config, steps, folder.init_digest())


def _identity(run: Run) -> object:
    """Copies share it. They would pass for seeds that agree, and narrow the interval."""
    if not isinstance(run.agent, str | os.PathLike):
        return id(run.agent)
    if isinstance(agent := load_agent(run.agent), PolicyAgent):
        tensors = sorted(agent.policy.tensors.items())
        weights = (each.tobytes() for name, each in tensors if name.startswith("policy."))
        return digest(*weights), agent.policy.temperature
    if run.config:
        return file_digest(RunFolder(run.path).policy)
    return run.path


def _what_matters(run: Run) -> dict[str, Any]:
    """The settings that could change how this run's policy plays."""
    config = run.config
    assert config
    past = any("past" in stage.config.opponents for stage in config.stages())
    unless = {
        ("threads", "device"): config.minutes,
        ("snapshot_every", "snapshots", "snapshot_noise"): past,
        ("finish_share",): config.finish is not None,
        ("critic",): config.referee,
        ("refresh_every",): config.precondition,
        ("hidden", "hands_weight"): config.network is None,
    }
    idle = _NEVER_MATTER.union(*(keys for keys, in_use in unless.items() if not in_use))
    values = config.to_dict() | {"init": run.init_digest or config.init}
    return {key: values.get(key) for key in vars(config) if key not in idle}


def names_by_settings(runs: list[Run]) -> list[str]:
    """For each run, its values of the settings in which the runs differ."""
    settings, names = list(map(_what_matters, runs)), []
    starts = {r.init_digest: r.config.init for r in reversed(runs) if r.config and r.init_digest}
    for own in settings:
        values = {k: v for k, v in own.items() if any(each.get(k, v) != v for each in settings)}
        if values.get("rules") == Config().to_dict()["rules"]:
            values["rules"] = "mixture"
        if (start := values.get("init")) in starts:
            values["init"] = f"{starts[start]}@{start!s:.8}"
        same = settings.index(own)  # A table's keys may come in any order.
        names.append(names[same] if same < len(names) else _pairs(values) or "all runs")
    return names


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
    return json.dumps(value, default=str)
