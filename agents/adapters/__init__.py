"""Seating the user's own code and models."""
