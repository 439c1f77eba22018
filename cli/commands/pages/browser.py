"""Showing a page in the user's browser."""

import os
import sys
import threading
import webbrowser


def has_desktop() -> bool:
    """Without one, `webbrowser` would fill the terminal with a browser that runs no scripts."""
    display = any(map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    return display or sys.platform in ("win32", "darwin")


def open_in_browser(address: str) -> None:
    """Nothing can tell whether a page really opened, so print the address too."""
    if has_desktop():
        opener = threading.Thread(target=webbrowser.open, args=[address], daemon=True)
        opener.start()
        opener.join(2)  # Some browsers return only when they are closed.
