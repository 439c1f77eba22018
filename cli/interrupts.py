"""Ctrl-C and a polite kill."""

import _thread
import contextlib
import signal
import sys
import threading
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def dependable_ctrl_c() -> Iterator[None]:
    """Make Ctrl-C leave as a `KeyboardInterrupt`, wherever it strikes.

    In the middle of an import it can come out as another error, and in one of the compiler's
    callbacks Python would print it and carry on.
    """
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    pressed, usual_hook = False, sys.unraisablehook

    def on_signal(*_: object) -> None:
        nonlocal pressed
        pressed = True
        raise KeyboardInterrupt

    def on_swallowed(report: Any) -> None:
        if issubclass(report.exc_type, KeyboardInterrupt):
            threading.Timer(0.01, _thread.interrupt_main).start()  # Once this hook has returned.
        elif not pressed:
            usual_hook(report)

    signal.signal(signal.SIGINT, on_signal)
    sys.unraisablehook = on_swallowed
    try:
        yield
    except Exception as error:
        if pressed and not isinstance(error, OSError):  # Such as a failure to save on the way out.
            raise KeyboardInterrupt from error
        raise
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.unraisablehook = usual_hook


@contextlib.contextmanager
def tidy_on_sigterm() -> Iterator[None]:
    """Take a polite kill as Ctrl-C, so that cards leave the screen and the terminal is restored."""
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)
