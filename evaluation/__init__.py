"""Matches, ratings, advice and review."""

from .coach.advice import Advice, advise
from .coach.analysis import MoveValue, analyse
from .coach.position import Position
from .coach.reasons import explain
from .exploits.exact import exploitability
from .matches.match import MatchResult, evaluate
from .matches.ratings import Rating, Tournament, tournament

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
    "exploitability",
    "tournament",
]
