"""Matches, ratings, advice and review."""

from .advice import Advice, advise
from .analysis import MoveValue, analyse
from .matches import MatchResult, evaluate
from .position import Position
from .ratings import Rating, Tournament, tournament
from .reasons import explain

__all__ = [
    "Advice",
    "MatchResult",
    "MoveValue",
    "Position",
    "Rating",
    "Tournament",
    "advise",
    "analyse",
    "evaluate",
    "explain",
    "tournament",
]
