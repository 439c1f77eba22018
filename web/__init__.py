"""Games in a browser: the replay page, and the live table in `server`."""

from .replay_page import Page, replay

__all__ = ["Page", "replay"]
