"""The `thirtyone` command, and the one place where an error becomes a line of text.

Everything is imported inside `main`, where Ctrl-C during start-up is caught.
"""

import contextlib
import errno
import gc
import os
import sys

INTERRUPTED = 130
_READER_LEFT = errno.EPIPE, errno.EINVAL  # The second is how Windows says it.


def main() -> None:
    gc.set_threshold(100_000)  # Collecting during the imports delays a command by a fifth.
    try:
        from .streams import GuardedStream

        out, err = GuardedStream(sys.stdout), GuardedStream(sys.stderr)
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            status = _run()
            out.flush()
            if out.fault and out.fault.errno not in _READER_LEFT:
                _complain(f"the output could not be written: {out.fault.strerror}")
                status = status or 1
    except KeyboardInterrupt:
        status = INTERRUPTED
    sys.exit(status)


def _run() -> int:
    from .interrupts import dependable_ctrl_c

    try:
        with dependable_ctrl_c():
            from .app import app

            # On Windows, Typer would rewrite arguments that hold `[`, `$` or `%`.
            return app(prog_name="thirtyone", standalone_mode=False, windows_expand_args=False) or 0
    except Exception as error:
        import typer

        if isinstance(error, typer.Abort):
            return INTERRUPTED
        message = _explain(error)
        if message is None or os.environ.get("THIRTYONE_DEBUG"):
            raise
        _complain(message)
        return getattr(error, "exit_code", 1)


def _complain(message: str) -> None:
    from .output import notice

    notice(f"Error: {message}")


def _explain(error: Exception) -> str | None:
    """The line for a fault that the user can mend; `None` for a bug."""
    if hasattr(error, "format_message"):  # Typer's usage errors.
        message = error.format_message()  # pyright: ignore[reportAttributeAccessIssue]
        if message.startswith("No such command"):
            from .app import app

            names = (str(command.name) for command in app.registered_commands)
            message += f" The commands are {', '.join(names)}."
        return message
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    if isinstance(error, MemoryError):
        return "; ".join(filter(None, ["there is not enough memory for that", str(error)]))
    return str(error) if isinstance(error, ValueError) else None
