"""The rules engine, and the environments built on it."""

from .cards import (
    DRAW,
    KNOCK,
    NUM_ACTIONS,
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
from .game import Game, IllegalActionError
from .rules import PRESETS, Rules, load_rules
from .scoring import score
from .view import HandResult, Move, View
from .batch import Batch, BatchEnv
from .win_chance import win_chances
