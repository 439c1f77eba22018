"""Games in a browser."""
