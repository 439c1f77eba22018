"""The commands that open a browser."""
