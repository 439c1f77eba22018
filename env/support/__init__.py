"""Checks, files and the compiler's cache. Nothing here knows what a card is."""
