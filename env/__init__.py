"""The rules engine, and the environments built on it. Importing this registers their id."""

import gymnasium
import pettingzoo

from .aec import ThirtyOneAEC, aec_env
from .batch import Batch, BatchEnv
from .core.cards import (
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
from .core.win_chance import win_chances
from .encodings import Encoding, decode, get_encoding
from .game import Game, IllegalActionError, View
from .render.description import describe
from .rules import PRESETS, Rules, load_rules
from .scores import score
from .view import HandResult, Move

# A change to released observations or rewards gets a new id beside this one.
ENV_ID = "thirtyone/ThirtyOne-v0"

if ENV_ID not in gymnasium.registry:
    # The single-seat environments need opponents, so they are named here and imported on demand.
    gymnasium.register(
        ENV_ID,
        entry_point="thirtyone.agents.single_seat:SingleSeatEnv",
        vector_entry_point="thirtyone.agents.vector:make_vector_env",
    )
    pettingzoo.register("aec", ENV_ID, entry_point="thirtyone.env.aec:aec_env")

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
