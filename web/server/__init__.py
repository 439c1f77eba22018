"""The table in a browser. It needs the extra `web`."""
