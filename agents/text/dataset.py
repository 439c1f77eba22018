"""Positions to train a language model on, each with the value of every legal move."""

from typing import Any

import numpy as np

from ...env import Game, Rules, View, card_names
from ...env.core.chance import key_from
from ...env.support.cores import one_thread_each
from ..loading import load_agent
from ..search.coach import try_moves
from .prompts import legal_moves, prompt

VERSION = 1
PLAYERS = ("random", "easy", "medium", "expert", "net")
PER_GAME = 5
DEALS = 480
QUICK_RIVALS = (1, 2, 3)
"""The coach's small networks. In the same time, they leave less noise than the large one."""


def positions_of(number: int, players: int, rules: Rules, seed: int) -> list[dict[str, Any]]:
    """The lines that come from one game of a dataset."""
    rng = np.random.default_rng(key := key_from(seed, f"dataset game {number}"))
    with one_thread_each():
        views = varied_positions(Game(players, rules, key), rng)[:PER_GAME]
        return [_line(view, int(rng.integers(2**62)), number) for view in views]


def varied_positions(game: Game, rng: np.random.Generator) -> list[View]:
    """Every choice in `game`, as played by agents that are picked at random, in a random order."""
    seated = [load_agent(str(rng.choice(PLAYERS)), int(rng.integers(2**62))) for _ in game.lives]
    views = []
    while not game.over:
        views.append(view := game.view(game.to_move))
        game.step(seated[view.seat].act(view))
    return [views[at] for at in rng.permutation(len(views)) if len(views[at].legal_actions) > 1]


def move_values(view: View, key: int) -> list[float]:
    """Each legal move's chance of winning the game, over deals that fit what the seat has seen."""
    *_, found = try_moves(view, view.legal_actions, DEALS, key, QUICK_RIVALS)
    return found.outcomes.win_chance.mean(axis=1).round(4).tolist()


def _line(view: View, key: int, game: int) -> dict[str, Any]:
    moves, values = legal_moves(view), move_values(view, key)
    return {
        "prompt": [{"role": "user", "content": prompt(view)}],
        "completion": [{"role": "assistant", "content": f"Move: {moves[np.argmax(values)]}"}],
        "moves": moves,
        "values": values,
        "top": card_names(view.pile[-1:], ascii=True),
        "game": game,
        "version": VERSION,
    }
