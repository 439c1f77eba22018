"""The rules engine, and the environments built on it. Importing this registers their id."""

from .aec import ThirtyOneAEC, aec_env
from .batch import Batch, BatchEnv
from .cards import (
    DRAW,
    KNOCK,
    NUM_ACTIONS,
    RANK_VALUES,
    SHOW,
    TAKE,
    THROW,
    action_name,
    card_name,
    card_names,
    card_value,
    parse_cards,
    throw,
)
from .decoding import decode
from .encodings import Encoding, get_encoding
from .game import Game, IllegalActionError
from .registry import ENV_ID, register
from .rules import PRESETS, Rules, load_rules
from .scoring import score
from .text import describe
from .view import HandResult, Move, View
from .win_chance import win_chances

register()

__all__ = [
    "DRAW",
    "ENV_ID",
    "KNOCK",
    "NUM_ACTIONS",
    "PRESETS",
    "RANK_VALUES",
    "SHOW",
    "TAKE",
    "THROW",
    "Batch",
    "BatchEnv",
    "Encoding",
    "Game",
    "HandResult",
    "IllegalActionError",
    "Move",
    "Rules",
    "ThirtyOneAEC",
    "View",
    "action_name",
    "aec_env",
    "card_name",
    "card_names",
    "card_value",
    "decode",
    "describe",
    "get_encoding",
    "load_rules",
    "parse_cards",
    "score",
    "throw",
    "win_chances",
]
