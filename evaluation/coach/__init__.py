"""Positions, what each move in them is worth, and why."""
