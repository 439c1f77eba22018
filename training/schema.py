"""Dataclasses of settings that msgspec checks against their annotations, with plain messages."""

import dataclasses
import os
import typing
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import msgspec
import numpy as np
from msgspec import inspect

from ..agents.loading import path_as_name
from ..env.support.checks import shown

T = TypeVar("T")


def setting(meaning: str, default: Any, converter: Callable[[Any], Any] | None = None) -> Any:
    """A field. `converter` widens what may be given, before the annotation is checked."""
    return dataclasses.field(default=default, metadata={"meaning": meaning, "convert": converter})


@typing.dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(setting,))
def settings(cls: type[T]) -> type[T]:
    """It tells a type checker that a field takes whatever its `converter` does."""
    return dataclasses.dataclass(frozen=True, kw_only=True)(cls)


def several(value: object) -> tuple[Any, ...]:
    """One value stands for a list of one."""
    is_list = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    return tuple(map(plain, value)) if is_list else (value,)  # pyright: ignore[reportArgumentType]


def checked(field: dataclasses.Field[Any], value: Any, name: str) -> Any:
    value = (field.metadata["convert"] or plain)(plain(value))
    try:
        return msgspec.convert(value, field.type)
    except msgspec.ValidationError as error:
        kind = inspect.type_info(field.type)
        if isinstance(kind, inspect.VarTupleType) and (at := str(error).partition("$[")[2]):
            name, kind, value = f"each of {name}", kind.item_type, value[int(at.partition("]")[0])]
        raise ValueError(f"{name} must be {_described(kind)}, not {shown(value)}") from None


def plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return path_as_name(value) if isinstance(value, os.PathLike) else value


def _described(kind: inspect.Type) -> str:
    match kind:
        case inspect.UnionType(types):
            return _described(types[0])
        case inspect.IntType(ge=None):
            return "a whole number"
        case inspect.IntType(ge=low, le=high):
            return f"a whole number from {low:,} " + (f"to {high:,}" if high else "up")
        case inspect.FloatType(ge=low, le=high):
            return f"a number from {low:g} to {high:g}"
        case inspect.LiteralType(values):
            return f"one of {', '.join(map(str, values))}"
        case inspect.VarTupleType(min_length=least, max_length=most):
            return f"a list of {least} to {most} entries"
    return "true or false" if isinstance(kind, inspect.BoolType) else "text in quotes"
