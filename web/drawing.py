"""Scenes and advice as the pages draw them. The pages' scripts name the same keys."""

import json
from collections.abc import Sequence
from typing import Any

from ..env import Rules, card_name
from ..env.record import Record
from ..env.render.description import lives_text
from ..evaluation import MoveValue
from ..table.hints import move_rows
from ..table.history.frames import Frame
from ..table.scene import Card, Player, Scene
from ..table.wording import Narrator, shared_start

Drawing = dict[str, Any]

LONGEST_NAME = 18
"""In a sentence. A seat's own plate has the whole name."""
SEEN = "Seen"
_PILE_DRAWN = 3


def sparse(**values: Any) -> Drawing:
    """Without the keys that say nothing, which would double a replay's size."""
    said = (item for item in values.items() if item[1] is not False)
    return {key: value for key, value in said if value is not None and value != ""}


def draw_seats(record: Record) -> list[Drawing]:
    narrator = Narrator(record.seats, record.rules)
    pairs = zip(narrator.names, narrator.levels, strict=True)
    return [
        sparse(
            name=name,
            shared=shared_start(name, narrator.names),
            level=level not in name and level,
            person=not level,
        )
        for name, level in pairs
    ]


def draw_table(scene: Scene, winner: int | None = None) -> Drawing:
    """All but the players."""
    return sparse(
        hand=scene.hand,
        stock=scene.stock_size,
        pile=[card_name(card, ascii=True) for card in scene.pile[-_PILE_DRAWN:]],
        dealer=scene.dealer,
        mover=scene.mover,
        knocker=scene.knocker,
        winner=winner,
    )


def draw_player(player: Player, rules: Rules) -> Drawing:
    # Cards that everyone saw it take go last, since their true places would tell of the others.
    seen = [Card(card, mark=SEEN) for card in player.known]
    tokens = {"coins": max(player.lives - 1, 0)} if rules.county else {"hearts": player.lives}
    return sparse(
        cards=list(map(_draw_card, [*player.cards[len(seen) :], *seen])),
        lives=lives_text(player.lives, rules),
        last=player.last,
        total=player.total,
        paid=player.paid or None,
        **tokens,
    )


def draw_frames(
    frames: Sequence[Frame], narrator: Narrator, only: int | None
) -> tuple[list[Drawing], list[Drawing]]:
    """The frames, and the players' drawings that they share. `only` is the one seat to show."""
    places: dict[str, int] = {}

    def places_of(scene: Scene) -> list[int]:
        drawn = (json.dumps(draw_player(player, narrator.rules)) for player in scene.players)
        return [places.setdefault(drawing, len(places)) for drawing in drawn]

    def draw_frame(frame: Frame) -> Drawing:
        won = "" if frame.winner is None else f" {narrator.winner(frame.winner)}"
        return {
            "move": frame.move,
            "table": draw_table(frame.open, frame.winner),
            "open": places_of(frame.open if only is None else frame.seen_by(only)),
            "hidden": places_of(frame.hidden),
            "says": frame.says,
            **sparse(headline=frame.headline, verdict=frame.verdict + won),
        }

    return list(map(draw_frame, frames)), list(map(json.loads, places))


def draw_advice(moves: Sequence[MoveValue], reason: str, played: int | None = None) -> Drawing:
    rows = [
        sparse(**row._asdict(), played=value.action == played)
        for value, row in zip(moves, move_rows(moves), strict=True)
    ]
    return {"moves": rows, "reason": reason}


def _draw_card(card: Card) -> Drawing:
    name = None if card.number is None else card_name(card.number, ascii=True)
    return sparse(card=name, idle=not card.counts, mark=card.mark)
