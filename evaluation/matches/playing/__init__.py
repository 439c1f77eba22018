"""Entrants, their players, the loop that plays games, and where it runs."""
