"""Showing a page in the user's browser."""

import os
import sys
import threading
import webbrowser


def open_in_browser(address: str) -> bool:
    """Whether a browser may have opened. It never waits for one to be closed."""
    # Without a desktop, `webbrowser` would fill the terminal with a browser that runs no scripts.
    desktop = any(map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if not desktop and sys.platform not in ("win32", "darwin"):
        return False
    outcome = []
    opener = threading.Thread(target=lambda: outcome.append(webbrowser.open(address)), daemon=True)
    opener.start()
    opener.join(2)
    return outcome != [False]
