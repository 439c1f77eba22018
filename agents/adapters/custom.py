"""Seating the user's own code: functions, classes and `module:name`."""

import contextlib
import functools
import importlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any, Self, cast

from ...env import View
from ...env.support.checks import shown
from ..base import (
    Agent,
    AgentError,
    SeededAgent,
    blaming,
    name_of,
    remembers,
    reset_seed,
    takes_reset,
)

IMPORTABLE = re.compile(r"\w+(\.\w+)*:\w+(\.\w+)*")


class FunctionAgent:
    def __init__(self, function: Callable[[View], int], name: str) -> None:
        self.function, self.name = function, name

    def act(self, view: View) -> int:
        return self.function(view)


class ClassAgent(SeededAgent):
    """A user's class, built afresh for each game so that it can remember things."""

    def __init__(self, build: Callable[[], Any], name: str, seed: int | None = 0) -> None:
        self.build, self.name, self._seed = build, name, seed
        with reporting(f"building agent {name}", AgentError):
            self.instance = build()
        self.remembers, self._needs_reset = remembers(self.instance), takes_reset(self.instance)

    def for_game(self, seed: int | None) -> Self:
        twin = type(self)(self.build, self.name, seed)
        twin._reset()
        return twin

    def _reset(self) -> None:
        if self._needs_reset:
            self._needs_reset = False
            with blaming(self.name):
                self.instance.reset(reset_seed(self._seed))

    def act(self, view: View) -> int:
        self._reset()
        return self.instance.act(view)


def as_agent(thing: Any, name: str | None = None, seed: int | None = 0) -> Agent:
    """An agent from an agent, a class with `act(view)` or its partial, or a function."""
    made = getattr(thing, "func", None) if type(thing) is functools.partial else thing
    if isinstance(made, type):
        if callable(getattr(made, "act", None)):
            return ClassAgent(thing, name or name_of(thing), seed)
    elif callable(getattr(thing, "act", None)):
        return cast(Agent, thing)
    elif callable(thing):
        return FunctionAgent(thing, name or name_of(thing))  # pyright: ignore[reportArgumentType]
    raise ValueError(
        f"{name or shown(thing)} is not an agent: it must be an object or a class with "
        "act(view), or a function from a View to an action"
    )


def import_named(name: str, role: str) -> Any:
    """`module:name`, from the installed packages or the current folder."""
    module_name, _, attribute = name.partition(":")
    if (here := os.getcwd()) not in sys.path:
        sys.path.insert(0, here)
    importlib.invalidate_caches()
    with reporting(f"{role} {name}: importing {module_name}"):
        module = importlib.import_module(module_name)
    return attribute_of(module, attribute, f"{role} {name}")


@contextlib.contextmanager
def reporting(work: str, kind: type[ValueError] = ValueError) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise kind(f"{work} failed: {type(error).__name__}: {error}") from error


def attribute_of(thing: Any, attribute: str, owner: str) -> Any:
    for part in attribute.split("."):
        if not hasattr(thing, part):
            found = [key for key in dir(thing) if not key.startswith("_")][:20]
            raise ValueError(f"{owner}: there is no {part}; it has {', '.join(found)}")
        thing = getattr(thing, part)
    return thing
