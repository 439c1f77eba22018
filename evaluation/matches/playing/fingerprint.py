"""Telling, without asking it anything, whether an agent is the same here as in another process."""

import argparse
import functools
import hashlib
import inspect
import sys
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from ....agents.adapters.files import is_library
from ....agents.policy import as_array

_PLAIN = str, bytes, int, float, complex, type(None), np.generic
_HOLDERS = SimpleNamespace, argparse.Namespace


def fingerprint(thing: object) -> str:
    """A digest of the user's code and data that `thing` can reach.

    Libraries' functions count by name, and Python's own objects, such as locks, by type.
    """
    digest, seen, waiting = hashlib.sha256(), {}, [thing]
    while waiting:
        each = waiting.pop()
        if isinstance(each, _PLAIN):
            digest.update(each if isinstance(each, bytes) else ascii(each).encode())
        elif id(each) not in seen:
            seen[id(each)] = each  # Holding it keeps its `id` from reuse.
            digest.update(type(each).__name__.encode())
            waiting += _parts(each)
    return digest.hexdigest()


def _parts(thing: Any) -> Iterator[object]:
    torch = sys.modules.get("torch")
    if isinstance(thing, np.ndarray) or (torch and isinstance(thing, torch.Tensor)):
        array = as_array(thing)
        yield array.tolist() if array.dtype == object else array.tobytes()
    elif isinstance(thing, Mapping):
        for key, value in list(thing.items()):
            if not (isinstance(key, str) and key.startswith("__") and not callable(value)):
                yield from (key, value)
    elif isinstance(thing, list | tuple):
        yield from thing
    elif isinstance(thing, set | frozenset):
        yield from sorted(map(fingerprint, thing))
    elif isinstance(thing, CodeType):
        yield from (thing.co_code, thing.co_consts, thing.co_names)
    elif isinstance(thing, MethodType):
        yield from (thing.__func__, thing.__self__)
    elif isinstance(thing, functools.partial):
        yield from (thing.func, thing.args, thing.keywords)
    elif isinstance(thing, FunctionType | ModuleType | type):
        yield from _definition(thing)
    elif wrapped := inspect.getattr_static(thing, "__wrapped__", None):
        yield getattr(thing, "__wrapped__", wrapped)
    elif isinstance(thing, _HOLDERS) or not _is_pythons(type(thing)):
        yield from (type(thing), getattr(thing, "__dict__", None))


def _definition(thing: Any) -> Iterator[object]:
    yield thing.__name__
    if is_library(thing if isinstance(thing, ModuleType) else sys.modules.get(thing.__module__)):
        return
    yield vars(thing)
    if isinstance(thing, type):
        yield thing.__bases__
    elif isinstance(thing, FunctionType):
        yield from (thing.__code__, thing.__defaults__, thing.__kwdefaults__)
        yield [cell.cell_contents for cell in thing.__closure__ or ()]
        yield [thing.__globals__.get(name) for name in _names(thing.__code__)]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names(inner) if isinstance(inner, CodeType) else ()


def _is_pythons(kind: type) -> bool:
    return kind.__module__.partition(".")[0] in sys.stdlib_module_names
