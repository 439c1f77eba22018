"""Standard streams that cannot stop a command, so that a closed pipe loses no work."""

import contextlib
import io
import os
import sys
from typing import Any


class GuardedStream:
    """Stands in for stdout or stderr. It keeps the first `fault`, and drops what comes after."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream or open(os.devnull, "w")  # noqa: SIM115
        self.fault: OSError | None = None
        if isinstance(stream, io.TextIOWrapper):
            redirected = not stream.isatty() and not os.getenv("PYTHONIOENCODING")
            stream.reconfigure(encoding="utf-8" if redirected else None, errors="backslashreplace")

    def write(self, text: str) -> int:
        self._attempt(self._stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def _attempt(self, method: Any, *arguments: str) -> None:
        try:
            method(*arguments)
        except OSError as error:
            self.fault = self.fault or error
            with contextlib.suppress(OSError):  # Python's own flush at exit writes here too.
                os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())


def stdout_is_gone() -> bool:
    return isinstance(sys.stdout, GuardedStream) and sys.stdout.fault is not None
