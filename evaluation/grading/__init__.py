"""A win rate with less luck in it, where an agent loses, and its worst decisions."""
