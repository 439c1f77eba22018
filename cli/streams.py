"""Standard streams that cannot stop a command, whether they are closed, broken or full."""

import contextlib
import errno
import io
import os
import sys
from collections.abc import Iterator
from typing import Any, TextIO


class GuardedStream:
    """Stands in for stdout or stderr. It keeps the first `fault`, and drops what comes after."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.fault: OSError | None = None

    @property
    def lost_output(self) -> bool:
        """Whether output was wanted and never arrived. A reader that leaves wants no more."""
        # Windows reports a pipe whose reader has left as an invalid argument.
        left = (errno.EPIPE, errno.EINVAL) if os.name == "nt" else (errno.EPIPE,)
        return self.fault is not None and self.fault.errno not in left

    def write(self, text: str) -> int:
        with self._surviving():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._surviving():
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextlib.contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.fault = self.fault or error
            # Child processes write here too, and so does Python's own flush at exit.
            with contextlib.suppress(OSError):
                _lead_nowhere(self._stream.fileno())


@contextlib.contextmanager
def guarded_streams() -> Iterator[GuardedStream]:
    """Guard stdout and stderr, and yield the first."""
    for descriptor in (0, 1, 2):
        try:
            os.fstat(descriptor)
        except OSError:  # The next file to be opened would get this number, and stray output.
            _lead_nowhere(descriptor)
    with open(os.devnull, "w", encoding="utf-8") as nowhere:
        out, err = (_guarded(stream or nowhere) for stream in (sys.stdout, sys.stderr))
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                yield out
            finally:
                out.flush()
                err.flush()


def stdout_is_gone() -> bool:
    return isinstance(sys.stdout, GuardedStream) and sys.stdout.fault is not None


def _guarded(stream: TextIO) -> Any:
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    return GuardedStream(stream)


def _lead_nowhere(descriptor: int) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    if nowhere == descriptor:
        os.set_inheritable(descriptor, True)
    else:
        os.dup2(nowhere, descriptor)
        os.close(nowhere)
