"""Thirty-One (Scat): environments in `env`, players in `agents`, `evaluation` and `training`."""

__version__ = "0.2.0"
