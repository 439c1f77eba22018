"""A language model's replies in a game that has not ended, so that none is paid for twice."""

import json
from pathlib import Path

import msgspec

from ...env.support.checks import check_format
from ...env.support.files import naming, read_bytes, unless_damaged, write_atomic
from ..text.retry import Ask, CutOff
from .digests import digest

FORMAT, VERSION = "thirtyone-match-replies", 1


class Replies:
    """Stands in for `ask` in one seat. It gives the kept replies first, and keeps each new one."""

    def __init__(self, path: Path, ask: Ask) -> None:
        self._path, self._ask, self._all = path, ask, kept_replies(path)
        self._unused = list(self._all)

    def __call__(self, prompt: str) -> str | None:
        asked = digest(ascii(prompt))[:16]
        if kept := next((each for each in self._unused if each[0] == asked), None):
            self._unused.remove(kept)
            return CutOff(kept[1]) if kept[2] else kept[1]
        if isinstance(reply := self._ask(prompt), str | None):
            self._all.append((asked, reply or "", isinstance(reply, CutOff)))
            content = {"format": FORMAT, "version": VERSION, "replies": self._all}
            write_atomic(self._path, json.dumps(content) + "\n")
        return reply


def kept_replies(path: Path) -> list[tuple[str, str, bool]]:
    """Each has its prompt's digest, its text, and whether it was cut off."""
    with unless_damaged(), naming(path):
        content = msgspec.convert(json.loads(read_bytes(path, 2**30)), dict)
        check_format(content, FORMAT, VERSION)
        return msgspec.convert(content.get("replies"), list[tuple[str, str, bool]])
    return []
