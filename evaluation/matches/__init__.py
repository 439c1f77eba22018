"""Matches and tournaments: who plays which deals, and what the results say."""
