"""Running one agent in one seat, here or in a process of its own. It knows nothing of matches."""
