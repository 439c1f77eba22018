"""What each agent is called in a result."""

import glob
import itertools
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...agents.adapters.files import PYTHON_FILE
from ...agents.base import name_of
from ...agents.loading import AgentLike, path_as_name
from ...env.support.checks import items, shown
from ...env.support.files import exists


def label(agent: AgentLike) -> str:
    if isinstance(agent, os.PathLike):
        return path_as_name(agent)
    return agent if isinstance(agent, str) else name_of(agent)


def entrant_names(agents: Sequence[AgentLike]) -> list[str]:
    """Each agent's label, but Python files are named after what differs in their paths."""
    labels = [label(agent) for agent in agents]
    files = {
        each: _path_parts(each)
        for agent, each in zip(agents, labels, strict=True)
        if isinstance(agent, str | os.PathLike) and PYTHON_FILE.fullmatch(each)
    }
    short = dict(zip(files, _differences(list(files.values())), strict=True))
    taken = [short.get(each, each) for each in dict.fromkeys(labels)]
    return [
        short[each] if short.get(each) and taken.count(short[each]) == 1 else each
        for each in labels
    ]


def _path_parts(name: str) -> list[str]:
    found: Any = PYTHON_FILE.fullmatch(name)
    path = Path(os.path.abspath(os.path.expanduser(found["path"])))
    return [*path.parent.parts, path.stem, found["attribute"] or ""]


def _differences(paths: list[list[str]]) -> Iterator[str]:
    start = _parts_shared(paths)
    end = _parts_shared([each[start:][::-1] for each in paths])
    return ("/".join(filter(None, each[start : len(each) - end])) for each in paths)


def _parts_shared(paths: list[list[str]]) -> int:
    columns = zip(*paths, strict=False)
    return len(list(itertools.takewhile(lambda parts: len(set(parts)) == 1, columns)))


def named(agents: Sequence[AgentLike] | Mapping[str, AgentLike]) -> dict[str, AgentLike]:
    """A tournament's field. A pattern that no shell has expanded stands for its files."""
    if isinstance(agents, Mapping):
        for name in agents:
            if not isinstance(name, str) or not name.strip():
                raise ValueError(f"an agent's name must be text, not {shown(name)}")
        return dict(agents)
    entered = [each for agent in items(agents, "agents") for each in _expanded(agent)]
    names = entrant_names(entered)
    if len(set(names)) < len(names):
        raise ValueError(
            f"{max(names, key=names.count)} is entered twice; each agent needs its own name"
        )
    return dict(zip(names, entered, strict=True))


def _expanded(agent: AgentLike) -> list[AgentLike]:
    if not isinstance(agent, str) or "*" not in agent or exists(agent):
        return [agent]
    found = PYTHON_FILE.fullmatch(agent)
    pattern = found["path"] if found else agent
    if not (paths := sorted(glob.glob(os.path.expanduser(pattern)))):
        raise ValueError(f"no file matches {pattern}")
    return [path + agent[len(pattern) :] for path in paths]
