"""Matches, ratings, advice and review."""

from .matches import MatchResult, evaluate
