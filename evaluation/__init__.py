"""Matches, ratings, advice and review."""

from .coach.advice import Advice, advise
from .coach.analysis import MoveValue, analyse
from .coach.position import Position
from .coach.reasons import explain
from .exploits.exact import exploitability
from .matches.games import Forfeit, Notes, PlayedGame
from .matches.kept import kept_games
from .matches.match import evaluate
from .matches.notes import notes_of
from .matches.ratings import Rating, Tournament, tournament
from .matches.results import MatchResult

__all__ = [
    "Advice",
    "Forfeit",
    "MatchResult",
    "MoveValue",
    "Notes",
    "PlayedGame",
    "Position",
    "Rating",
    "Tournament",
    "advise",
    "analyse",
    "evaluate",
    "explain",
    "exploitability",
    "kept_games",
    "notes_of",
    "tournament",
]
