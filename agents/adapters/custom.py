"""Seating the user's own code: functions, classes, trained models and `module:name`."""

import importlib
import os
import sys
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from ...env import View
from ...env.encodings import get_encoding
from ...env.support.checks import shown
from ..base import Agent, AgentError, SeededAgent, name_of


class FunctionAgent:
    def __init__(self, function: Callable[[View], int], name: str) -> None:
        self.function, self.name = function, name

    def act(self, view: View) -> int:
        return self.function(view)


class ClassAgent(SeededAgent):
    """A user's class, built afresh for each game so that it can remember things."""

    def __init__(self, cls: type, name: str) -> None:
        self.cls, self.name = cls, name
        try:
            self.instance = cls()
        except Exception as error:
            raise AgentError(
                f"agent {name} could not be built: {type(error).__name__}: {error}"
            ) from error

    def for_game(self, seed: int) -> Self:
        return type(self)(self.cls, self.name)

    def act(self, view: View) -> int:
        return self.instance.act(view)


class EncodedAgent:
    def __init__(self, choose: Callable[[np.ndarray, np.ndarray], Any], encoding: str) -> None:
        if not callable(choose):
            raise ValueError(f"from_policy needs a function, not {shown(choose)}")
        self.choose, self.encoding, self.name = choose, get_encoding(encoding), name_of(choose)

    def act(self, view: View) -> int:
        observation, mask = self.encoding.observe(view)
        return self.encoding.action(view, self.choose(observation, mask))


def from_policy(
    choose: Callable[[np.ndarray, np.ndarray], Any], encoding: str = "compact"
) -> Agent:
    """An agent from `choose(observation, mask)`, which returns an action of that encoding."""
    return EncodedAgent(choose, encoding)


def as_agent(thing: Any, name: str | None = None) -> Agent:
    """An agent from an agent, a class with `act(view)`, or a function of a `View`."""
    acts = callable(getattr(thing, "act", None))
    if isinstance(thing, type):
        if acts:
            return ClassAgent(thing, name or thing.__name__)
    elif acts:
        return thing
    elif callable(thing):
        return FunctionAgent(thing, name or name_of(thing))  # pyright: ignore[reportArgumentType]
    raise ValueError(
        f"{name or shown(thing)} is not an agent: it must be an object or a class with "
        "act(view), or a function from a View to an action"
    )


def import_agent(name: str) -> Agent:
    """`module:name`, from the installed packages or the current folder."""
    module_name, _, attribute = name.partition(":")
    if (here := os.getcwd()) not in sys.path:
        sys.path.insert(0, here)
    importlib.invalidate_caches()
    try:
        thing: Any = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        raise ValueError(
            f"agent {name}: importing {module_name} failed: {type(error).__name__}: {error}"
        ) from error
    for part in attribute.split("."):
        if not hasattr(thing, part):
            found = [key for key in dir(thing) if not key.startswith("_")][:20]
            raise ValueError(f"agent {name}: there is no {part}; it has {', '.join(found)}")
        thing = getattr(thing, part)
    return as_agent(thing, name)
