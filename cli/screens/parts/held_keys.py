"""Telling a key that is held down from one that is pressed again.

A terminal reports no release, so only the timing tells them apart.
"""

from collections.abc import Callable

from textual.timer import Timer
from textual.widget import Widget


class RepeatFilter:
    """Passes a key on unless it may be repeating.

    The same key twice running needs `quiet` seconds before it and after it. The first covers a
    keyboard's usual wait before it repeats, and the second a wait of any length.
    """

    def __init__(self, owner: Widget, press: Callable[[str], None], quiet: float) -> None:
        self._owner, self._press, self._quiet = owner, press, quiet
        self._waiting: tuple[str, Timer] | None = None

    def offer(self, key: str, pause: float | None) -> bool:
        """`pause` is from `KeyApp.pause_before`. Returns whether the key may yet count."""
        if pause is None or not self._quiet:
            self._release()
            self._press(key)
            return True
        self.forget()
        if pause >= self._quiet:
            self._waiting = key, self._owner.set_timer(self._quiet, self._release)
        return self._waiting is not None

    def forget(self) -> None:
        if self._waiting:
            self._waiting[1].stop()
        self._waiting = None

    def _release(self) -> None:
        if waiting := self._waiting:
            self.forget()
            self._press(waiting[0])
