"""Digests of all that can be named about an agent: its files, its weights and its settings."""

import ast
import hashlib
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...env import View
from ..adapters.custom import ClassAgent, FunctionAgent
from ..adapters.files import is_installed
from ..base import Agent, blaming, name_of
from ..policy import Policy, PolicyAgent
from ..scripted.levels import Level
from ..search.coach import Coach
from ..text.retry import Prompt, TextAgent

_WEIGHTS = re.compile(r"[^\0\n]{1,200}\.(npy|npz|pt|pth|safetensors|onnx|pkl|joblib|zip)")
_EXTERNAL_DATA = re.compile(rb"\n\x08location\x12([\x01-\x7f])")  # As protobuf writes that key.


def digest(*parts: str | bytes) -> str:
    encoded = (e if isinstance(e, bytes) else e.encode(errors="backslashreplace") for e in parts)
    return hashlib.sha256(b"".join(encoded)).hexdigest()


def file_digest(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digests_of(agent: Agent, views: Sequence[View]) -> dict[str, str]:
    """What a loaded agent shows without being asked for a move."""
    if isinstance(agent, TextAgent):
        fallback = agent.fallback and (name_of(agent.fallback), digests_of(agent.fallback, views))
        settings = {"retries": str(agent.retries), "fallback": digest(ascii(fallback))}
        return {"kind": "text", "prompt": prompt_digest(agent.prompt, views), **settings}
    found, policy = {"kind": "code"}, getattr(agent, "policy", None)
    if isinstance(agent, Level | Coach):
        found["level"] = agent.name
    if isinstance(agent, PolicyAgent):
        found["weights"] = _weights_digest(agent.policy)
        if agent.policy.wide:
            found["wide weights"] = _weights_digest(agent.policy.wide)
    if isinstance(temperature := getattr(policy, "temperature", None), float):
        found["temperature"] = str(temperature)
    owner = agent.instance if isinstance(agent, ClassAgent) else agent
    act: Any = agent.function if isinstance(agent, FunctionAgent) else owner.act
    code = getattr(act, "__code__", None)
    if code and not str(act.__module__).startswith("thirtyone."):
        constants = [each for each in code.co_consts if isinstance(each, int | float | str)]
        found["function"] = digest(ascii((code.co_names, constants)))
    return found


def _weights_digest(policy: Policy) -> str:
    """In the order that the first version's folders have."""
    parts: list[str | bytes] = ["list", ascii(policy.temperature), "list"]
    for name, tensor in sorted(policy.tensors.items(), reverse=True):
        parts += "tuple", "ndarray", tensor.tobytes(), ascii(name)
    return digest(*parts)


def prompt_digest(prompt: Prompt, views: Sequence[View]) -> str:
    with blaming(name_of(prompt)):
        first, again = (ascii(list(map(prompt, views))) for _ in range(2))
    return digest(first) if first == again else "random"


def files_behind(start: Path) -> list[Path]:
    """A file, the user's modules that it imports, and the weights that any of them names."""
    folders = [start.parent, *(Path(e).absolute() for e in sys.path if not is_installed(e))]
    found = [start]
    for path in found:  # The list grows as it is read.
        named = (Path(os.path.realpath(each)) for each in _named_in(path, folders))
        found += [
            each for each in dict.fromkeys(named) if os.path.isfile(each) and each not in found
        ]
    return found


def module_files(name: str, folders: Sequence[Path]) -> list[Path]:
    """Those of `a.b` and `a`, from the first of the folders that has any."""
    parts = [each for each in name.split(".") if each]
    for folder in folders:
        places = (folder.joinpath(*parts[: depth + 1]) for depth in range(len(parts)))
        files = (file for e in places for file in (e.with_name(f"{e.name}.py"), e / "__init__.py"))
        if found := list(filter(os.path.isfile, files)):
            return found
    return []


def _named_in(path: Path, folders: Sequence[Path]) -> Iterator[Path]:
    if path.suffix.lower() == ".onnx":
        for each in _EXTERNAL_DATA.finditer(data := path.read_bytes()):
            yield path.parent / os.fsdecode(data[each.end() : each.end() + each[1][0]])
    try:
        nodes = ast.walk(ast.parse(path.read_bytes())) if path.suffix.lower() == ".py" else ()
    except (SyntaxError, ValueError):  # Loading it will say so.
        return
    for node in nodes:
        if isinstance(node, ast.Constant) and _WEIGHTS.fullmatch(str(node.value)):
            yield from (path.parent / str(node.value), Path(str(node.value)))
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            name = f"{getattr(node, 'module', None) or ''}.{alias.name}".strip(".")
            if level := getattr(node, "level", 0):
                yield from module_files(name, path.parents[level - 1 : level])
            elif name.partition(".")[0] not in (*sys.stdlib_module_names, "thirtyone"):
                yield from module_files(name, folders)
