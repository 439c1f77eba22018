"""Agents from Python files. The modules beside each file are its own, and nobody else's."""

import builtins
import contextlib
import functools
import importlib.machinery
import importlib.util
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from ...env import View
from ..base import Agent, SeededAgent, name_of
from .custom import ClassAgent, as_agent, attribute_of, reporting
from .trust import ONE_AT_A_TIME

PYTHON_FILE = re.compile(r"(?P<path>.+\.(?i:py))(?::(?P<attribute>\w+(\.\w+)*))?", re.DOTALL)
_USUAL_NAMES = "agent", "act"
_SUFFIXES = importlib.machinery.all_suffixes()
_LIBRARY_FOLDERS = Path(os.__file__).parent, Path(np.__file__).parents[1]


def agent_in_file(name: str, seed: int | None) -> Agent:
    """From `path.py:name`, or from `path.py` for its `agent` or `act`. The file is run afresh."""
    path, attribute = split_file(name)
    importlib.invalidate_caches()
    folder = _Folder(path.parent)
    with folder.entered():
        with reporting(f"agent {name}: importing {path.name}"):
            module = folder.run(path)
        attribute = attribute or next((n for n in _USUAL_NAMES if hasattr(module, n)), None)
        if attribute is None:
            raise ValueError(
                f"agent {name} defines neither agent nor act; name yours, as in {name}:Bot"
            )
        agent = as_agent(attribute_of(module, attribute, f"agent {name}"), name, seed)
    if isinstance(agent, ClassAgent):
        agent.build = functools.partial(_AtHome.built, folder, agent.build)
        agent.instance = _AtHome(folder, agent.instance)
    return agent if isinstance(agent, SeededAgent) else _AtHome(folder, agent)


def split_file(name: str) -> tuple[Path, str | None]:
    """The file, which must exist, and what is named after its colon."""
    found = PYTHON_FILE.fullmatch(name)
    if not found or not os.path.isfile(path := os.path.expanduser(found["path"])):
        raise ValueError(f"agent {name}: there is no such file")
    return Path(os.path.abspath(path)), found["attribute"]


def is_library(module: ModuleType | None) -> bool:
    """Whether it is Python's, an installed package's or ours, rather than the user's own."""
    if getattr(module, "__name__", "").partition(".")[0] == "thirtyone":
        return True
    place = getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), None)
    if place is None:
        return getattr(module, "__name__", "") in sys.builtin_module_names
    return is_installed(place)


@functools.cache
def is_installed(place: str) -> bool:
    path = Path(place)
    named = {"site-packages", "dist-packages"}.intersection(path.parts)
    return bool(named) or any(map(path.is_relative_to, _LIBRARY_FOLDERS))


class _AtHome:
    """An agent whose folder is entered while it works, since pickle and Numba look modules up."""

    def __init__(self, folder: "_Folder", agent: Any) -> None:
        self._folder, self._agent = folder, agent

    @classmethod
    def built(cls, folder: "_Folder", build: Callable[[], Any]) -> "_AtHome":
        with folder.entered():
            return cls(folder, build())

    def act(self, view: View) -> int:
        with self._folder.entered():
            return self._agent.act(view)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        found = name_of(self._agent) if name == "name" else getattr(self._agent, name)
        return self._folder.entered()(found) if name == "reset" and callable(found) else found


class _Loader(importlib.machinery.SourceFileLoader):
    def __init__(self, name: str, path: str, own_builtins: dict[str, Any]) -> None:
        super().__init__(name, path)
        self.own_builtins = own_builtins

    def get_code(self, fullname: str | None) -> CodeType:
        """Cached bytecode would miss an edit made within the same second."""
        return self.source_to_code(self.get_data(self.path), self.path)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self.own_builtins
        super().exec_module(module)


class _Folder:
    """Its modules are in `sys.modules` only while its own agent is importing or moving."""

    __slots__ = "_builtins", "_imported", "_inside", "_modules", "_names", "_path"

    def __init__(self, folder: Path) -> None:
        self._path, self._names = [str(folder)], _names_in(str(folder))
        self._modules: dict[str, ModuleType] = {}
        self._imported: dict[tuple[Any, ...], ModuleType] = {}
        self._builtins = vars(builtins) | {"__import__": self._import}
        self._inside = False

    def run(self, path: Path) -> ModuleType:
        free = path.stem in self._names and not is_library(sys.modules.get(path.stem))
        name = path.stem if free else "_agent"
        self._names.add(name)
        loader = _Loader(name, str(path), self._builtins)
        spec: Any = importlib.util.spec_from_file_location(name, path, loader=loader)
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        loader.exec_module(module)
        return module

    def __deepcopy__(self, memo: Any) -> "_Folder":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _Folder, (Path(self._path[0]),)

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        with ONE_AT_A_TIME:
            if self._inside:
                yield
                return
            usual_path, usual_folder, displaced = list(sys.path), os.getcwd(), self._take_modules()
            sys.modules.update(self._modules)
            sys.path[:0] = self._path
            sys.meta_path.insert(0, self)
            self._inside = True
            try:
                yield
            finally:
                self._inside = False
                sys.meta_path.remove(self)
                self._adopt([each for each in sys.path if each not in usual_path])
                self._modules = self._take_modules()
                sys.modules.update(displaced)
                sys.path[:] = usual_path
                os.chdir(usual_folder)  # The other entrants' paths start there.

    def _adopt(self, added: list[str]) -> None:
        """Folders that the agent put on `sys.path` are its own too."""
        for folder in map(os.path.abspath, added):
            if folder not in self._path:
                self._path.append(folder)
                self._names |= _names_in(folder)

    def _take_modules(self) -> dict[str, ModuleType]:
        """Remove from `sys.modules` those that have the name of one in this folder."""
        tops = [n for n in self._names if n in sys.modules and not is_library(sys.modules[n])]
        packages = tuple(f"{top}." for top in tops if hasattr(sys.modules[top], "__path__"))
        inside = [n for n in list(sys.modules) if n.startswith(packages)] if packages else []
        return {name: sys.modules.pop(name) for name in (*tops, *inside)}

    def find_spec(
        self, fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if fullname.partition(".")[0] not in self._names:
            return None
        spec = importlib.machinery.PathFinder.find_spec(fullname, path)
        origin = (spec and spec.origin) or ""
        if spec is None or not origin.endswith(".py") or is_installed(origin):
            return None
        spec.loader = _Loader(fullname, origin, self._builtins)
        return spec

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        """A model or a text agent calls the file's functions without entering its folder."""
        if self._inside or not (level or name.partition(".")[0] in self._names):
            return builtins.__import__(name, globals, locals, fromlist, level)
        statement = name, tuple(fromlist or ()), level, level and globals["__name__"]
        if statement not in self._imported:
            with self.entered():
                module = builtins.__import__(name, globals, locals, fromlist, level)
            self._imported[statement] = module
        return self._imported[statement]


def _names_in(folder: str) -> set[str]:
    """What could be imported from it. Nothing there may displace Python's own modules, or ours."""
    entries = os.listdir(folder) if os.path.isdir(folder) else ()
    parts = (entry.partition(".") for entry in entries)
    names = {name for name, dot, suffix in parts if not dot or dot + suffix in _SUFFIXES}
    return names - {*sys.stdlib_module_names, "thirtyone", "__main__"}
