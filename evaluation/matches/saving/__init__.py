"""Keeping a match's games, so that it can be taken up again."""
