"""Words and figures for people to read. Any layer may use it."""

import re
import sys

# What names hold though Python calls it unprintable: wide spaces, joiners, new emoji and flags.
_HARMLESS = re.compile(
    "[\xa0\u2000-\u200a\u200c\u200d\u202f\u205f\u3000\U0001f000-\U0001faff\U000e0020-\U000e007f]"
)


def printable(text: object) -> str:
    """Text from a user, with control characters spelled out so that a terminal cannot obey them."""
    return "".join(
        c if c.isprintable() or _HARMLESS.match(c) else c.encode("unicode_escape").decode()
        for c in str(text)
    )


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def percent_range(interval: tuple[float, float]) -> str:
    return f"{interval[0]:.1%} to {interval[1]:.1%}"


def ascii_only() -> bool:
    """Whether the output's encoding lacks the suit symbols."""
    # A full-screen app swaps stdout for an object that has no encoding.
    encoding = getattr(sys.stdout, "encoding", None) or getattr(sys.__stdout__, "encoding", "")
    return "utf" not in encoding.lower()
