"""From an observation back to readable text, for debugging."""

from typing import Any

import numpy as np

from ..core.cards import MOVE_KINDS, card_name, card_names
from . import ENCODINGS, get_encoding


def decode(observation: Any, encoding: str | None = None) -> str:
    """What an observation says. Seats are counted from the observer, who is `+0`.

    It takes the array, or the AEC environment's dict. The length tells the encoding.
    """
    values = np.asarray(
        observation["observation"] if isinstance(observation, dict) else observation
    )
    by_shape = {(each.layout.size,): name for name, each in ENCODINGS.items()}
    if encoding is None and values.shape not in by_shape:
        sizes = " or ".join(f"{size} ({name})" for (size,), name in by_shape.items())
        raise ValueError(f"an observation has {sizes} numbers, not shape {values.shape}")
    chosen = get_encoding(encoding or by_shape[values.shape])
    blocks = chosen.layout.split(values)
    return "\n".join(_cards_lines(blocks) if chosen.name == "cards" else _compact_lines(blocks))


def _cards(plane: np.ndarray) -> str:
    return card_names(np.flatnonzero(plane)) or "none"


def _seat(one_hot: np.ndarray) -> str:
    return f"+{one_hot.argmax()}" if one_hot.any() else "none"


def _spelled(card: np.ndarray) -> str:
    return card_name(13 * int(card[13:].argmax()) + int(card[:13].argmax()))


def _cards_lines(blocks: dict[str, np.ndarray]) -> list[str]:
    seats = np.flatnonzero(blocks["lives"].any(axis=1))
    lines = [f"{name}: {_cards(blocks[name])}" for name in ("hand", "pile_top", "pile")]
    lines.append(f"stock_size: {blocks['stock_size'].argmax()}")
    lines.append("lives: " + " ".join(str(blocks["lives"][seat].argmax()) for seat in seats))
    lines += [f"{name}: {_seat(blocks[name])}" for name in ("dealer", "to_move", "knocker")]
    worth = blocks["three_of_a_kind"]
    lines.append(f"three_of_a_kind: {(30, 30.5)[worth.argmax()] if worth.any() else 'none'}")
    lines.append(f"turns: {int(blocks['turns'] @ 2 ** np.arange(8))}")
    for name in ("taken", "thrown", "left"):
        lines += [f"{name} +{seat}: {_cards(blocks[name][seat])}" for seat in seats]
    moves = []
    for age in np.flatnonzero(blocks["turn_seat"].any(axis=1))[::-1]:
        seat, kind = _seat(blocks["turn_seat"][age]), MOVE_KINDS[blocks["turn_kind"][age].argmax()]
        taken = f" {_spelled(blocks['turn_offered'][age])}" if kind == "take" else ""
        moves.append(f"{seat} {kind}{taken}")
        if blocks["turn_thrown"][age].any():
            moves.append(f"{seat} throw {_spelled(blocks['turn_thrown'][age])}")
    return [*lines, f"history: {', '.join(moves) or 'none'}"]


def _compact_lines(blocks: dict[str, np.ndarray]) -> list[str]:
    """This encoding does not know the suits' names, so they are a to d, strongest first."""

    def card(share: float, suit: np.ndarray) -> str:
        return f"{round(11 * share)}{'abcd'[suit.argmax()]}" if share else ""

    held = map(card, blocks["slot_value"], blocks["slot_suit"])
    lives = [round(9 * share) for share in blocks["lives"][:, 4] if share]
    summary = {
        "hand": " ".join(held).strip() or "none",
        "score": f"{round(62 * float(blocks['score'][0])) / 2:g}",
        "pile_top": card(blocks["pile_value"][0], blocks["pile_suit"]) or "none",
        "stock_size": round(45 * blocks["stock_size"][0]),
        "lives": " ".join(map(str, lives)),
        "dealer": _seat(blocks["dealer"]),
        "knocker": _seat(blocks["knocker"]),
        "turns": round(204 * blocks["turns"][0]),
    }
    rest = {
        name: " | ".join(" ".join(f"{value:.2g}" for value in row) for row in np.atleast_2d(block))
        for name, block in blocks.items()
        if name not in summary and block.any()
    }
    return [f"{name}: {text}" for name, text in (summary | rest).items()]
