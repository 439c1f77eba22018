"""Words and figures for people to read. Any layer may use it."""

import sys


def printable(text: object) -> str:
    """Text from a user, with control characters spelled out so that a terminal cannot obey them."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def percent_range(interval: tuple[float, float]) -> str:
    return f"{interval[0]:.1%} to {interval[1]:.1%}"


def ascii_only() -> bool:
    """Whether the output's encoding lacks the suit symbols."""
    # A full-screen app swaps stdout for an object that has no encoding.
    encoding = getattr(sys.stdout, "encoding", None) or getattr(sys.__stdout__, "encoding", "")
    return "utf" not in encoding.lower()
