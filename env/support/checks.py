"""Checks on values from users. Compiled code has no bounds checks, so everything passes here."""

import difflib
import numbers
import operator
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

_GAPS = re.compile(r"""[\s_'"‘’“”\-\u00ad\u200b-\u2015\u2212\ufeff]""")


def shown(value: object) -> str:
    """A value as a message quotes it: short, on one line, with no control characters."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int) and value.bit_length() > 200:
        return "a huge number"
    text = repr(value).replace("\n", " ")
    return text if len(text) <= 80 else text[:77] + "..."


def whole_number(value: Any, name: str, low: int | None = None, high: int | None = None) -> int:
    """`value` as an int from `low` to `high`. NumPy integers and 0-d arrays count."""
    try:
        if isinstance(value, bool | np.bool_) or getattr(value, "ndim", 0):
            raise TypeError
        number = operator.index(value)
        if (low is None or number >= low) and (high is None or number <= high):
            return number
    except TypeError:
        pass
    if low is None:
        span = ""
    else:
        span = f" from {low:,} up" if high is None else f" from {low:,} to {high:,}"
    raise ValueError(f"{name} must be a whole number{span}, not {shown(value)}")


def real_number(value: Any, name: str, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not low <= value <= high:  # pyright: ignore[reportOperatorIssue]
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {shown(value)}")
    return float(value)


def flag(value: Any, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be true or false, not {shown(value)}")
    return bool(value)


def one_of(value: Any, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {shown(value)}")
    return value


def name_meant(typed: object, names: Iterable[str]) -> str | None:
    """The name that was typed, whatever its case, its quotes and the gaps between its words."""
    if not isinstance(typed, str):
        return None
    return next((name for name in names if _letters(name) == _letters(typed)), None)


def _letters(name: str) -> str:
    return _GAPS.sub("", unicodedata.normalize("NFKC", name).casefold())


def items(value: Any, name: str) -> list[Any]:
    """`value` as a list. Text and mappings are not lists."""
    if isinstance(value, str | bytes | dict) or getattr(value, "ndim", 1) == 0:
        raise ValueError(f"{name} must be a list, not {shown(value)}")
    try:
        return list(value)
    except TypeError:
        raise ValueError(f"{name} must be a list, not {shown(value)}") from None


def known_keys(given: Iterable[str], valid: Collection[str]) -> None:
    """Refuse the first unknown key. Only a near miss gets a suggestion; any other gets the list."""
    for key in given:
        if key not in valid:
            near = difflib.get_close_matches(str(key).lower(), list(valid), n=1, cutoff=0.66)
            advice = f"the nearest valid one is {near[0]!r}" if near else ""
            advice = advice or f"the keys are {', '.join(valid)}"
            raise ValueError(f"unknown key {shown(key)}; {advice}")


class NewerFormat(ValueError):
    """A file from a later release. Unlike a damaged one, it must never be written over."""


def check_version(found: object, newest: int) -> int:
    if (version := whole_number(found, "version", 1)) > newest:
        raise NewerFormat(
            f"it is in version {shown(version)} of the format, from a newer thirtyone; "
            "please upgrade"
        )
    return version


def check_format(values: Mapping[str, Any], name: str, newest: int) -> None:
    if values.get("format") != name:
        raise ValueError(f"its format is not {name}")
    check_version(values.get("version"), newest)


def unversioned(settings: Mapping[str, Any], newest: int) -> dict[str, Any]:
    """The settings of a file that people write, without its optional `version`."""
    check_version(settings.get("version", 1), newest)
    return {key: value for key, value in settings.items() if key != "version"}
