"""Matches, ratings, advice and review."""

from .coach.advice import Advice, advise
from .coach.analysis import MoveValue, analyse
from .coach.position import Position
from .coach.reasons import explain
from .exploits.exact import exploitability
from .games import Forfeit, Notes, PlayedGame
from .grading.grade import Graded
from .grading.worst import Mistake
from .matches.match import evaluate
from .matches.ratings import Rating
from .matches.results import MatchResult
from .matches.round_robin import Tournament, tournament
from .matches.saving.kept import kept_games
from .matches.saving.notes import notes_of

__all__ = [
    "Advice",
    "Forfeit",
    "Graded",
    "MatchResult",
    "Mistake",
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
